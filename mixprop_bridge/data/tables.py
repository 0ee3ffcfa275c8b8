"""One shape for every kind of table in memory."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mixprop_bridge.data.arrays import Ints, Mask, Values
from mixprop_bridge.data.cells import Words
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import find, header_text, listed
from mixprop_bridge.data.lazy import refuse_lazy
from mixprop_bridge.data.limits import check_shape

_KINDS = "a data frame, an array, a list of rows, a sparse matrix or a file's path"


@dataclass(frozen=True, eq=False)
class Table:
    """The user's cells, shared and never written to.

    Attributes:
        title: What messages call the table.
        cells: A data frame, or a SciPy CSR array.
        has_header: False if the names only number the columns.
        notes: What was repaired in reading a file.
    """

    title: str
    cells: Any
    names: tuple[str, ...]
    index: pd.Index
    has_header: bool
    notes: tuple[str, ...] = ()
    _words: dict[int, Words] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.index)

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.cells))

    @cached_property
    def dtypes(self) -> list[Any]:
        return [self.cells.dtype] * len(self.names) if self.is_sparse else list(self.cells.dtypes)

    @cached_property
    def is_number(self) -> list[bool]:
        """For each column, whether its type is already numeric."""
        return [dtype.kind in "biuf" for dtype in self.dtypes]

    def at(self, position: int) -> pd.Series:
        """Return the column at a position."""
        if self.is_sparse:
            return pd.Series(self.cells[:, [position]].toarray().ravel(), index=self.index)
        column: pd.Series = self.cells.iloc[:, position]
        return column

    def column(self, name: Hashable) -> pd.Series:
        """Return the column of this name, whatever its case and spacing."""
        return self.at(find(header_text(name), self.names, f"the {self.title}"))

    def words(self, position: int) -> Words:
        """Return a column as text. Each is parsed once."""
        if position not in self._words:
            where = f"Column {self.names[position]!r} of the {self.title}"
            self._words[position] = Words.of(self.at(position), where)
        return self._words[position]

    def numbers(self, positions: Sequence[int]) -> Values:
        """Return numeric columns as floats: a view, if they already are one block of floats."""
        single = all(self.dtypes[position] == np.float32 for position in positions)
        dtype = np.float32 if single else np.float64
        cells = self.select(positions).cells
        if self.is_sparse:
            return cells.astype(dtype, copy=False)
        if all(isinstance(self.dtypes[position], np.dtype) for position in positions):
            return cells.to_numpy(dtype)
        return cells.astype(dtype).to_numpy()

    def select(self, positions: Sequence[int]) -> "Table":
        """Return some columns."""
        chosen = list(positions)
        if chosen == list(range(len(self.names))):
            return self
        cells = (self.cells if self.is_sparse else self.cells.iloc)[:, chosen]
        return replace(self, cells=cells, names=tuple(self.names[at] for at in chosen))

    def take(self, rows: Ints | Mask) -> "Table":
        """Return some rows, under their own labels."""
        cells = (self.cells if self.is_sparse else self.cells.iloc)[rows]
        return replace(self, cells=cells, index=self.index[rows])

    def under(self, header: tuple[str, ...]) -> "Table":
        """Return the table with names for its columns, if it had none and is as wide."""
        if self.has_header or len(header) != len(self.names) or set(header) == set(self.names):
            return self
        return replace(self, names=header, has_header=True)


def as_table(data: Any, title: str) -> Table:
    """Wrap anything tabular, or read a file. A single series or a flat list is one column."""
    if isinstance(data, Table):
        return replace(data, title=title)
    refuse_lazy(data, title)
    if isinstance(data, str | PathLike):
        # Imported here because the readers are slow to load.
        from mixprop_bridge.data.files import read_file

        frame, notes = read_file(data)
        return replace(as_table(frame, title), notes=tuple(notes))
    if sparse.issparse(data):
        matrix = data.reshape(-1, 1) if data.ndim == 1 else data
        check_shape(title, matrix.shape, is_sparse=True)
        index, labels = map(pd.RangeIndex, matrix.shape)
        cells = _as_csr(matrix, title)
    else:
        cells = _as_frame(data, title)
        index, labels = cells.index, cells.columns
        is_sparse = cells.shape[1] > 0 and all(map(_is_sparse_number, cells.dtypes))
        check_shape(title, cells.shape, is_sparse=is_sparse)
        if is_sparse:
            cells = _as_csr(cells.sparse.to_coo(), title)
    names = tuple(map(header_text, labels.tolist()))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"The {title} has several columns named {listed(repeated)}. Rename them.")
    return Table(title, cells, names, index, not labels.equals(pd.RangeIndex(len(names))))


def _as_frame(data: Any, title: str) -> Any:
    if isinstance(data, pd.DataFrame):
        return data.copy(deep=False)  # Shares the cells, but not later changes to the frame.
    try:
        if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
            return pa.table(data).to_pandas()
        if isinstance(data, pa.Array | pa.ChunkedArray):
            data = data.to_pandas()
        elif hasattr(data, "__array__") and not isinstance(data, pd.Series | np.ndarray):
            data = np.asarray(data)
        if isinstance(data, list | tuple) and len(_row_lengths(data)) > 1:
            raise ValueError("its rows differ in length")
        if data is None:
            raise ValueError("it is None")
        if callable(getattr(type(data), "collect", None)):
            raise ValueError("it is a query: call its collect()")
        return pd.DataFrame(data, copy=False)
    except (ValueError, TypeError, NotImplementedError) as error:
        raise InputError(f"The {title} is not a table ({error}). Give {_KINDS}.") from error


def _row_lengths(rows: Sequence[Any]) -> set[int]:
    return {len(row) for row in rows if isinstance(row, list | tuple | np.ndarray)}


def _is_sparse_number(dtype: Any) -> bool:
    return isinstance(dtype, pd.SparseDtype) and dtype.kind in "biuf" and dtype.fill_value == 0


def _as_csr(matrix: Any, title: str) -> Any:
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"The {title} holds {matrix.dtype} values. Give real numbers.")
    rows = sparse.csr_array(matrix)
    # SciPy tidies a matrix in place when it is used, so an untidy one must be our own.
    if not rows.has_canonical_format or not rows.data.all():
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    return rows
