"""Shuffle rows in a way that does not depend on the order in which they came."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.hashing import cell_bits, row_totals
from mixprop_bridge.data.scan import chunks, extremes
from mixprop_bridge.sieve.streams import Streams
from mixprop_bridge.sieve.workers import Workers

Hashes: TypeAlias = NDArray[np.uint64]

_BLOCK_ROWS = 2**16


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
    n_jobs: int | None = 1,
) -> Shuffle:
    """Sort each table's rows by a hash of their contents, then permute them at random.

    The hash ignores the order of the columns and their units. Where a table has `groups`, only one
    random row of each group is listed.
    """
    workers = Workers(n_jobs)
    hasher = _RowHasher(tables, columns, workers)
    hashes = [np.hstack(workers.map(hasher, _blocks(table))) for table in tables]
    canonical, digested = zip(*workers.map(_sorted_by_hash, hashes), strict=True)
    streams = Streams.of(seed, *digested)

    def permuted(position: int) -> Ints:
        order, rng = canonical[position], streams.rng("shuffle", position)
        codes = groups[position] if groups else None
        if codes is not None:
            order = rng.permutation(order[np.argsort(codes[order], kind="stable")])
            order = order[np.unique(codes[order], return_index=True)[1]]
        return rng.permutation(order)

    return Shuffle(streams, tuple(workers.map(permuted, range(len(tables)))))


def _blocks(table: Values) -> list[Values]:
    return [table[start : start + _BLOCK_ROWS] for start in range(0, table.shape[0], _BLOCK_ROWS)]


def _sorted_by_hash(hashes: Hashes) -> tuple[Ints, Hashes]:
    unit_free, exact = hashes
    # The low bits tell apart rows that differ by less than the unit-free hash can see.
    order = np.argsort((unit_free << np.uint64(32)) | (exact >> np.uint64(32)))
    return order, unit_free[order]


class _RowHasher:
    """Hashes each row twice: rescaled and rounded, and exactly as it is."""

    def __init__(
        self, tables: Sequence[Values], columns: Sequence[Column], workers: Workers
    ) -> None:
        by_name = np.argsort(np.argsort([column.name for column in columns], kind="stable"))
        self._salts = _mix(by_name.astype(np.uint64) + np.uint64(1)) | np.uint64(1)
        if not sparse.issparse(tables[0]):
            blocks = [block for table in tables for block in _blocks(table)]
            self._low, high = extremes(np.vstack(workers.map(extremes, blocks)))
            self._half_range = np.where(high > self._low, high / 2 - self._low / 2, 1.0)

    def __call__(self, block: Values) -> Hashes:
        if sparse.issparse(block):
            cells = _mix(cell_bits(block.data) * self._salts[block.indices])
            return np.tile(row_totals(cells, block.indptr), (2, 1))
        return np.hstack([self._dense(chunk) for chunk in chunks(block)])

    def _dense(self, cells: Floats) -> Hashes:
        rescaled = (cells / 2 - self._low / 2) / self._half_range
        return np.array([self._combine(rescaled.astype(np.float32)), self._combine(cells)])

    def _combine(self, cells: Floats) -> Hashes:
        bits = cell_bits(cells)
        bits ^= bits >> np.uint64(32)
        return _mix(bits @ self._salts)


def _mix(words: Hashes) -> Hashes:
    """The SplitMix64 finaliser."""
    words = (words ^ (words >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ (words >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return words ^ (words >> np.uint64(31))
