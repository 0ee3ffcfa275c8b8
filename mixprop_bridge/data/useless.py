"""Drop columns that say nothing about their rows, and refuse those that only some tables have."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mixprop_bridge.data.aligned import Aligned, dropped_notes
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.identifiers import is_identifier
from mixprop_bridge.data.kinds import Kind, Places
from mixprop_bridge.data.scan import chunks, count_gaps, dense_columns, may_be_whole, present
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.tables import Table


def excuse_strays(
    strays: dict[str, Places],
    kinds: dict[str, Kind],
    tables: dict[str, Table],
    kept: frozenset[str],
) -> dict[str, str]:
    """Refuse columns that some tables lack, unless they would have been dropped anyway."""
    useless = {}
    lacking = defaultdict(list)
    for name, where in strays.items():
        kind = kinds[name]
        alone = Schema(
            (kind.column,), times=frozenset([name] * kind.is_time), worded=frozenset([name])
        )
        parts = [alone.convert(table.select([at]))[0][:, 0] for table, at in where]
        if name not in kept and not any(len(present(part)) for part in parts):
            useless[name] = "nothing"
        elif name not in kept and is_identifier(kind.column, parts):
            useless[name] = "row identifiers"
        else:
            holders = {table.title for table, _ in where}
            lacking[next(title for title in tables if title not in holders)].append(name)
    if lacking:
        causes = [f"The {title} has no column {listed(names)}." for title, names in lacking.items()]
        names = [name for names in lacking.values() for name in names]
        remedy = f"Give the columns the same names everywhere, or pass ignore=[{listed(names)}]."
        raise InputError(" ".join([*causes, remedy]))
    return useless


def drop_useless(aligned: Aligned) -> Aligned:
    """Drop empty columns and identifiers, and refuse a column that only one table left empty."""
    columns, tables = aligned.schema.columns, list(aligned.values.values())
    sizes = np.array([[table.shape[0]] for table in tables])
    filled = sizes - np.array([count_gaps(table) for table in tables])
    useless = {columns[at].name: "nothing" for at in np.flatnonzero(~filled.any(axis=0))}
    useless |= dict.fromkeys(identifiers(aligned), "row identifiers")
    useless = {name: what for name, what in useless.items() if name not in aligned.kept}

    # A small table may lack a rarely filled column by chance.
    expected = sizes * (filled / sizes).max(axis=0)
    for side, position in np.argwhere((filled == 0) & (expected >= 15)):
        name = columns[position].name
        if name not in useless and name not in aligned.kept:
            raise InputError(
                f"Column {name!r} is empty in the {list(aligned.values)[side]} only. Fill it in, "
                f"or pass ignore={[name]}."
            )
    if not useless:
        return aligned
    notes = (*aligned.notes, *dropped_notes(useless))
    left = [position for position, column in enumerate(columns) if column.name not in useless]
    refuse_no_columns(len(left), notes)
    return replace(
        aligned,
        values={title: values[:, left] for title, values in aligned.values.items()},
        schema=aligned.schema.without(useless),
        notes=notes,
        as_given=aligned.as_given and aligned.as_given.without(useless),
    )


def identifiers(aligned: Aligned) -> list[str]:
    """Return the columns that number their rows, but for those that the user vouched for."""
    positions, dense = dense_columns(list(aligned.values.values()))
    columns = {place: aligned.schema.columns[positions[place]] for place in may_be_whole(dense)}
    return [
        column.name
        for place, column in columns.items()
        if column.name not in aligned.kept
        and is_identifier(column, [table[:, place] for table in dense])
    ]


def refuse_no_columns(n_columns: int, notes: Iterable[str]) -> None:
    if not n_columns:
        cause = "There is no column to compare the rows by. Give at least one measurement."
        raise InputError(" ".join([cause, *notes]))


def refuse_constant(aligned: Aligned) -> None:
    tables = list(aligned.values.values())
    if aligned.schema.is_sparse:
        positions, tables = dense_columns(tables)
        if sum(table.nnz for table in aligned.values.values()) > len(positions) * sum(
            map(len, tables)
        ):
            return
    first = np.where(np.isnan(tables[0][0]), np.inf, tables[0][0])
    for table in tables:
        if any(
            (np.where(np.isnan(chunk), np.inf, chunk) != first).any() for chunk in chunks(table)
        ):
            return
    raise InputError(
        f"Every column is constant ({listed(aligned.schema.names)}), so no row can be told from "
        "another. Give columns that vary."
    )
