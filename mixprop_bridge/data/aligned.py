"""Tables in the same columns, and the notes on what it took to get them there."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from mixprop_bridge.data.arrays import Values
from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.tables import Table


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


def dropped_notes(useless: Mapping[str, str]) -> list[str]:
    return [
        f"Dropped {listed(names)}, which {'holds' if len(names) == 1 else 'hold'} {what}. "
        "keep= overrules this."
        for what, names in _gather(useless.items()).items()
    ]


def repair_notes(repairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"In {listed(names)}, {repair}." for repair, names in _gather(repairs).items()]


def _gather(findings: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Turn (column, finding) pairs into the columns of each finding."""
    names = defaultdict(list)
    for name, finding in findings:
        names[finding].append(name)
    return names
