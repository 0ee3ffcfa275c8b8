"""Look through many rows without copying them all."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Values

_CELLS_AT_ONCE = 2**16
_LONG_ROW = 2048


def chunks(values: Floats, columns: Ints | None = None) -> Iterator[Floats]:
    """Yield a dense table's rows, a cacheful at a time."""
    step = max(1, _CELLS_AT_ONCE // max(1, values.shape[1]))
    is_whole = columns is None or len(columns) == values.shape[1]
    for start in range(0, len(values), step):
        rows = values[start : start + step]
        yield rows if is_whole else rows[:, columns]


def count_gaps(values: Values) -> Ints:
    """Return the number of gaps in each column."""
    if sparse.issparse(values):
        return np.bincount(values.indices[np.isnan(values.data)], minlength=values.shape[1])
    counts = np.zeros(values.shape[1], dtype=np.intp)
    for chunk in chunks(values):
        if (is_gap := np.isnan(chunk)).any():
            counts += is_gap.sum(axis=0)
    return counts


def extremes(values: Floats) -> Floats:
    """Return each column's least cell and its greatest, gaps aside."""
    width = values.shape[1]
    fold = _LONG_ROW // max(1, width)
    if values.flags.c_contiguous and 1 < fold < len(values):
        # NumPy is slow down short rows, so many of them are first read as one long row.
        folded, rest = np.split(values, [len(values) // fold * fold])
        values = np.vstack([extremes(folded.reshape(-1, fold * width)).reshape(-1, width), rest])
    return np.array([np.fmin.reduce(values), np.fmax.reduce(values)])


def take_rows(values: Values, rows: Ints) -> Values:
    """Return `values[rows]`. `take` is quicker, but would first copy a column-major table."""
    is_row_major = not sparse.issparse(values) and values.flags.c_contiguous
    return values.take(rows, axis=0) if is_row_major else values[rows]


def dense_columns(tables: Sequence[Values]) -> tuple[Ints, list[Floats]]:
    """Return the positions and cells of all columns, or of a sparse table's well-filled ones."""
    width = tables[0].shape[1]
    if not sparse.issparse(tables[0]):
        return np.arange(width), list(tables)
    filled = np.array([np.bincount(table.indices, minlength=width) for table in tables])
    sizes = np.array([[table.shape[0]] for table in tables])
    # The second condition keeps the dense copy within a multiple of the sparse one.
    is_full = (2 * filled >= sizes).any(axis=0) & (20 * filled.sum(axis=0) >= sizes.sum())
    positions = np.flatnonzero(is_full)
    return positions, [table[:, positions].toarray() for table in tables]


def present(column: Floats) -> Floats:
    """Return a column without its gaps."""
    return column[~np.isnan(column)]


def may_be_whole(tables: Sequence[Floats]) -> Ints:
    """Return the columns that the first rows do not rule out as whole numbers."""
    head = np.concatenate([table[:32] for table in tables])
    return np.flatnonzero(~(np.floor(head) < head).any(axis=0))
