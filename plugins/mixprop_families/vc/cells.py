"""Unions of the cells of a grid. With k cells the VC dimension is k."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mixprop_bridge as mp

_MAX_LEAD = 8  # halvings ahead of the coarsest column, so that in the limit all are refined


def cell_classes(width: int) -> Iterator[mp.VCClass]:
    """Yield grids of 2, 4, 8, … cells. Each halves one column's bins in the grid before it."""
    for halvings in count(1):
        cells = 2**halvings
        yield mp.VCClass(name=f"{cells} cells", dimension=cells, partition=partial(_grid, halvings))


@dataclass(frozen=True)
class _Axis:
    """A column's cuts after `depth` halvings. It has at most 2**depth bins."""

    column: int
    cuts: NDArray[Any]
    depth: int = 0

    def halved(self, matrix: NDArray[Any]) -> "_Axis":
        """Cut each bin as near to its median as ties allow."""
        values, counts = np.unique(matrix[:, self.column], return_counts=True)
        below = np.r_[0, np.cumsum(counts)]
        ends = np.r_[0, np.searchsorted(values, self.cuts), len(values)]
        divisible = np.diff(ends) > 1
        starts, stops = ends[:-1][divisible], ends[1:][divisible]
        middles = np.interp((below[starts] + below[stops]) / 2, below, np.arange(len(below)))
        added = values[middles.round().astype(np.intp).clip(starts + 1, stops - 1)]
        return _Axis(self.column, np.union1d(self.cuts, added), self.depth + 1)

    def bins(self, matrix: NDArray[Any]) -> NDArray[np.intp]:
        return np.searchsorted(self.cuts, matrix[:, self.column], side="right")


def _grid(halvings: int, training: mp.Training) -> Callable[[mp.Features], NDArray[np.intp]]:
    """Halve, each time, the column that makes the cells purest."""
    matrix = training.features.matrix
    finer = [
        _Axis(column, np.empty(0, matrix.dtype)).halved(matrix) for column in range(matrix.shape[1])
    ]
    finer_bins = [axis.bins(matrix) for axis in finer]
    chosen: dict[int, _Axis] = {}
    for _ in range(halvings):
        cells = _cells(chosen, matrix)
        limit = min(axis.depth for axis in finer) + _MAX_LEAD
        # A column's new bins lie within its old ones, so their parity tells the halves apart.
        purities = [
            _purity(2 * cells + bins % 2, training.is_reference) if axis.depth < limit else -1
            for axis, bins in zip(finer, finer_bins, strict=True)
        ]
        best = int(np.argmax(purities))
        chosen[best] = finer[best]
        finer[best] = finer[best].halved(matrix)
        finer_bins[best] = finer[best].bins(matrix)
    return lambda features: _cells(chosen, features.matrix)


def _cells(axes: dict[int, _Axis], matrix: NDArray[Any]) -> NDArray[np.intp]:
    cells = np.zeros(len(matrix), dtype=np.intp)
    for axis in axes.values():
        cells = (cells << axis.depth) + axis.bins(matrix)
    return cells


def _purity(cells: NDArray[np.intp], is_reference: NDArray[np.bool_]) -> float:
    """Gini's criterion, up to a constant."""
    reference = np.bincount(cells, weights=is_reference)
    return float(np.sum(reference**2 / np.maximum(np.bincount(cells), 1)))
