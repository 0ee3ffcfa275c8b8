"""Read the cells of one column: as words, as numbers or as times."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.errors import InputError

_GAPS = pa.array(["", "?", ".", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null"])
_TRUTHS = {"false": 0.0, "true": 1.0}
_NUMERAL = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_YEAR = r"(19|20)\d\d"
_CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)? ?(z|utc|[a-z]{2,3}t|[+-]\d\d:?\d\d)?"
_DAY = (
    rf"{_YEAR}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}|\d\d?/\d\d?/\d\d"
    rf"|[0-3]\d\.[01]\d\.\d\d|\d\d?[- ]?{_MONTH}[- ,]*\d\d(\d\d)?|{_MONTH} \d\d?,? {_YEAR}"
)
_WHOLE_MONTH = rf"{_YEAR}[-/][01]\d|({_MONTH}|[01]?\d)[-/ ]{_YEAR}"
TIMES = rf"^(({_WEEKDAY})?({_DAY})([t ,:]+{_CLOCK})?|{_CLOCK}|{_WHOLE_MONTH})$"
PERIODS = rf"^({_YEAR}[- ]?(q[1-4]|w\d\d)|q[1-4][-/ ]{_YEAR})$"  # if kept, these are levels
QUANTITIES = r"^[$€£¥]?[+-]?(\d+([,.']\d+)*,\d+(\.\d+)?|\d+(\.\d+ ?| )[a-zµ°][a-z/]{0,5})$"
_DRESSED = re.compile(r"([-(]?) ?[$€£¥]? ?(-?)(\d+\.?\d*|\.\d+)(e[+-]?\d+)? ?[%$€£¥]?([-)]?)")
_PLAIN_SIGNS = str.maketrans("−–－．％", "---.%")
_LARGEST_EXACT = 2**53


@dataclass(frozen=True, eq=False)
class Words:
    """A column as its distinct cells, so that each is parsed once however often it occurs.

    Attributes:
        codes: Each row's position in `texts`, or −1 for a gap.
        texts: An Arrow array of the cells as text, with single spaces and none at either end.
        marks: The texts, such as "?", that were read as gaps.
        is_padded: Whether any cell had spaces to trim.
    """

    codes: Ints
    texts: Any
    marks: frozenset[str]
    is_padded: bool

    @classmethod
    def of(cls, cells: pd.Series, where: str) -> "Words":
        try:
            codes, distinct = cells.array.factorize()
            raw = _as_text(distinct)
        except (TypeError, ValueError, NotImplementedError) as error:
            raise InputError(
                f"{where} holds cells that are neither real numbers nor text ({error}). "
                "Spread them over several columns, or leave the column out with ignore=."
            ) from error
        texts = pc.utf8_trim_whitespace(raw)
        texts = pc.replace_substring_regex(texts, r"[\s\pZ]+", " ")
        is_padded = not texts.equals(raw)
        if pc.all(pc.string_is_ascii(texts)).as_py() is False:
            # An accented letter has two encodings, which look the same.
            texts = pa.array([normalize("NFC", text) for text in texts.to_pylist()])
        is_gap = _mask(pc.is_in(pc.utf8_lower(texts), _GAPS))
        marks = frozenset[str]()
        if is_gap.any():
            marks = frozenset(texts.filter(is_gap).to_pylist())
            codes = np.append(np.where(is_gap, -1, np.cumsum(~is_gap) - 1), -1)[codes]
            texts = texts.filter(~is_gap)
        return cls(codes, texts, marks, is_padded)

    @cached_property
    def counts(self) -> Ints:
        """The number of rows that hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    @cached_property
    def numerals(self) -> Floats:
        """The number that each text spells, or NaN."""
        is_numeral = _mask(pc.match_substring_regex(self.texts, _NUMERAL, ignore_case=True))
        numbers = np.full(len(self.texts), np.nan)
        if is_numeral.any():
            numbers[is_numeral] = pc.utf8_ltrim(self.texts.filter(is_numeral), "+").cast("float64")
        return numbers

    @cached_property
    def numbers(self) -> Floats:
        """The same, and also true, false, and numbers that are dressed as in "$12" or "(1.5)"."""
        numbers = self.numerals.copy()
        words = np.flatnonzero(np.isnan(numbers))
        numbers[words] = list(map(_undressed, self.texts.take(words).to_pylist()))
        return numbers

    @cached_property
    def levels(self) -> list[str]:
        """Each text as a category's level. 1, "1" and "1.0" are one level."""
        levels: list[str] = self.texts.to_pylist()
        for position in np.flatnonzero(np.abs(self.numerals) < _LARGEST_EXACT):
            levels[position] = repr(float(self.numerals[position]) + 0.0).removesuffix(".0")
        return levels

    def count(self, pattern: str) -> int:
        """Return the number of rows that match a pattern such as `TIMES`."""
        # Compiling the pattern costs more than all else for a column of plain words.
        if not pc.any(pc.match_substring_regex(self.texts, r"\d")).as_py():
            return 0
        matches = _mask(pc.match_substring_regex(self.texts, pattern, ignore_case=True))
        return int(self.counts[matches].sum())

    def spread(self, per_text: Floats) -> Floats:
        """Return for each row the value of its text, and NaN for a gap."""
        return np.append(per_text, np.nan)[self.codes]


def seconds(cells: pd.Series) -> Floats:
    """Return durations in seconds, and dates and times in seconds since 1970."""
    if cells.dtype.kind != "m":
        if cells.dtype.kind != "M":
            # A time of day would otherwise be read as today's.
            cells = cells.astype("string").str.replace(
                r"^\s*(\d\d?:)", r"1970-01-01 \1", regex=True
            )
        times = pd.to_datetime(cells, errors="coerce", format="mixed", utc=True)
        cells = times - pd.Timestamp("1970-01-01", tz="UTC")
    return np.asarray(cells.dt.total_seconds().to_numpy(float, na_value=np.nan))


def _undressed(text: str) -> float:
    match = _DRESSED.fullmatch(text.lower().translate(_PLAIN_SIGNS))
    if match is None:
        return _TRUTHS.get(text.lower(), np.nan)
    before, minus, digits, exponent, after = match.groups("")
    sign = {"": 1, "-": -1, "()": -1}.get(before + minus + after, np.nan)
    return sign * float(digits + exponent)


def _as_text(distinct: Any) -> Any:
    if isinstance(distinct.dtype, pd.StringDtype):
        return pa.array(distinct.tolist(), pa.string())
    return pa.array([_spell(cell) for cell in distinct.to_numpy()], pa.string())


def _spell(cell: object) -> str:
    if isinstance(cell, complex | np.complexfloating):
        raise TypeError("they are complex")
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _mask(flags: Any) -> Mask:
    return np.asarray(flags, dtype=bool)
