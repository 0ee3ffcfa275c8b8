"""Nearest neighbours, and a metric in which they are more often of one kind."""

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints

_CELLS_AT_ONCE = 2**20
_N_PROBES = 400
_N_AROUND = 5
_RIDGE = 0.3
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
        return np.asarray(matrix - (matrix @ self._axes.T * self._shrinkage) @ self._axes)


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
