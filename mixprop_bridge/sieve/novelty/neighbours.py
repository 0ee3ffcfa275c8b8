"""Nearest neighbours, and a metric in which they are more often of one kind."""

import numpy as np
from scipy.spatial.distance import cdist

from mixprop_bridge.data.arrays import Floats, Ints

_CELLS_AT_ONCE = 2**20
_N_PROBES = 400
_N_AROUND = 5
_RIDGE = 0.3
_N_REGIONS, _N_MOVES = 32, 4
_N_SEARCHED = 750
_FEW = 5  # up to here, a pass for each minimum is quicker than one partition


class LocalMetric:
    """Shrinks the directions in which near neighbours differ. `matrix` must be shuffled."""

    def __init__(self, matrix: Floats) -> None:
        probes = matrix[:_N_PROBES]
        steps = matrix[nearest(probes, matrix, _N_AROUND + 1)[1][:, 1:]] - probes[:, None]
        _, spreads, self._axes = np.linalg.svd(np.concatenate(steps), full_matrices=False)
        ridge = _RIDGE * np.square(spreads).mean() + 1e-9
        self._shrinkage = 1 - np.sqrt(ridge / (ridge + np.square(spreads)))

    def __call__(self, matrix: Floats) -> Floats:
        factors = [matrix, self._axes.T * self._shrinkage, self._axes]
        return np.asarray(matrix - np.linalg.multi_dot(factors))


class Atlas:
    """Finds near neighbours among many shuffled rows, searching only around a row's own region.

    Now and then it misses one for another that is nearly as near. It never misses an equal row.
    """

    def __init__(self, known: Floats, *, exact: bool = False) -> None:
        self._known = known
        self._centres, self._searched = known[:1], [np.arange(len(known))]
        if exact or len(known) <= 3 * _N_SEARCHED:
            return
        self._centres = known[:_N_REGIONS]
        for _ in range(_N_MOVES):
            self._centres = np.array([known[rows].mean(axis=0) for _, rows in self._split(known)])
        squares = self._squares(known)
        apart = cdist(self._centres, self._centres)[squares.argmin(axis=1)]
        # Twice the distance from each row to its region's border with each other region.
        margins = (squares - squares.min(axis=1, keepdims=True)) / (apart + 1e-9)
        self._searched = [
            np.flatnonzero(margin <= np.sort(margin)[_N_SEARCHED]) for margin in margins.T
        ]

    def nearest(self, rows: Floats, count: int) -> tuple[Floats, Ints]:
        """As the function `nearest`."""
        shape = len(rows), min(count, len(self._known))
        distances, positions = np.empty(shape), np.empty(shape, dtype=np.intp)
        for region, inside in self._split(rows):
            searched = self._searched[region]
            distances[inside], found = nearest(rows[inside], self._known[searched], count)
            positions[inside] = searched[found]
        return distances, positions

    def _squares(self, rows: Floats) -> Floats:
        """Return the squared distances to the centres, less each row's own squared length."""
        return np.asarray(np.square(self._centres).sum(axis=1) - 2 * (rows @ self._centres.T))

    def _split(self, rows: Floats) -> list[tuple[int, Ints]]:
        """Return each region that holds any of the rows, and which they are."""
        regions = self._squares(rows).argmin(axis=1)
        return [(region, np.flatnonzero(regions == region)) for region in np.unique(regions)]


def nearest(rows: Floats, known: Floats, count: int) -> tuple[Floats, Ints]:
    """Return the distances to each row's nearest `known` rows, rising, and their positions."""
    count = min(count, len(known))
    half_norms = np.square(known).sum(axis=1) / 2
    step = max(1, _CELLS_AT_ONCE // len(known))
    positions = np.empty((len(rows), count), dtype=np.intp)
    squares = np.empty((len(rows), count))
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        gaps = rows[part] @ known.T
        positions[part] = _least(np.subtract(half_norms, gaps, out=gaps), count)
        squares[part] = 2 * np.take_along_axis(gaps, positions[part], axis=1)
    order = squares.argsort(axis=1)
    squares += np.square(rows).sum(axis=1, keepdims=True)
    distances = np.sqrt(np.take_along_axis(squares, order, axis=1).clip(0))
    return distances, np.take_along_axis(positions, order, axis=1)


def _least(gaps: Floats, count: int) -> Ints:
    """Return the positions of each row's least entries, in any order."""
    if count > _FEW or count == gaps.shape[1]:
        return np.argpartition(gaps, count - 1, axis=1)[:, :count]
    each = np.arange(len(gaps))
    found, least = np.empty((count + 1, len(gaps)), np.intp), np.empty((count + 1, len(gaps)))
    for turn in range(count + 1):
        found[turn] = gaps.argmin(axis=1)
        least[turn], gaps[each, found[turn]] = gaps[each, found[turn]], np.inf
    gaps[each, found] = least
    # Ties go to the partition, so that both ways choose alike.
    tied = (least[1:] == least[:-1]).any(axis=0)
    found[:count, tied] = np.argpartition(gaps[tied], count - 1, axis=1)[:, :count].T
    return found[:count].T
