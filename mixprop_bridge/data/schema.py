"""How tables were read, so that later ones can be read the same way."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Values, read_only
from mixprop_bridge.data.cells import seconds
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import listed, locate
from mixprop_bridge.data.precision import Precision
from mixprop_bridge.data.scan import chunks
from mixprop_bridge.data.tables import Table, as_table


@dataclass(frozen=True)
class Schema:
    """The columns that are used, and how each one's cells become floats.

    Attributes:
        header: Every name of the first table, to place the columns of a table that has no names.
        times: Columns of dates, times or durations, which are read as seconds.
        worded: Columns of numbers that are known to hold words too, which are read as gaps.
    """

    columns: tuple[Column, ...]
    header: tuple[str, ...] = ()
    times: frozenset[str] = frozenset()
    worded: frozenset[str] = frozenset()
    precision: Precision = field(default_factory=Precision)
    is_sparse: bool = False

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def read(self, table: Any, title: str = "table") -> tuple[Values, pd.Index]:
        """Return a table's rows in these columns, and its index.

        An unseen level is a gap, and columns that are not in the schema are passed over.
        """
        given = as_table(table, title)
        if not given.has_header and self.header and len(given.names) != len(self.header):
            raise InputError(
                f"The {title} has {len(given.names)} columns without names, but the data that was "
                f"fitted had {len(self.header)}. Give the same columns."
            )
        values, _ = self.convert(given.under(self.header))
        return self.precision.apply(values, self.names), given.index

    def convert(self, table: Table) -> tuple[Values, list[str]]:
        """Return the rows before any rounding, and the columns where an infinity became a gap."""
        names = self.names
        found = locate(names, table.names)
        if missing := [name for name, at in zip(names, found, strict=True) if at is None]:
            raise InputError(f"The {table.title} has no column {listed(missing)}. Add it.")
        values = self._floats(table, [at for at in found if at is not None])
        if self.is_sparse != sparse.issparse(values):
            values = sparse.csr_array(values) if self.is_sparse else values.toarray()
        cells = values.data[:, None] if self.is_sparse else values
        if not any(np.isinf(chunk).any() for chunk in chunks(cells)):
            return (values if self.is_sparse else read_only(values)), []
        values = values.copy()
        cells = values.data if self.is_sparse else values
        is_infinite = np.isinf(cells)
        cells[is_infinite] = np.nan
        where = values.indices[is_infinite] if self.is_sparse else np.nonzero(is_infinite)[1]
        return values, [names[position] for position in np.unique(where)]

    def without(self, names: Collection[str]) -> "Schema":
        """Return the schema with some columns left out."""
        return replace(self, columns=tuple(one for one in self.columns if one.name not in names))

    def _floats(self, table: Table, positions: list[int]) -> Values:
        pairs = list(zip(self.columns, positions, strict=True))
        is_ready = np.array([column.levels is None and table.is_number[at] for column, at in pairs])
        if is_ready.all():
            return table.numbers(positions)
        values = np.empty((len(table), len(positions)), order="F")
        if is_ready.any():
            ready = table.numbers(np.array(positions)[is_ready].tolist())
            values[:, is_ready] = ready.toarray() if table.is_sparse else ready
        for place in np.flatnonzero(~is_ready):
            values[:, place] = self._parse(table, *pairs[place])
        return values

    def _parse(self, table: Table, column: Column, position: int) -> Floats:
        if column.name in self.times:
            return seconds(table.at(position))
        words = table.words(position)
        if column.levels is not None:
            return words.spread(_codes(words.levels, column.levels))
        is_word = np.isnan(words.numbers)
        if column.name not in self.worded and 2 * words.counts[is_word].sum() > len(table):
            raise InputError(
                f"Column {column.name!r} should hold numbers, but in the {table.title} it holds "
                f"text such as {min(words.texts.filter(is_word).to_pylist())!r}. Convert it."
            )
        return words.spread(words.numbers)


def _codes(texts: list[str], levels: tuple[str, ...]) -> Floats:
    """Return each text's level: as it is spelt, or else the only one that differs just in case."""
    exact = {level: code for code, level in enumerate(levels)}
    spellings = Counter(map(str.casefold, levels))
    loose = {key: code for level, code in exact.items() if spellings[key := level.casefold()] == 1}
    return np.array([exact.get(text, loose.get(text.casefold(), np.nan)) for text in texts], float)
