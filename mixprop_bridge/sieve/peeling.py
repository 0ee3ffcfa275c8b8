"""Order rows so that each row's place is fixed before any family sees its label."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.sieve.blend import blended_scores
from mixprop_bridge.sieve.panel import Lesson, Panel
from mixprop_bridge.sieve.pool import deal
from mixprop_bridge.sieve.tally import Tally

N_ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Orders:
    """The counted rows along the blend's order, and along each family's own."""

    blend: Tally
    families: dict[str, Tally]


def peel(panel: Panel, features: Features, is_reference: Mask, n_rounds: int = N_ROUNDS) -> Orders:
    """Reveal a quarter of the labels, then in rounds place the least reference-like rows."""
    rng = panel.streams.rng("peeling")
    revealed = deal(is_reference, 4, rng) == 0
    counted = ~revealed
    places = np.zeros(len(features))
    for number in range(n_rounds):
        hidden = np.flatnonzero(~revealed)
        lesson = Lesson.split(features, is_reference, revealed, ~revealed)
        (fits,) = panel.teach(f"ordering, round {number + 1}", [lesson])
        if number == 0:
            first = fits
        scores = blended_scores(fits, {})
        order = hidden[np.lexsort((rng.random(len(hidden)), scores))]
        placed = order[: len(hidden) // (n_rounds - number)]
        places[placed] = revealed.sum() + np.arange(len(placed))
        revealed[placed] = True
    labels = is_reference[counted]
    return Orders(
        Tally.from_scores(places[counted], labels),
        {name: Tally.from_scores(fit.scores, labels) for name, fit in first.items()},
    )
