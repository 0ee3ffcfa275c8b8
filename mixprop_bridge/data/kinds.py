"""Decide what each column is: numbers, a category, times, or nothing to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from mixprop_bridge.data.cells import PERIODS, QUANTITIES, TIMES, Words
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.identifiers import FEWEST_IDENTIFIERS, NEARLY_ALL, is_index_name
from mixprop_bridge.data.limits import MAX_LEVELS
from mixprop_bridge.data.tables import Table

Places: TypeAlias = Sequence[tuple[Table, int]]
"""The tables that have a column, each with its position there."""

_MOST = 0.8
_MOST_CODES = 25  # with no more numerals than this beside words, as in 1, 2, "3+", all are levels


@dataclass(frozen=True)
class Kind:
    """How one column is read.

    Attributes:
        useless: What the column holds, if that is a reason to drop it.
        repairs: What reading does to its cells. Each completes "In 'name', ...".
        spellings: Its levels as they were given, if some were merged for differing only in case.
    """

    column: Column
    is_time: bool = False
    has_words: bool = False
    useless: str | None = None
    repairs: tuple[str, ...] = ()
    spellings: tuple[str, ...] | None = None


def kind_of(name: str, places: Places, *, keep: bool) -> Kind:
    """Judge a column by its cells in all tables. With `keep`, it is never useless."""
    if not keep and is_index_name(name):
        return Kind(Column(name), useless="a saved index")
    if all(table.is_number[at] for table, at in places):
        return Kind(Column(name))
    dtypes = [table.dtypes[at] for table, at in places]
    if any(dtype.kind == "m" for dtype in dtypes):
        return Kind(Column(name), is_time=True)
    times = Kind(Column(name), is_time=True, useless=None if keep else "dates or times")
    if any(dtype.kind == "M" for dtype in dtypes):
        return times

    parts = [table.words(at) for table, at in places]
    n_cells = sum(int(part.counts.sum()) for part in parts)
    is_declared = any(isinstance(dtype, pd.CategoricalDtype) for dtype in dtypes)
    if not n_cells or (not is_declared and _holds_numbers(parts)):
        return _numbers(name, parts)
    dated = TIMES if keep else f"{TIMES}|{PERIODS}"
    if sum(part.count(dated) for part in parts) >= _MOST * n_cells:
        return times
    spelt = [set(part.levels) for part in parts]
    levels = set[str]().union(*spelt)
    if not keep and len(levels) > _MOST_CODES:
        _refuse_quantities(name, parts, n_cells)
    if not keep and len(levels) >= max(NEARLY_ALL * n_cells, FEWEST_IDENTIFIERS):
        return Kind(Column(name), useless="text that is unique to each row")
    return _category(name, parts, spelt)


def _refuse_quantities(name: str, parts: Sequence[Words], n_cells: int) -> None:
    """As levels, or dropped for being unique, such a measurement would be lost."""
    n_quantities = sum(part.count(QUANTITIES) for part in parts)
    n_numbers = sum(int(part.counts[~np.isnan(part.numbers)].sum()) for part in parts)
    if n_quantities and n_quantities + n_numbers >= _MOST * n_cells:
        raise InputError(
            f"Column {name!r} holds numbers with commas or units, such as "
            f"{min(_words_among_numbers(parts))!r}. Convert it to plain numbers, or pass "
            f"keep={[name]} to read it as a category."
        )


def _holds_numbers(parts: Sequence[Words]) -> bool:
    words = _words_among_numbers(parts)
    if not words:
        return True
    numbers = np.concatenate([part.numbers for part in parts])
    n_numbers = len(pd.unique(numbers[~np.isnan(numbers)]))
    return n_numbers > max(_MOST_CODES, 10 * len(words))


def _words_among_numbers(parts: Sequence[Words]) -> set[str]:
    return {
        word for part in parts for word in part.texts.filter(np.isnan(part.numbers)).to_pylist()
    }


def _numbers(name: str, parts: Sequence[Words]) -> Kind:
    words = _words_among_numbers(parts)
    has_cells = any(len(part.texts) for part in parts)
    repairs = ("text was read as numbers", *_gap_repair(parts, words)) if has_cells else ()
    return Kind(Column(name), has_words=bool(words), repairs=repairs)


def _category(name: str, parts: Sequence[Words], spelt: Sequence[set[str]]) -> Kind:
    levels = tuple(sorted(set[str]().union(*spelt)))
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"Column {name!r} has {len(levels):,} levels and the limit is {MAX_LEVELS:,}. Merge "
            f"the rare ones, or pass ignore={[name]}, or groups={name!r} if it names subjects."
        )
    repairs = _gap_repair(parts, set())
    if any(part.is_padded for part in parts):
        repairs += ("stray spaces were trimmed",)
    if len({text for part in parts for text in pd.unique(part.texts.to_numpy(False))}) > len(
        levels
    ):
        repairs += ("different spellings of a number were merged",)
    folded = tuple(sorted(set(map(str.casefold, levels))))
    case_matters = any(len(set(map(str.casefold, own))) < len(own) for own in spelt)
    if len(folded) == len(levels) or case_matters:
        return Kind(Column(name, levels), repairs=repairs)
    repairs += ("levels that differ only in letter case were merged",)
    return Kind(Column(name, folded), repairs=repairs, spellings=levels)


def _gap_repair(parts: Sequence[Words], words: set[str]) -> tuple[str, ...]:
    marks = sorted(words.union(*(part.marks for part in parts)))
    return (f"cells that hold {listed(marks)} were read as gaps",) if marks else ()
