"""Order rows so that each row's place is fixed before any family sees its label."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.sieve.blend import Weights, standardised
from mixprop_bridge.sieve.crossfit import pilot_scores
from mixprop_bridge.sieve.panel import Fit, Lesson, Panel
from mixprop_bridge.sieve.steering import Steering, steer
from mixprop_bridge.sieve.tally import Tally

_REVEAL_ONE_IN, _FEWEST_ONE_IN = 6, 24
_FEWEST_ROUNDS, _MOST_ROUNDS, _ROUNDS_AT_4000_ROWS = 4, 28, 12
_REFITS_PER_ROUND = 2
_SECOND_CHANCE = 0.4  # weight that all families share when refits are handed out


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

    A few families are refitted after each milestone, or none if `refit` is false.
    """
    rng = panel.streams.rng("peeling")
    revealed = _first_revealed(is_reference, rng)
    counted = ~revealed
    features.matrix  # noqa: B018  # Encoded once here, and sliced from now on.
    pilot = pilot_scores(panel, features.take(revealed), is_reference[revealed])
    record = _Record(panel, counted, pilot)

    places = np.zeros(len(features))
    own_fits: dict[str, Fit] = {}
    milestones = _milestones(len(features)) if refit else np.empty(0)
    for number, milestone in enumerate([*milestones, np.inf], start=1):
        hidden = np.flatnonzero(~revealed)
        due = milestone * is_reference[counted].sum() - is_reference[counted & revealed].sum()
        if due <= 0 or not len(hidden):
            continue
        steering = record.steering(revealed, is_reference)
        lesson = Lesson.split(features, is_reference, revealed, ~revealed, steering.ceiling)
        names = record.most_overdue(steering.weights) if own_fits else None
        (fits,) = panel.teach(f"ordering, round {number}", [lesson], names)
        own_fits = own_fits or fits
        record.add(~revealed, fits)
        scores = record.blend(steering.weights)[hidden]
        queue = hidden[np.lexsort((rng.random(len(hidden)), scores))]
        # A stopping time: whether a row is placed now depends only on the labels before it.
        placed = queue[: np.searchsorted(is_reference[queue].cumsum(), due) + 1]
        places[placed] = revealed.sum() + np.arange(len(placed))
        revealed[placed] = True

    labels = is_reference[counted]
    return Orders(
        Tally.from_scores(places[counted], labels),
        {name: Tally.from_scores(fit.scores, labels) for name, fit in own_fits.items()},
        record.steering(revealed, is_reference),
    )


def _first_revealed(is_reference: Mask, rng: np.random.Generator) -> Mask:
    """Draw the rows that only train. Few are from the mixture, which peeling reveals anyway."""
    reference, mixture = np.flatnonzero(is_reference), np.flatnonzero(~is_reference)
    n_reference = ceil(len(reference) / _REVEAL_ONE_IN)
    fewest, most = len(mixture) // _FEWEST_ONE_IN, ceil(len(mixture) / _REVEAL_ONE_IN)
    n_mixture = np.clip(2 * n_reference, fewest, most)
    revealed = np.zeros(len(is_reference), dtype=np.bool_)
    revealed[rng.permutation(reference)[:n_reference]] = True
    revealed[rng.permutation(mixture)[:n_mixture]] = True
    return revealed


def _milestones(n_rows: int) -> Floats:
    """The shares of the counted reference rows that have been placed when each round ends.

    Such a row is a mistake to learn from, so the rounds crowd at the edge of the class whatever κ
    is. On many rows fits are slow, and one more round teaches little.
    """
    n_rounds = round(_ROUNDS_AT_4000_ROWS * np.sqrt(4000 / n_rows))
    steps = np.linspace(0, 1, 1 + np.clip(n_rounds, _FEWEST_ROUNDS, _MOST_ROUNDS))[1:]
    return np.asarray(0.7 * steps**2.6)


class _Record:
    """Each family's score for each row, from its last model that had not seen that row's label."""

    def __init__(self, panel: Panel, counted: Mask, pilot: Mapping[str, Floats]) -> None:
        self._panel, self._counted = panel, counted
        self._raw = {name: np.zeros(len(counted)) for name in pilot}
        self._scores = {name: np.zeros(len(counted)) for name in pilot}
        self._ages = dict.fromkeys(pilot, 0)
        for name, scores in pilot.items():
            self._scores[name][~counted] = scores

    def add(self, hidden: Mask, fits: Mapping[str, Fit]) -> None:
        """Take in a round's scores for the hidden rows."""
        self._ages = {name: 1 if name in fits else age + 1 for name, age in self._ages.items()}
        for name, fit in fits.items():
            self._raw[name][hidden] = fit.scores
            # The rows already placed keep the scale from stretching what is left, which is noise.
            self._scores[name][self._counted] = standardised(self._raw[name][self._counted])

    def blend(self, weights: Weights) -> Floats:
        """Return every row's weighted score."""
        return np.asarray(sum(weight * self._scores[name] for name, weight in weights.items()))

    def steering(self, revealed: Mask, is_reference: Mask) -> Steering:
        """Judge the families that still work, by the revealed rows alone."""
        scores = {name: self._scores[name][revealed] for name in self._working}
        return steer(scores, is_reference[revealed])

    def most_overdue(self, weights: Weights) -> list[str]:
        """The families to refit: those whose weight times the age of their scores is greatest."""
        floor = _SECOND_CHANCE / len(self._ages)
        need = {name: (weights.get(name, 0) + floor) * self._ages[name] for name in self._working}
        return sorted(need, key=lambda name: -need[name])[:_REFITS_PER_ROUND]

    @property
    def _working(self) -> list[str]:
        return [name for name in self._scores if name not in self._panel.failures]
