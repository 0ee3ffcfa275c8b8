"""Checks for what a thin random sample cannot show: anything that takes two rows to see."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mixprop_bridge.data.align import align
from mixprop_bridge.data.aligned import Aligned
from mixprop_bridge.data.arrays import Ints, Values
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.copies import cross_too_often
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.giveaways import refuse_subjects
from mixprop_bridge.data.hashing import row_hashes
from mixprop_bridge.data.headers import ColumnNames, listed
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.useless import identifiers

Sketch: TypeAlias = tuple[NDArray[np.uint64], Ints]
"""The distinct row hashes that lie below some limit, and how often each occurs."""

_ROWS_IN_STRETCH = 5_000
_ROWS_SKETCHED = 500_000


def refuse_numbering(
    tables: Mapping[str, Partitions], schema: Schema, ignore: ColumnNames, keep: ColumnNames
) -> None:
    """Refuse columns that number rows or subjects, as a stretch of neighbouring rows shows."""
    stretches = {
        title: table.take(np.arange(min(len(table), _ROWS_IN_STRETCH)))
        for title, table in tables.items()
    }
    read: list[Aligned] = []
    # A stretch of a sorted table is not typical, so no other check of it means anything.
    with suppress(InputError):
        align(stretches, ignore=ignore, keep=keep, check=read.append)
    for aligned in read:
        refuse_subjects(aligned)
        if names := [name for name in identifiers(aligned) if name in schema.names]:
            raise InputError(
                f"Column {listed(names)} looks like row identifiers. Pass ignore={names}, or "
                f"keep={names} if it is a measurement."
            )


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


def refuse_copies(in_reference: Ints, in_mixture: Ints) -> None:
    """Refuse samples whose distinct rows match across them beyond chance."""
    if cross_too_often(in_reference, in_mixture):
        raise InputError(
            "Rows of the reference are also in the mixture, and on large Dask input such copies "
            "cannot be set aside. Remove them from the mixture, and count them as reference-like."
        )


def _sketch(values: Values, limit: int) -> Sketch:
    hashes = row_hashes(values)
    return np.unique(hashes[hashes <= np.uint64(limit)], return_counts=True)
