"""Histograms. They win on a few informative columns, odd shapes and categories of many levels."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit

import mixprop_bridge as mp
from mixprop_families import vc
from mixprop_families.columns import Screen, quantile_cuts
from mixprop_families.logistic import fit_logistic, probability

Cells: TypeAlias = NDArray[np.intp]

_PRIOR_ROWS = 20  # how many rows a cell needs to outvote the coarser cell that holds it
_JOINT_GRIDS = ((0, 1), (0, 2), (1, 2), (0, 1, 2), (0, 1, 2, 3))
_JOINT_DEPTH = 8
_MANY_LEVELS = 8


def fit(training: mp.Training) -> mp.Scorer:
    """Add up the evidence of refining grids: on each column, and on the strongest together."""
    features, labels = training.features, training.is_reference
    screen = Screen.of(training)
    depth = 4 if len(features) < 10_000 else 5
    cuts = quantile_cuts(screen(features), 2**depth)
    categories = [] if sparse.issparse(features.values) else _large_categories(features)

    def cells_of(features: mp.Features) -> list[Cells]:
        rows = screen(features)
        slices = np.zeros(rows.shape, dtype=np.uint8)
        for cut in cuts:
            slices += rows > cut
        levels = [np.nan_to_num(features.values[:, [at]] + 1).astype(np.intp) for at in categories]
        return [slices.astype(np.intp), _joint_cells(slices, depth), *levels]

    sizes = [len(features.columns[at].levels or ()) + 1 for at in categories]
    shapes = [(2**depth, depth), (2**_JOINT_DEPTH, _JOINT_DEPTH), *((size, 1) for size in sizes)]
    fitted = [
        _fit_grids(cells, labels, *shape)
        for cells, shape in zip(cells_of(features), shapes, strict=True)
    ]
    tables = [table for table, _ in fitted]
    weights, intercept = fit_logistic(np.hstack([own for _, own in fitted]), training, penalty=3)

    def score(features: mp.Features) -> NDArray[Any]:
        return probability(
            np.hstack(list(map(_look_up, tables, cells_of(features)))) @ weights + intercept
        )

    return score


def _large_categories(features: mp.Features) -> list[int]:
    columns = sorted(enumerate(features.columns), key=lambda pair: pair[1].name)
    return [at for at, column in columns if len(column.levels or ()) > _MANY_LEVELS]


def _joint_cells(slices: NDArray[np.uint8], depth: int) -> Cells:
    """Number the cells of grids that halve the strongest columns in turn, one bit a halving."""
    grids = [grid for grid in _JOINT_GRIDS if max(grid) < slices.shape[1]]
    cells = np.zeros((len(grids), len(slices)), dtype=np.uint8)
    leading = np.ascontiguousarray(slices[:, :4].T)
    for cell, grid in zip(cells, grids, strict=True):
        for step in range(_JOINT_DEPTH):
            halving, column = divmod(step, len(grid))
            cell[:] = cell << 1 | leading[grid[column]] >> (depth - 1 - halving) & 1
    return cells.T.astype(np.intp)


def _fit_grids(
    cells: Cells, labels: NDArray[np.bool_], n_cells: int, n_levels: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each cell's log odds, and each row's with its own label left out.

    At each coarser level two neighbouring cells are one, and a cell's rate is shrunk to its
    parent's. Leaving a row out keeps fine grids from looking better than they are.
    """
    n_grids, share = cells.shape[1], labels.mean()
    flat = cells + n_cells * np.arange(n_grids)
    counts = np.stack(
        [np.bincount(part.ravel(), minlength=n_grids * n_cells) for part in (flat, flat[labels])]
    )
    # Three versions of each rate: as it is, without one mixture row, without one reference row.
    less_rows, less_references = np.array([[0, 1, 1], [0, 0, 1]])[..., None]
    rates = np.full((3, n_grids * n_cells), share)
    for merged in 2 ** np.arange(n_levels)[::-1]:
        parents = counts.reshape(2, n_grids * n_cells // merged, merged).sum(axis=2)
        rows, references = parents.repeat(merged, axis=1)
        rates = (references - less_references + _PRIOR_ROWS * rates) / (
            rows - less_rows + _PRIOR_ROWS
        )
    log_odds = (logit(rates.clip(1e-4, 1 - 1e-4)) - logit(share)).astype(np.float32)
    return log_odds[0].reshape(n_grids, n_cells), log_odds[1 + labels[:, None], flat]


def _look_up(table: NDArray[Any], cells: Cells) -> NDArray[Any]:
    return np.asarray(table.ravel().take(cells + table.shape[1] * np.arange(len(table))))


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(
        name="histogram",
        fit=fit,
        description="Refining grids over the informative columns and categories",
        vc_classes=vc.cell_classes,
        max_rows=50_000,
    )
