"""How much farther from the reference a row lies than the reference rows around it do."""

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.sieve.geometry import nearest

MAX_KNOWN = 4000

_N_NEAREST = 2
_N_AROUND = 5
_N_SPACING = 10
_RIDGE = 0.3
_MAX_STEPS = 2000


class Isolation:
    """A local outlier score, in a metric that plays down the ways in which neighbours differ.

    Being local, it does not rise when a batch merely has more rows of a scattered ordinary kind.

    Attributes:
        own_scores: The score of each known row among the others.
    """

    def __init__(self, matrix: Floats) -> None:
        matrix = matrix[:MAX_KNOWN]
        some = matrix[: _MAX_STEPS // _N_AROUND]
        steps = matrix[nearest(some, matrix, _N_AROUND + 1)[1][:, 1:]] - some[:, None]
        _, spreads, self._axes = np.linalg.svd(np.vstack(steps), full_matrices=False)
        ridge = _RIDGE * np.square(spreads).mean() + 1e-9
        self._shrinkage = 1 - np.sqrt(ridge / (ridge + np.square(spreads)))

        self._matrix, self._known = matrix, self._reshape(matrix)
        distances, around = nearest(self._known, self._known, _N_SPACING + 1)
        self._spacing = distances[:, 1:].mean(axis=1)
        # Exact copies are no distance apart, and must not make all else look infinitely far.
        self._floor = 0.05 * self._spacing.mean() + 1e-6
        self.own_scores = self._score(distances[:, 1:], around[:, 1:])

    def __call__(self, matrix: Floats) -> Floats:
        """Return a score that is higher for rows that are more like the reference."""
        return self._score(*nearest(self._reshape(matrix), self._known, _N_AROUND))

    def residuals(self, matrix: Floats) -> Floats:
        """Return what each cell adds to its row's squared distance from its nearest known rows."""
        around = nearest(self._reshape(matrix), self._known, _N_NEAREST)[1]
        return np.square(self._reshape(matrix - self._matrix[around].mean(axis=1)))

    def _score(self, distances: Floats, around: Ints) -> Floats:
        usual = self._spacing[around[:, :_N_AROUND]].mean(axis=1)
        own = distances[:, :_N_NEAREST].mean(axis=1)
        return np.asarray(np.log((self._floor + usual) / (self._floor + own)))

    def _reshape(self, matrix: Floats) -> Floats:
        return np.asarray(matrix - (matrix @ self._axes.T * self._shrinkage) @ self._axes)
