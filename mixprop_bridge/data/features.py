"""Rows as a family sees them."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values, read_only
from mixprop_bridge.data.encoding import Column, Encoder

__all__ = ["Column", "Features"]


class Features:
    """The same rows in three read-only forms, each built at first use.

    It holds its own rows only, with no index and no path back to the samples.

    Attributes:
        values: One float column for each of `columns`, unscaled. A category is the position of its
            level and a gap is NaN. It is a SciPy CSR array if the user's table was sparse.
        columns: The name of each column, and its levels if it is a category.
    """

    def __init__(self, values: Values, encoder: Encoder) -> None:
        self.values = values if sparse.issparse(values) else read_only(values)
        self.columns = encoder.columns
        self._encoder = encoder

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @cached_property
    def matrix(self) -> Floats:
        """Finite, scaled float32 numbers: gaps are filled and flagged, categories one-hot."""
        return read_only(self._encoder.matrix(self.values))

    @property
    def matrix_sources(self) -> Ints:
        """For each column of `matrix`, the position in `columns` that it was made from."""
        return read_only(self._encoder.sources)

    @property
    def frame(self) -> pd.DataFrame:
        """Typed columns under the user's names, with categories and gaps kept."""
        return self._frame.copy()

    def take(self, rows: Ints | Mask) -> "Features":
        """Return a copy of some rows."""
        subset = Features(self.values[rows], self._encoder)
        if "matrix" in vars(self):
            subset.matrix = read_only(self.matrix[rows])
        return subset

    @cached_property
    def _frame(self) -> pd.DataFrame:
        if sparse.issparse(self.values):
            by_column = self.values.tocsc()
            data: list[Any] = [
                pd.arrays.SparseArray(by_column[:, [position]].toarray().ravel(), fill_value=0.0)
                for position in range(len(self.columns))
            ]
        else:
            data = list(map(_typed, self.values.T, self.columns))
        names = [column.name for column in self.columns]
        return pd.DataFrame(dict(zip(names, data, strict=True)))


def _typed(values: Floats, column: Column) -> "Floats | pd.Categorical[str]":
    if column.levels is None:
        return values
    codes = np.nan_to_num(values, nan=-1).astype(np.intp)
    return pd.Categorical.from_codes(codes, categories=pd.Index(column.levels))
