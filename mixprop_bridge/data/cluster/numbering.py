"""Columns that name rows or subjects. A thin sample hides them, for it takes two rows to see."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from mixprop_bridge.data.align import align
from mixprop_bridge.data.aligned import Aligned
from mixprop_bridge.data.cluster.keys import Keys, cell_keys
from mixprop_bridge.data.cluster.partitions import Partitions, join
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.giveaways import refuse_subjects
from mixprop_bridge.data.hashing import occurrence
from mixprop_bridge.data.headers import ColumnNames, as_names, find, listed, locate
from mixprop_bridge.data.identifiers import FEWEST_IDENTIFIERS, is_id_name
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.tables import Table
from mixprop_bridge.data.useless import identifiers

_Followed: TypeAlias = dict[str, tuple[Keys, pd.DataFrame]]
"""For each column, the rows that have one of some values, and the key of each row's value."""

_MOST_COLUMNS = 8
_N_VALUES = 100  # of each sample
_ROWS_OF_VALUE = 20
_ROWS_IN_STRETCH = 5_000


def refuse_numbering(
    tables: Sequence[Partitions],
    drawn: Sequence[Table],
    samples: Samples,
    ignore: ColumnNames,
    keep: ColumnNames,
    rng: np.random.Generator,
) -> None:
    """Follow some values of the `drawn` rows through the tables, and judge the rows found.

    With groups, only numbers of rows are refused, and `ignore` must name the groups' column.
    """
    header = max(drawn, key=lambda table: table.has_header).names
    drawn = [table.under(header) for table in drawn]
    wanted = _values_to_follow(drawn, as_names(ignore) + as_names(keep), rng)
    if not wanted:
        return
    found = {table.title: table.fold(partial(_follow, header, wanted), _few) for table in tables}
    unique = []
    for name in wanted:
        if not any(occurrence(own[name][0].view(np.intp)).any() for own in found.values()):
            unique.append(name)
        elif samples.mixture_groups is None:
            rows = {title: own[name][1] for title, own in found.items()}
            for aligned in _read(rows, ignore, keep):
                # The rows were chosen by this column, so they are not typical in any other.
                others = [own for own in aligned.schema.names if locate([own], [name]) == [None]]
                refuse_subjects(replace(aligned, kept=frozenset(others)))
    used = [column.name for column in samples.columns]
    if unique := [used[at] for at in locate(unique, used) if at is not None]:
        _refuse_row_numbers(tables, unique, ignore, keep)


def _values_to_follow(
    drawn: Sequence[Table], passed_over: list[str], rng: np.random.Generator
) -> dict[str, Keys]:
    """Choose among the columns of text or whole numbers whose values seldom recur or cross."""
    names = drawn[0].names
    wanted = {}
    places = zip(*(locate(names, table.names) for table in drawn), strict=True)
    for name, own, skipped in zip(names, places, locate(names, passed_over), strict=True):
        where = [(table, at) for table, at in zip(drawn, own, strict=True) if at is not None]
        if skipped is None and len(where) == len(drawn) and all(_may_name(*one) for one in where):
            keys = [cell_keys(*one) for one in where]
            seen = [np.unique(each[each > 0], return_counts=True) for each in keys]
            (first, _), (second, _) = seen
            fewer = min(len(first), len(second))
            is_thin = fewer and any(np.median(counts) < 2 for _, counts in seen)
            is_apart = 2 * len(np.intersect1d(first, second)) < fewer
            if fewer >= FEWEST_IDENTIFIERS and (is_thin or is_apart):
                wanted[name] = np.hstack([rng.permutation(each)[:_N_VALUES] for each, _ in seen])
    likeliest = sorted(
        wanted, key=lambda name: (not is_id_name(name), drawn[0].is_number[names.index(name)])
    )
    return {name: wanted[name] for name in likeliest[:_MOST_COLUMNS]}


def _may_name(table: Table, position: int) -> bool:
    if table.is_sparse or table.dtypes[position].kind in "mM":
        return False
    if table.is_number[position]:
        numbers = table.numbers([position])
    else:
        numbers = table.words(position).numbers
    return not (np.floor(numbers) < numbers).any()


def _follow(header: tuple[str, ...], wanted: dict[str, Keys], part: Table, _: int) -> _Followed:
    part, found = part.under(header), {}
    for name, values in wanted.items():
        position = find(name, part.names, f"the {part.title}")
        keys = cell_keys(part, position)
        rows = np.flatnonzero(np.isin(keys, values))
        cells = part.cells.iloc[rows].set_axis(part.names, axis=1)
        # A few values cannot show how densely a numbering lies, so they are judged as names.
        found[name] = keys[rows], cells.astype({part.names[position]: "category"})
    return _few([found])


def _few(parts: list[_Followed]) -> _Followed:
    merged = {}
    for name in parts[0]:
        keys = np.hstack([part[name][0] for part in parts])
        rows = np.flatnonzero(occurrence(keys.view(np.intp)) < _ROWS_OF_VALUE)
        frames = [part[name][1] for part in parts]
        filled = [frame for frame in frames if len(frame)] or frames[:1]
        merged[name] = keys[rows], join(filled).iloc[rows]
    return merged


def _refuse_row_numbers(
    tables: Sequence[Partitions], unique: list[str], ignore: ColumnNames, keep: ColumnNames
) -> None:
    """Refuse columns whose values lie too densely among neighbouring rows."""
    stretches = {
        table.title: table.take(np.arange(min(len(table), _ROWS_IN_STRETCH))) for table in tables
    }
    for aligned in _read(stretches, ignore, keep):
        if names := [name for name in identifiers(aligned) if name in unique]:
            raise InputError(
                f"Column {listed(names)} looks like row identifiers. Pass ignore={names}, or "
                f"keep={names} if it is a measurement."
            )


def _read(tables: Mapping[str, object], ignore: ColumnNames, keep: ColumnNames) -> list[Aligned]:
    """Return the tables with their identifiers, if they can be read at all."""
    read: list[Aligned] = []
    # These rows are not typical, so no other check of them means anything.
    with suppress(InputError):
        align(tables, ignore=ignore, keep=keep, check=read.append)
    return read
