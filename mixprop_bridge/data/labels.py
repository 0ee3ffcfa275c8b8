"""One table and a label for each of its rows."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Ints, Mask
from mixprop_bridge.data.cells import Words
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import find, listed
from mixprop_bridge.data.tables import Table, as_table


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table with its rows' classes, matched by position.

    Attributes:
        codes: Each row's position in `classes`, or −1 if it has no label.
        classes: The distinct labels as the user gave them, sorted.
    """

    table: Table
    codes: Ints
    classes: tuple[Hashable, ...]
    notes: tuple[str, ...] = ()

    def rows_of(self, value: Hashable) -> Mask:
        """Return which rows have a label. 1, True and "1" are the same, and so are "a" and "A "."""
        if not (rows := self.has_label(value)).any():
            raise InputError(
                f"No row has the label {value!r}. Set reference_value to one of the labels: "
                f"{listed(self.classes)}."
            )
        return rows

    def has_label(self, value: Hashable) -> Mask:
        """As `rows_of`, but no row need have the label."""
        *known, wanted = (_meaning(label) for label in (*self.classes, value))
        return np.isin(self.codes, [code for code, label in enumerate(known) if label == wanted])

    def twins(self) -> list[Hashable]:
        """Return the classes that mean the same as another, as "a" and "A" or 1 and "1.0" do."""
        meanings = Counter(map(_meaning, self.classes))
        return [label for label in self.classes if meanings[_meaning(label)] > 1]

    def refuse_gaps(self) -> None:
        """Refuse rows that have no label."""
        if n_gaps := np.count_nonzero(self.codes < 0):
            raise InputError(f"{n_gaps:,} rows have no label. Label them, or leave them out.")


def read_labels(X: Any, y: Any) -> Labelled:
    """Pair a table with its labels: one for each row, or the name of the column that has them."""
    table = as_table(X, "table")
    if isinstance(y, str):
        position = find(y, table.names, "the table")
        labels = table.at(position)
        table = table.select([at for at in range(len(table.names)) if at != position])
    else:
        labels = one_for_each_row(y, len(table), "labels")
    notes = []
    if isinstance(y, pd.Series) and isinstance(X, pd.DataFrame) and _is_reordered(y.index, X.index):
        if not any(index.equals(pd.RangeIndex(len(y))) for index in (y.index, X.index)):
            raise InputError(
                "The labels have the table's index in another order. Pass y.loc[X.index] to match "
                "them by index, or y.to_numpy() to match them by position."
            )
        notes.append("Labels were matched to rows by position, though their indexes differ.")
    words = Words.of(labels, "The labels' column")
    # Texts that differ only by stray spaces are one class, named by the first in sorted order.
    texts, firsts = np.unique(words.codes, return_index=True)
    spelt = dict(zip(texts.tolist(), labels.iloc[firsts].tolist(), strict=True))
    trimmed = words.texts.to_pylist()
    named: dict[str, Hashable] = {}
    for text in sorted(range(len(trimmed)), key=lambda text: _rank(spelt[text])):
        label = spelt[text]
        named.setdefault(trimmed[text], label.strip() if isinstance(label, str) else label)
    code_of = {text: code for code, text in enumerate(named)}
    codes = np.array([*(code_of[text] for text in trimmed), -1])[words.codes]
    return Labelled(table, codes, tuple(named.values()), tuple(notes))


def one_for_each_row(cells: Any, n_rows: int, what: str) -> pd.Series:
    """Return a list, an array or a series as one column, of `n_rows` cells."""
    table = as_table(cells, f"list of {what}")
    if (len(table), len(table.names)) != (n_rows, 1):
        raise InputError(
            f"There are {n_rows:,} rows, but the {what} have the shape "
            f"{(len(table), len(table.names))}. Give one for each row."
        )
    return table.at(0)


def split_labelled(X: Any, y: Any) -> dict[Hashable, Any]:
    """Split one table by its labels, in the labels' sorted order. Each part keeps its index."""
    labelled = read_labels(X, y)
    labelled.refuse_gaps()
    parts = (labelled.table.take(labelled.codes == code) for code in range(len(labelled.classes)))
    return {
        label: part if part.is_sparse else part.cells
        for label, part in zip(labelled.classes, parts, strict=True)
    }


def _is_reordered(first: pd.Index, second: pd.Index) -> bool:
    return not first.equals(second) and first.is_unique and set(first) == set(second)


def _rank(label: Any) -> tuple[bool, Any]:
    label = label.item() if isinstance(label, np.number) else label
    is_number = isinstance(label, int | float)
    return not is_number, label if is_number else str(label).strip()


def _meaning(label: Hashable) -> Hashable:
    text = normalize("NFC", str(label)).strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text
