"""How much farther from the reference a row lies than the reference rows around it do."""

from typing import Any

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.sieve.novelty.neighbours import Atlas, LocalMetric

MAX_KNOWN = 4000

_N_NEAREST = 2
_N_AROUND = 5
_N_SPACING = 10


class Isolation:
    """The usual spacing of rows near a row, over that row's own distance from them.

    Being local, it does not rise when a batch merely has more rows of a scattered ordinary kind.

    Attributes:
        own_scores: The score of each known row among the others.
    """

    def __init__(self, matrix: Floats) -> None:
        matrix = matrix[:MAX_KNOWN]
        self._metric = LocalMetric(matrix)
        known = self._metric(matrix)
        self._matrix, self._atlas = matrix, Atlas(known)
        distances, around = self._atlas.nearest(known, _N_SPACING + 1)
        self._spacing = distances[:, 1:].mean(axis=1)
        # Exact copies are no distance apart, and must not make all else look infinitely far.
        self._floor = 0.05 * self._spacing.mean() + 1e-6
        self.own_scores = self._score(distances[:, 1:], around[:, 1:])

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A monitor of version 0.1 scored its reference by a full search, and so must its batches.
        if "_known" in state:
            state["_atlas"] = Atlas(state.pop("_known"), exact=True)
        vars(self).update(state)

    def __call__(self, matrix: Floats) -> Floats:
        """Return a score that is higher for rows that are more like the reference."""
        return self._score(*self._atlas.nearest(self._metric(matrix), _N_AROUND))

    def residuals(self, matrix: Floats) -> Floats:
        """Return what each cell adds to its row's squared distance from its nearest known rows."""
        around = self._atlas.nearest(self._metric(matrix), _N_NEAREST)[1]
        return np.square(self._metric(matrix - self._matrix[around].mean(axis=1)))

    def _score(self, distances: Floats, around: Ints) -> Floats:
        usual = self._spacing[around[:, :_N_AROUND]].mean(axis=1)
        own = distances[:, :_N_NEAREST].mean(axis=1)
        return np.asarray((self._floor + usual) / (self._floor + own))
