"""Read any number of tables into the same columns, and repair what is only clerical."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import ColumnNames, as_names, find, listed, locate
from mixprop_bridge.data.identifiers import is_identifier
from mixprop_bridge.data.kinds import Kind, Places, kind_of
from mixprop_bridge.data.limits import check_size
from mixprop_bridge.data.precision import Precision, coarser_decimals, near_twins
from mixprop_bridge.data.scan import chunks, count_gaps, dense_columns, may_be_whole, present
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.tables import Table, as_table

_WEIGHTS = re.compile(r"\s*(sampl(e|ing)|survey)[\W_]*(weights?|wt)\s*", re.I)
NO_WEIGHTS = "The bound has no weighted form, so sample weights cannot be used."


@dataclass(frozen=True, eq=False)
class Aligned:
    """Any number of named tables in the same columns, each with all its rows in their order.

    Attributes:
        tables: What the user gave, with the columns that were left out.
        kept: The columns that the user vouched for.
        as_given: The schema without the repairs that were chosen by comparing the tables, or None
            if there were none.
    """

    values: dict[str, Values]
    indexes: dict[str, pd.Index]
    schema: Schema
    notes: tuple[str, ...]
    tables: dict[str, Table]
    kept: frozenset[str] = frozenset()
    as_given: Schema | None = None


def align(
    tables: Mapping[str, Any],
    *,
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    min_rows: int = 1,
    check: Callable[[Aligned], None] | None = None,
) -> Aligned:
    """Check and repair tables that should share their columns. Messages use the mapping's keys.

    `check` may refuse the tables once they are read, while identifiers are still in them.
    """
    given = {title: as_table(table, title) for title, table in tables.items()}
    for title, table in given.items():
        check_size(title, len(table), min_rows)
    given, notes = _name_columns(given)
    notes += dict.fromkeys(note for table in given.values() for note in table.notes)
    places = _match_columns(given.values())
    ignored, kept = (_chosen(names, list(places)) for names in (ignore, keep))
    if both := sorted(ignored & kept):
        raise InputError(f"{listed(both)} is in both ignore= and keep=. Choose one.")
    places = {name: where for name, where in places.items() if name not in ignored}
    respelt = [
        name for name, where in places.items() if any(own.names[at] != name for own, at in where)
    ]
    if respelt:
        notes.append(f"Matched {listed(respelt)} to headers that differ in case or spacing.")

    aligned = _read(given, places, kept, notes)
    if check:
        check(aligned)
    aligned = _drop_useless(aligned)
    _refuse_constant(aligned)
    return _match_precision(aligned, places)


def _name_columns(tables: dict[str, Table]) -> tuple[dict[str, Table], list[str]]:
    """Lend the first header to the tables that have none."""
    first = max(tables.values(), key=lambda table: table.has_header)
    for table in tables.values():
        if not table.has_header and len(table.names) != len(first.names):
            raise InputError(
                f"The {table.title} has {len(table.names):,} columns without names and the "
                f"{first.title} has {len(first.names):,}. Give both the same columns."
            )
    named = {title: table.under(first.names) for title, table in tables.items()}
    return named, [
        f"The {title} has no column names, so its columns were matched by position."
        for title, table in tables.items()
        if named[title] is not table
    ]


def _match_columns(tables: Iterable[Table]) -> dict[str, Places]:
    places: dict[str, list[tuple[Table, int]]] = {}
    for table in tables:
        known = list(places)
        for position, match in enumerate(locate(table.names, known)):
            name = table.names[position] if match is None else known[match]
            places.setdefault(name, []).append((table, position))
    return dict(places)


def _chosen(labels: ColumnNames, names: list[str]) -> frozenset[str]:
    return frozenset(names[find(name, names, "the data")] for name in as_names(labels))


def _read(
    tables: dict[str, Table], places: dict[str, Places], kept: frozenset[str], notes: list[str]
) -> Aligned:
    if weights := [name for name in places if _WEIGHTS.fullmatch(name) and name not in kept]:
        raise InputError(
            f"Column {listed(weights)} looks like sample weights. {NO_WEIGHTS} Pass "
            f"ignore={weights} for an answer about the rows as they are, or keep={weights} if it "
            "is a measurement."
        )
    kinds = {name: kind_of(name, where, keep=name in kept) for name, where in places.items()}
    useless = {name: kind.useless for name, kind in kinds.items() if kind.useless}
    strays = {
        name: where
        for name, where in places.items()
        if len(where) < len(tables) and name not in useless
    }
    useless |= _excuse_strays(strays, kinds, tables, kept)
    kinds = {name: kind for name, kind in kinds.items() if name not in useless}
    notes = notes + _dropped(useless)
    _refuse_no_columns(len(kinds), notes)

    schema = Schema(
        columns=tuple(kind.column for kind in kinds.values()),
        header=next(iter(tables.values())).names,
        times=frozenset(name for name, kind in kinds.items() if kind.is_time),
        worded=frozenset(name for name, kind in kinds.items() if kind.has_words),
        is_sparse=any(table.is_sparse for table in tables.values()),
    )
    if schema.is_sparse and (text := [one.name for one in schema.columns if one.levels]):
        raise InputError(f"One table is sparse, but {listed(text)} holds text. Encode it.")
    converted = {title: schema.convert(table) for title, table in tables.items()}
    repairs = [(name, repair) for name, kind in kinds.items() for repair in kind.repairs]
    infinite = sorted({name for _, names in converted.values() for name in names})
    repairs += [(name, "infinities were read as gaps") for name in infinite]
    as_given = None
    if any(kind.spellings for kind in kinds.values()):
        spelt = (Column(name, kind.spellings or kind.column.levels) for name, kind in kinds.items())
        as_given = replace(schema, columns=tuple(spelt))
    return Aligned(
        values={title: values for title, (values, _) in converted.items()},
        indexes={title: table.index for title, table in tables.items()},
        schema=schema,
        notes=(*notes, *_repaired(repairs)),
        tables=tables,
        kept=kept,
        as_given=as_given,
    )


def _excuse_strays(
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


def _drop_useless(aligned: Aligned) -> Aligned:
    """Drop empty columns and identifiers, and refuse a column that only one table left empty."""
    columns, tables = aligned.schema.columns, list(aligned.values.values())
    sizes = np.array([[table.shape[0]] for table in tables])
    filled = sizes - np.array([count_gaps(table) for table in tables])
    useless = {columns[at].name: "nothing" for at in np.flatnonzero(~filled.any(axis=0))}
    positions, dense = dense_columns(tables)
    for place in may_be_whole(dense):
        column = columns[positions[place]]
        if is_identifier(column, [table[:, place] for table in dense]):
            useless[column.name] = "row identifiers"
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
    notes = (*aligned.notes, *_dropped(useless))
    left = [position for position, column in enumerate(columns) if column.name not in useless]
    _refuse_no_columns(len(left), notes)
    return replace(
        aligned,
        values={title: values[:, left] for title, values in aligned.values.items()},
        schema=aligned.schema.without(useless),
        notes=notes,
        as_given=aligned.as_given and aligned.as_given.without(useless),
    )


def _refuse_no_columns(n_columns: int, notes: Iterable[str]) -> None:
    if not n_columns:
        cause = "There is no column to compare the rows by. Give at least one measurement."
        raise InputError(" ".join([cause, *notes]))


def _refuse_constant(aligned: Aligned) -> None:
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


def _match_precision(aligned: Aligned, places: dict[str, Places]) -> Aligned:
    names, tables = aligned.schema.names, list(aligned.values.values())
    single, decimals = set(), {}
    if len({dtype for table in aligned.tables.values() for dtype in set(table.dtypes)}) > 1:
        single = {name for name in names if _mixes_float_types(places[name])}
    if not aligned.schema.is_sparse:
        single |= {names[position] for position in near_twins(tables)}
        if len(tables) > 1:
            found = {names[at]: count for at, count in coarser_decimals(tables).items()}
            decimals = {name: count for name, count in found.items() if name not in aligned.kept}
    precision = Precision(decimals, frozenset(single))
    repairs = [(name, "all values were cut to float32, as some were") for name in sorted(single)]
    repairs += [
        (
            name,
            f"all values were rounded to {count} decimal{'s' * (count != 1)}, as one sample's were",
        )
        for name, count in decimals.items()
    ]
    as_given = aligned.as_given or (aligned.schema if decimals else None)
    return replace(
        aligned,
        values={title: precision.apply(values, names) for title, values in aligned.values.items()},
        schema=replace(aligned.schema, precision=precision),
        notes=(*aligned.notes, *_repaired(repairs)),
        as_given=as_given and replace(as_given, precision=replace(precision, decimals={})),
    )


def _mixes_float_types(places: Places) -> bool:
    dtypes = [table.dtypes[at] for table, at in places]
    return {4, 8} <= {getattr(dtype, "itemsize", 8) for dtype in dtypes if dtype.kind == "f"}


def _dropped(useless: Mapping[str, str]) -> list[str]:
    return [
        f"Dropped {listed(names)}, which {'holds' if len(names) == 1 else 'hold'} {what}. "
        "keep= overrules this."
        for what, names in _gather(useless.items()).items()
    ]


def _repaired(repairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"In {listed(names)}, {repair}." for repair, names in _gather(repairs).items()]


def _gather(findings: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Turn (column, finding) pairs into the columns of each finding."""
    names = defaultdict(list)
    for name, finding in findings:
        names[finding].append(name)
    return names
