"""Bring tables to the same precision, so that rounding cannot tell them apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values
from mixprop_bridge.data.scan import chunks, present

_MOST_DECIMALS = 6
_FEWEST_ROUNDED = 10
_FEW_VALUES = 256
_SINGLE = np.finfo(np.float32)


@dataclass(frozen=True)
class Precision:
    """Which columns are rounded to some decimals, and which are cut to float32."""

    decimals: dict[str, int] = field(default_factory=dict)
    single: frozenset[str] = frozenset()

    def apply(self, values: Values, names: Sequence[str]) -> Values:
        """Return `values` itself if there is nothing to do, or else a rounded copy."""
        if not self.decimals and not self.single:
            return values
        is_single = np.array([name in self.single for name in names])
        if sparse.issparse(values):
            values = values.astype(np.float64)
            chosen = is_single[values.indices]
            values.data[chosen] = to_single(values.data[chosen])
            return values
        values = np.array(values, dtype=np.float64, order="F")
        for name, column in zip(names, values.T, strict=True):
            if name in self.decimals:
                column[:] = _rounded(column, self.decimals[name])
            if name in self.single:
                column[:] = to_single(column)
        return values


def to_single(cells: Floats) -> Floats:
    """Return the nearest finite float32 numbers."""
    return cells.clip(_SINGLE.min, _SINGLE.max).astype(np.float32)


def coarser_decimals(tables: Sequence[Floats]) -> dict[int, int]:
    """Find columns that one table has rounded and another mostly has not, with their decimals."""
    # The first rows rule out most precisions; all rows have the last word.
    heads = [table[:16] for table in tables]
    trials = np.arange(_MOST_DECIMALS + 1)
    fits = np.any([~_is_finer(head, trials[:, None, None]).any(axis=1) for head in heads], axis=0)
    is_open = np.ones(tables[0].shape[1], dtype=bool)
    found: dict[int, int] = {}
    for decimals in trials.tolist():
        columns = np.flatnonzero(is_open & fits[decimals])
        if not len(columns):
            continue
        finer = np.array([_count_finer(table, columns, decimals) for table in tables])
        is_open[columns[~finer.any(axis=0)]] = False
        for place in np.flatnonzero(finer.any(axis=0) & ~finer.all(axis=0)):
            column, counts = int(columns[place]), finer[:, place]
            if _was_rounded([present(table[:, column]) for table in tables], counts):
                found[column], is_open[column] = decimals, False
    return found


def near_twins(tables: Sequence[Floats]) -> list[int]:
    """Find columns of few values, of which some differ only beyond float32's precision."""
    head = np.sort(np.concatenate([table[:_FEW_VALUES] for table in tables]), axis=0)
    candidates = np.flatnonzero((head[1:] > head[:-1]).sum(axis=0) < _FEW_VALUES)
    is_fractional = np.zeros(len(candidates), dtype=bool)
    for table in tables if len(candidates) else ():
        for chunk in chunks(table, candidates):
            is_fractional |= (np.floor(chunk) < chunk).any(axis=0)
    found = []
    for column in candidates[is_fractional].tolist():
        distinct = np.concatenate([pd.unique(table[:, column]) for table in tables])
        distinct = np.unique(present(distinct))
        # Large numbers that are close, such as times, are not rounding errors.
        small = distinct[np.abs(distinct) < 1e5]
        if len(distinct) <= _FEW_VALUES and len(np.unique(to_single(small))) < len(small):
            found.append(column)
    return found


def _was_rounded(parts: Sequence[Floats], n_finer: Ints) -> bool:
    # Zero is round at any precision, so it is no evidence.
    sizes = np.array([np.count_nonzero(part) for part in parts])
    is_round = (n_finer == 0) & (sizes >= _FEWEST_ROUNDED)
    return bool(is_round.any() and (2 * n_finer > sizes).any())


def _count_finer(table: Floats, columns: Ints, decimals: int) -> Ints:
    counts = np.zeros(len(columns), dtype=np.intp)
    for chunk in chunks(table, columns):
        if (_rounded(chunk, decimals) != chunk).any():
            counts += _is_finer(chunk, decimals).sum(axis=0)
    return counts


def _is_finer(cells: Floats, decimals: int | Ints) -> Mask:
    """Whether each cell has more decimals, float32's error in a short number aside."""
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = np.abs(cells.astype(np.float64) * 10.0**decimals)
        slack = scaled * np.where(scaled < 1e6, float(_SINGLE.eps), 1e-15)
        return np.asarray(np.abs(scaled - np.rint(scaled)) > slack)


def _rounded(cells: Floats, decimals: int) -> Floats:
    with np.errstate(over="ignore"):
        rounded = np.round(cells, decimals)
    return np.where(np.isinf(rounded), cells, rounded) if decimals else rounded
