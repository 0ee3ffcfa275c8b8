"""Order rows so that each row's place is fixed before any family sees its label."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.sieve.blend import blended_scores, standardised
from mixprop_bridge.sieve.crossfit import pilot_scores
from mixprop_bridge.sieve.panel import Lesson, Panel
from mixprop_bridge.sieve.pool import deal
from mixprop_bridge.sieve.steering import Steering, steer
from mixprop_bridge.sieve.tally import Tally

_REVEAL_ONE_IN = 6
# A round ends once this share of the counted reference rows has been placed. Such a row is a
# mistake to learn from, so the rounds crowd at the edge of the class whatever κ is.
_MILESTONES = (0.01, 0.05, 0.13, 0.28, 0.5)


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
    """Reveal some labels at random; then place and reveal hidden rows, least reference-like first.

    The families are refitted after each milestone, or never if `refit` is false.
    """
    rng = panel.streams.rng("peeling")
    revealed = deal(is_reference, _REVEAL_ONE_IN, rng) == 0
    counted = ~revealed
    features.matrix  # noqa: B018  # Encoded once here, and sliced from now on.
    record = _Record(len(features))
    record.add(revealed, pilot_scores(panel, features.take(revealed), is_reference[revealed]))

    places = np.zeros(len(features))
    own_scores: dict[str, Floats] = {}
    for number, milestone in enumerate([*(_MILESTONES if refit else ()), np.inf], start=1):
        hidden = np.flatnonzero(~revealed)
        due = milestone * is_reference[counted].sum() - is_reference[counted & revealed].sum()
        if due <= 0:
            continue
        steering = record.steering(panel, revealed, is_reference)
        lesson = Lesson.split(features, is_reference, revealed, ~revealed, steering.ceiling)
        names = steering.weights if own_scores else None
        (fits,) = panel.teach(f"ordering, round {number}", [lesson], names)
        if not own_scores:
            own_scores = {name: fit.scores for name, fit in fits.items()}
            record.add(counted, {name: standardised(each) for name, each in own_scores.items()})
        scores = blended_scores(fits, steering.weights)
        queue = hidden[np.lexsort((rng.random(len(hidden)), scores))]
        # A stopping time: whether a row is placed now depends only on the labels before it.
        placed = queue[: np.searchsorted(is_reference[queue].cumsum(), due) + 1]
        places[placed] = revealed.sum() + np.arange(len(placed))
        revealed[placed] = True

    labels = is_reference[counted]
    return Orders(
        Tally.from_scores(places[counted], labels),
        {name: Tally.from_scores(scores, labels) for name, scores in own_scores.items()},
        record.steering(panel, revealed, is_reference),
    )


class _Record:
    """Each family's score for each row, from a model that had not seen that row's label."""

    def __init__(self, n_rows: int) -> None:
        self._n_rows = n_rows
        self._scores: dict[str, Floats] = {}

    def add(self, rows: Mask, scores: dict[str, Floats]) -> None:
        for name, each in scores.items():
            self._scores.setdefault(name, np.zeros(self._n_rows))[rows] = each

    def steering(self, panel: Panel, revealed: Mask, is_reference: Mask) -> Steering:
        """Judge the families that still work, by the revealed rows alone."""
        working = [name for name in self._scores if name not in panel.failures]
        return steer(
            {name: self._scores[name][revealed] for name in working}, is_reference[revealed]
        )
