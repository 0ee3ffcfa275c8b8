"""Tell equal rows apart from unequal ones, quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values
from mixprop_bridge.data.scan import chunks

_HEAD_ROWS = 256
_TELLING_COLUMNS = 3


@dataclass(frozen=True, eq=False)
class Census:
    """The distinct rows of two samples.

    Attributes:
        reference: For each reference row, which distinct row it is.
        in_reference: For each distinct row, how often the reference has it.
    """

    reference: Ints
    mixture: Ints
    in_reference: Ints
    in_mixture: Ints


def take_census(reference: Values, mixture: Values) -> Census | None:
    """Count each distinct row in each sample, or return None if no two rows are equal."""
    if plainly_distinct([reference, mixture]):
        return None
    hashes = np.concatenate([row_hashes(reference), row_hashes(mixture)])
    if all_differ(hashes):
        return None
    distinct, kinds = np.unique(hashes, return_inverse=True)
    first, second = np.split(kinds, [reference.shape[0]])
    counts = (np.bincount(part, minlength=len(distinct)) for part in (first, second))
    return Census(first, second, *counts)


def plainly_distinct(tables: Sequence[Values]) -> bool:
    """Whether a few columns of fine measurements are enough to show that no two rows are equal."""
    if sparse.issparse(tables[0]):
        return False
    columns = np.flatnonzero(all_differ(tables[0][:_HEAD_ROWS]))[:_TELLING_COLUMNS]
    return len(columns) > 0 and bool(
        all_differ(np.concatenate([table[:, columns[0]] for table in tables]))
        or all_differ(np.concatenate([row_hashes(table[:, columns]) for table in tables]))
    )


def all_differ(cells: NDArray[Any]) -> Mask:
    """Whether each column's cells all differ. A gap differs from nothing."""
    ordered = np.sort(cells, axis=0)
    return np.asarray((ordered[1:] > ordered[:-1]).all(axis=0))


def row_hashes(values: Values) -> NDArray[np.uint64]:
    """Return a 64-bit hash of each row."""
    salts = np.random.default_rng(0).integers(2**64, size=values.shape[1], dtype=np.uint64) | 1
    if sparse.issparse(values):
        return row_totals(_words(values.data) * salts[values.indices], values.indptr)
    return np.concatenate([_words(chunk) @ salts for chunk in chunks(values)])


def cell_bits(cells: Floats) -> NDArray[np.uint64]:
    """Return each cell's bits, with one pattern for all gaps and one for both zeros."""
    return np.asarray(np.fmin(cells + 0.0, np.inf, dtype=np.float64)).view(np.uint64)


def row_totals(words: NDArray[np.uint64], indptr: Ints) -> NDArray[np.uint64]:
    """Add up a word for each stored cell of a CSR table, row by row and modulo 2⁶⁴."""
    return np.asarray(np.diff(np.append(np.uint64(0), np.cumsum(words))[indptr]))


def _words(cells: Floats) -> NDArray[np.uint64]:
    # Short numbers end in many zero bits.
    bits = cell_bits(cells)
    bits ^= bits >> np.uint64(29)
    bits *= np.uint64(0x9E3779B97F4A7C15)
    bits ^= bits >> np.uint64(32)
    return bits


def occurrence(kinds: Ints) -> Ints:
    """Return for each row how many equal rows come before it."""
    order = np.argsort(kinds, kind="stable")
    ranks = np.empty(len(kinds), dtype=np.intp)
    ranks[order] = np.arange(len(kinds)) - np.searchsorted(kinds[order], kinds[order])
    return ranks
