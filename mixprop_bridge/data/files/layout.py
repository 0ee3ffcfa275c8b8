"""Find where a table starts, under any title."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from textwrap import shorten

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.files.grid import option
from mixprop_bridge.data.files.numbers import GAPS

TOP_ROWS = 200
"""How many rows settle the layout."""

_NUMBER = re.compile(r"[-+−(<>]?\s?[.,]?\d[\d.,\s]*(?:[eE][-+]?\d+)?[-)%]?")
_SPECTRUM = 10  # So many rising numbers in a row are names, such as wavelengths.

Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    """A table's column names, the line after which its rows start, and what was skipped."""

    names: list[str]
    start: int
    notes: tuple[str, ...]


def find_layout(top: Mapping[int, Row], header: int | None) -> Layout:
    """Lay out a table from its first rows, by line number. `header` overrules the search."""
    rows = {line: [cell.strip() for cell in row] for line, row in top.items()}
    rows = {line: row for line, row in rows.items() if any(row)}
    if not rows:
        raise InputError("it is empty. Export the table again.")
    if header is not None:
        if header and header not in rows:
            raise InputError(f"line {header} holds no column names. Correct {option('header')}.")
        return Layout(rows.get(header, []), header, ())
    body = _Body(list(rows.values())[len(rows) // 2 :])
    header, start = _find_header(rows, body)
    skipped = [line for line in rows if line <= start and line != header]
    notes = []
    if skipped:
        first = shorten(" ".join(rows[skipped[0]]), 40, placeholder="...")
        more = f" and {len(skipped) - 1} more" if skipped[1:] else ""
        notes.append(f"skipped line {skipped[0]} ({first!r}){more} above the data.")
    if not header:
        notes.append(
            "the first row looks like data, so the columns are named V1, V2 and so on. If it "
            f"holds names, give its line as {option('header')}."
        )
    elif body.numbers_in(rows[header]):
        notes.append(f"the numbers in line {header} were taken as column names.")
    return Layout(rows.get(header, []), start, tuple(notes))


class _Body:
    """What the columns are like well below the header."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.used: list[int] = []
        self._numeric: set[int] = set()
        self._levels: set[tuple[int, str]] = set()
        for place, column in enumerate(zip_longest(*rows, fillvalue="")):
            if any(column):
                self.used.append(place)
            known = [cell for cell in column if cell not in GAPS]
            if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in known) > len(known):
                self._numeric.add(place)
            else:
                self._levels |= {(place, cell) for cell, n in Counter(known).items() if n > 1}

    def filled(self, row: Row) -> list[int]:
        return [place for place in self.used if place < len(row) and row[place]]

    def numbers_in(self, row: Row) -> list[str]:
        return [cell for cell in self._over_numbers(row) if _NUMBER.fullmatch(cell)]

    def resembles(self, row: Row) -> bool:
        """Say whether more of a row's cells speak for data than for names."""
        numbers = self.numbers_in(row)
        words = sum(cell not in GAPS for cell in self._over_numbers(row)) - len(numbers)
        levels = sum(cell in self._levels for cell in enumerate(row))
        if self._numeric and not _is_series(numbers):
            return len(numbers) + levels > words
        return 2 * levels > len({place for place, _ in self._levels}) and not words

    def is_units(self, row: Row) -> bool:
        words = [cell for cell in self._over_numbers(row) if cell not in GAPS]
        is_known = any(cell in self._levels for cell in enumerate(row))
        return len(words) > 1 and not is_known and not self.numbers_in(row)

    def _over_numbers(self, row: Row) -> list[str]:
        return [cell for place, cell in enumerate(row) if place in self._numeric]


def _find_header(rows: dict[int, list[str]], body: _Body) -> tuple[int, int]:
    """Return the header's line, or 0, and the last line before the data."""
    lines = list(rows)
    # A title fills few columns. A header fills them all, but for one of row names.
    wide = [line for line in lines if 2 * len(body.filled(rows[line])) > len(body.used)] or lines
    named, upper_half = set(body.used[1:]), lines[: len(lines) // 2 + 1]
    full = [line for line in wide if line in upper_half and named <= set(body.filled(rows[line]))]
    first = (full or wide)[0]
    header = first
    if body.resembles(rows[first]):
        above = [line for line in lines if line < first]
        names = [line for line in above if not body.resembles(rows[line])]
        header = max(reversed(names), key=lambda line: len(body.filled(rows[line])), default=0)
    below = next((line for line in lines if line > header), None)
    return header, below if header and below and body.is_units(rows[below]) else header


def _is_series(cells: list[str]) -> bool:
    """Say whether numbers run as names do: 0 1 2, or years, or wavelengths."""
    try:
        steps = [second - first for first, second in pairwise(map(float, cells))]
    except ValueError:
        return False
    if not steps:
        return cells == ["0"]
    is_even = len(set(steps)) == 1 and (len(steps) > 1 or steps == [1])
    return min(steps) > 0 and (is_even or len(cells) >= _SPECTRUM)
