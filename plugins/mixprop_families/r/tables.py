"""Rows on their way to R: one block of doubles, with names and levels beside it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import mixprop_bridge as mp

MAX_DENSE_FROM_SPARSE = 500


@dataclass(frozen=True, eq=False)
class Layout:
    """The form in which one model is sent every table, from its training rows on.

    Attributes:
        as_matrix: Whether it gets `Features.matrix` in place of a data frame.
        kept: For a sparse table, the columns that are made dense.
    """

    as_matrix: bool
    kept: NDArray[np.intp] | None = None

    @classmethod
    def of(cls, features: mp.Features, form: str) -> "Layout":
        if form == "matrix" or not sparse.issparse(features.values):
            return cls(form == "matrix")
        filled = np.bincount(features.values.indices, minlength=len(features.columns))
        return cls(False, np.sort(np.argsort(-filled, kind="stable")[:MAX_DENSE_FROM_SPARSE]))

    def pack(self, features: mp.Features) -> list[Any]:
        """Return the arguments of `unpack` in runtime.R."""
        if self.as_matrix:
            return [_by_column(features.matrix)]
        values, columns = features.values, features.columns
        if self.kept is not None:
            values = values[:, self.kept].toarray()
            columns = tuple(columns[position] for position in self.kept)
        names = tuple(column.name for column in columns)
        return [_by_column(values), names, [column.levels for column in columns]]


def _by_column(values: NDArray[Any]) -> NDArray[np.float64]:
    return np.asfortranarray(values, dtype=np.float64)
