"""Shuffle rows in a way that does not depend on the order in which they came."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.sieve.streams import Streams

Hashes: TypeAlias = NDArray[np.uint64]

_CELLS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class Shuffle:
    """The streams for a run, and for each table its rows' positions in a random order."""

    streams: Streams
    rows: tuple[Ints, ...]


def shuffle(
    tables: Sequence[Values],
    columns: Sequence[Column],
    seed: int,
    groups: Sequence[Ints | None] | None = None,
) -> Shuffle:
    """Sort each table's rows by a hash of their contents, then permute them at random.

    The hash ignores the order of the columns and their units. Where a table has `groups`, only one
    random row of each group is listed.
    """
    hasher = _RowHasher(tables, columns)
    hashes = [hasher(table) for table in tables]
    canonical = [_canonical_order(*both) for both in hashes]
    streams = Streams.of(
        seed, *(unit_free[order] for (unit_free, _), order in zip(hashes, canonical, strict=True))
    )
    rows = []
    for position, order in enumerate(canonical):
        rng = streams.rng("shuffle", position)
        codes = groups[position] if groups else None
        if codes is not None:
            order = rng.permutation(order[np.argsort(codes[order], kind="stable")])
            order = order[np.unique(codes[order], return_index=True)[1]]
        rows.append(rng.permutation(order))
    return Shuffle(streams, tuple(rows))


def _canonical_order(unit_free: Hashes, exact: Hashes) -> Ints:
    # The low bits tell apart rows that differ by less than the unit-free hash can see.
    return np.argsort((unit_free << np.uint64(32)) | (exact >> np.uint64(32)))


class _RowHasher:
    """Hashes each row twice: rescaled and rounded, and exactly as it is."""

    def __init__(self, tables: Sequence[Values], columns: Sequence[Column]) -> None:
        by_name = np.argsort(np.argsort([column.name for column in columns], kind="stable"))
        self._salts = _mix(by_name.astype(np.uint64) + np.uint64(1)) | np.uint64(1)
        if not sparse.issparse(tables[0]):
            self._low = np.fmin.reduce([np.fmin.reduce(table, axis=0) for table in tables])
            high = np.fmax.reduce([np.fmax.reduce(table, axis=0) for table in tables])
            self._half_range = np.where(high > self._low, high / 2 - self._low / 2, 1.0)

    def __call__(self, table: Values) -> tuple[Hashes, Hashes]:
        if sparse.issparse(table):
            cells = _mix(_bits(table.data) * self._salts[table.indices])
            totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(cells)])
            hashes = np.diff(totals[table.indptr])
            return hashes, hashes
        unit_free, exact = np.empty((2, len(table)), dtype=np.uint64)
        step = max(1, _CELLS_AT_ONCE // table.shape[1])
        for start in range(0, len(table), step):
            rows = slice(start, start + step)
            rescaled = (table[rows] / 2 - self._low / 2) / self._half_range
            unit_free[rows] = self._combine(rescaled.astype(np.float32))
            exact[rows] = self._combine(table[rows])
        return unit_free, exact

    def _combine(self, cells: Floats) -> Hashes:
        bits = _bits(cells)
        bits ^= bits >> np.uint64(32)
        return _mix(bits @ self._salts)


def _bits(cells: Floats) -> Hashes:
    # Gaps and zeros each have several bit patterns.
    return np.asarray(np.fmin(cells + 0.0, np.inf, dtype=np.float64)).view(np.uint64)


def _mix(words: Hashes) -> Hashes:
    """The SplitMix64 finaliser."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
