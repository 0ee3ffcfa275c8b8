"""Order rows so that each row's place is fixed before any family sees its label."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.sieve.blend import blended_scores, standardised
from mixprop_bridge.sieve.crossfit import pilot
from mixprop_bridge.sieve.panel import Lesson, Panel
from mixprop_bridge.sieve.pool import deal
from mixprop_bridge.sieve.steering import Steering, steer
from mixprop_bridge.sieve.tally import Tally

_REVEAL_ONE_IN = 4
# By the end of each round but the last: the share of the other rows that has been placed, and of
# the reference-like rows. Most rounds are spent near the edge between the two.
_MILESTONES = ((0.5, 0.0), (0.9, 0.03), (1.0, 0.2), (1.0, 0.5))


@dataclass(frozen=True, eq=False)
class Orders:
    """The counted rows along the blend's order and along each family's own.

    Attributes:
        steering: What all the labels say of the families, now that the orders are stored.
    """

    blend: Tally
    families: dict[str, Tally]
    steering: Steering


def peel(panel: Panel, features: Features, is_reference: Mask, *, refit: bool = True) -> Orders:
    """Reveal some labels at random; then, in rounds, place the least reference-like hidden rows.

    Each round reveals the rows that it has placed. Without `refit` there is one round.
    """
    rng = panel.streams.rng("peeling")
    revealed = deal(is_reference, _REVEAL_ONE_IN, rng) == 0
    counted = ~revealed
    features.matrix  # noqa: B018  # Encoded once here, and sliced from now on.
    steering = pilot(panel, features.take(revealed), is_reference[revealed])
    places = np.zeros(len(features))
    first_scores: dict[str, Floats] = {}
    goals = _goals(is_reference[counted].mean() / steering.ceiling) if refit else [1.0]
    for number, goal in enumerate(goals, start=1):
        hidden = np.flatnonzero(~revealed)
        n_placed = int(counted.sum()) - len(hidden)
        step = round(goal * counted.sum()) - n_placed
        if step <= 0:
            continue
        lesson = Lesson.split(features, is_reference, revealed, ~revealed, steering.ceiling)
        names = steering.weights if first_scores else None
        (fits,) = panel.teach(f"ordering, round {number}", [lesson], names)
        first_scores = first_scores or {name: fit.scores for name, fit in fits.items()}
        scores = blended_scores(fits, steering.weights)
        placed = hidden[np.lexsort((rng.random(len(hidden)), scores))[:step]]
        places[placed] = n_placed + np.arange(step)
        revealed[placed] = True

    labels = is_reference[counted]
    return Orders(
        Tally.from_scores(places[counted], labels),
        {name: Tally.from_scores(scores, labels) for name, scores in first_scores.items()},
        steer({name: standardised(scores) for name, scores in first_scores.items()}, labels),
    )


def _goals(alike: float) -> list[float]:
    """The share of all counted rows to have placed by the end of each round."""
    alike = min(alike, 0.95)
    return [*(others * (1 - alike) + own * alike for others, own in _MILESTONES), 1.0]
