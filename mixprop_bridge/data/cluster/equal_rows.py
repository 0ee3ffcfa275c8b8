"""Rows that are equal, wherever they lie: copies of reference rows, and repeats."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.cluster.keys import Keys, check_keys, look_up
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.copies import Copies, choose_copies
from mixprop_bridge.data.hashing import Census, row_hashes
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.suspects import REPEATS_CAUTION, many_repeat
from mixprop_bridge.data.tables import Table

Sketch: TypeAlias = tuple[Keys, Ints]
"""The distinct row hashes that lie below some limit, and how often each occurs."""

_ROWS_SKETCHED = 500_000
_REMEDY = "Remove the rows that repeat a reference row, in either sample."


def sketcher(n_rows: int) -> "partial[Sketch]":
    """Return a function that sketches parts of tables with `n_rows` rows in all.

    Rows are chosen by their hash, so that equal rows are all in or all out wherever they lie.
    """
    return partial(_sketch, limit=min(2**64 * _ROWS_SKETCHED // n_rows, 2**64 - 1))


def count_distinct(reference: Iterable[Sketch], mixture: Iterable[Sketch]) -> tuple[Ints, Ints]:
    """Return how often each sample has each distinct row in the sketches of its parts."""
    sides = [list(map(np.concatenate, zip(*side, strict=True))) for side in (reference, mixture)]
    distinct = np.union1d(sides[0][0], sides[1][0])
    in_reference, in_mixture = (
        np.bincount(np.searchsorted(distinct, hashes), counts, len(distinct)).astype(np.intp)
        for hashes, counts in sides
    )
    return in_reference, in_mixture


def on_repeats(in_reference: Ints, in_mixture: Ints) -> list[str]:
    """Return a note if rows with these counts seem multiplied."""
    return [REPEATS_CAUTION] if many_repeat(in_reference, in_mixture) else []


def without_repeated(reference: Partitions, schema: Schema) -> Partitions:
    """Return the first of each set of equal rows."""
    _, first = np.unique(_hashes(reference, schema), return_index=True)
    return reference.subset(first, keep=True)


@dataclass(frozen=True, eq=False)
class Copied:
    """The copies of reference rows in a mixture.

    Attributes:
        hashes: Those of the distinct rows that were copied, sorted.
        shares: For each, the share of the mixture's equal rows that are copies.
    """

    copies: Copies
    schema: Schema
    hashes: Keys
    shares: Floats

    def share(self, part: Table) -> Floats:
        """Return each row's chance of being a copy, which is 0 or 1 unless rows repeat."""
        if not self.copies.count:
            return np.zeros(len(part))
        return np.append(self.shares, 0)[look_up(self.hashes, _hash_part(self.schema, part))]


def set_aside(
    reference: Partitions, mixture: Partitions, schema: Schema
) -> tuple[Partitions, Copied]:
    """Return the mixture without its copies of reference rows, and the copies."""
    distinct, kinds, in_reference = np.unique(
        _hashes(reference, schema), return_inverse=True, return_counts=True
    )
    rows, matched = mixture.fold(partial(_matches, schema, distinct), _all_matches).T
    in_mixture = np.bincount(matched, minlength=len(distinct))
    copies = choose_copies(Census(kinds, matched, in_reference, in_mixture), len(mixture))
    copied, counts = np.unique(matched[copies.rows], return_counts=True)
    found = Copied(copies, schema, distinct[copied], counts / in_mixture[copied])
    return mixture.subset(rows[copies.rows], keep=False), found


def _sketch(values: Values, limit: int) -> Sketch:
    hashes = row_hashes(values)
    return np.unique(hashes[hashes <= np.uint64(limit)], return_counts=True)


def _hashes(reference: Partitions, schema: Schema) -> Keys:
    check_keys(len(reference), "rows in a reference whose rows occur again", _REMEDY)
    return np.concatenate(reference.map(lambda part, _: _hash_part(schema, part)))


def _hash_part(schema: Schema, part: Table) -> Keys:
    return row_hashes(schema.read(part, part.title)[0])


def _matches(schema: Schema, distinct: Keys, part: Table, start: int) -> Ints:
    """Return the position of each row that is in the reference, beside which row it is there."""
    places = look_up(distinct, _hash_part(schema, part))
    rows = np.flatnonzero(places >= 0)
    return np.column_stack([start + rows, places[rows]])


def _all_matches(parts: list[Ints]) -> Ints:
    check_keys(sum(map(len, parts)), "mixture rows that are also in the reference", _REMEDY)
    return np.concatenate(parts)
