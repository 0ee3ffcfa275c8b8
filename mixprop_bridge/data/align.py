"""Read any number of tables into the same columns, and repair what is only clerical."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from mixprop_bridge.data.aligned import Aligned, dropped_notes, repair_notes
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import ColumnNames, as_names, find, listed, locate
from mixprop_bridge.data.kinds import Places, kind_of
from mixprop_bridge.data.limits import check_size
from mixprop_bridge.data.precision import Precision, coarser_decimals, near_twins
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.tables import Table, as_table
from mixprop_bridge.data.useless import (
    drop_useless,
    excuse_strays,
    refuse_constant,
    refuse_no_columns,
)

_WEIGHTS = re.compile(r"\s*(sampl(e|ing)|survey)[\W_]*(weights?|wt)\s*", re.I)
NO_WEIGHTS = "The bound has no weighted form, so sample weights cannot be used."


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
    aligned = drop_useless(aligned)
    refuse_constant(aligned)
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
    useless |= excuse_strays(strays, kinds, tables, kept)
    kinds = {name: kind for name, kind in kinds.items() if name not in useless}
    notes = notes + dropped_notes(useless)
    refuse_no_columns(len(kinds), notes)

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
        notes=(*notes, *repair_notes(repairs)),
        tables=tables,
        kept=kept,
        as_given=as_given,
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
        notes=(*aligned.notes, *repair_notes(repairs)),
        as_given=as_given and replace(as_given, precision=replace(precision, decimals={})),
    )


def _mixes_float_types(places: Places) -> bool:
    dtypes = [table.dtypes[at] for table, at in places]
    return {4, 8} <= {getattr(dtype, "itemsize", 8) for dtype in dtypes if dtype.kind == "f"}
