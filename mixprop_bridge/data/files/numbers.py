"""Read a file's numbers, whichever decimal and thousands marks it uses."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixprop_bridge.data.arrays import Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.files.grid import Cells, Grid, option

GAPS = ("", "NA", "?")

_GAPS = pa.array(GAPS)
_SAMPLE = 1000
_ENOUGH_VOTES = 20
_GROUPING = {".": "[, \u00a0\u202f']", ",": "[. \u00a0\u202f']"}
_SPELLING = {
    mark: rf"^[-+−(]?(?:(?:\d+|[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][-+]?\d+)?[-)%]?$"
    for mark, grouping in _GROUPING.items()
}


def find_decimal(grid: Grid) -> str:
    """Return the decimal mark that most columns show. Refuse if 1,234 could be read two ways."""
    votes = dict.fromkeys(_SPELLING, 0)
    doubts: dict[str, tuple[str, str]] = {}
    for name, cells in zip(grid.names, grid.texts, strict=True):
        if max(votes.values()) >= _ENOUGH_VOTES:
            break
        sample = _sample(cells)
        fits = {mark: _fits(sample, mark) for mark in _SPELLING}
        if 2 * (fits["."] | fits[","]).sum() <= len(sample):
            continue
        lead = fits["."].sum() - fits[","].sum()
        if lead:
            votes["." if lead > 0 else ","] += 1
        for mark in _SPELLING:
            marked = pc.match_substring(sample, mark).to_numpy(zero_copy_only=False)
            for place in np.flatnonzero(marked & fits[mark])[:1]:
                doubts.setdefault(mark, (name, sample[place].as_py()))
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    for mark, (name, cell) in doubts.items():
        if mark != grid.usual_decimal:
            raise InputError(
                f"{cell!r} in column {name!r} could have a decimal mark or a thousands mark. Give "
                f"the decimal mark as {option('decimal')}."
            )
    return "."


def read_column(texts: Cells, values: Cells | None, decimal: str) -> pd.Series:
    """Return a column as numbers if all of it is, and otherwise as text."""
    if values is None and decimal == "." and (numbers := _as_numbers(texts)) is not None:
        return numbers
    texts = _respelt(texts, decimal)
    cells = texts if values is None else pc.coalesce(texts, values)
    numbers = _as_numbers(pc.if_else(pc.is_in(cells, _GAPS), None, cells))
    if numbers is not None:
        return numbers
    return pd.Series(cells.to_pandas(types_mapper=lambda _: pd.StringDtype("pyarrow")))


def _as_numbers(cells: Cells) -> pd.Series | None:
    first = cells[:_SAMPLE]
    # Codes such as 007 and 0x1F would not come back from numbers as they were written.
    if pc.any(pc.match_substring_regex(first, r"^0[\dxX]|^\d{19,}$")).as_py():
        return None
    nullable = {pa.int64(): pd.Int64Dtype()} if cells.null_count else {}
    for kind in (pa.int64(), pa.float64()):
        with suppress(pa.ArrowInvalid):
            first.cast(kind)  # A cast that fails is slow, so fail on a few cells.
            return pd.Series(cells.cast(kind).to_pandas(types_mapper=nullable.get))
    return None


def _respelt(texts: Cells, decimal: str) -> Cells:
    """Spell a numeric column's numbers with a decimal point and no thousands marks."""
    sample = _sample(texts)
    marks = _GROUPING["."] if decimal == "." else f",|{_GROUPING[',']}"
    fitting = {mark: _fits(sample, mark).sum() for mark in _SPELLING}
    if 2 * fitting[decimal] <= len(sample) or fitting[decimal] < max(fitting.values()):
        return texts
    if not pc.any(pc.match_substring_regex(texts, marks)).as_py():
        return texts
    plain = pc.replace_substring_regex(texts, _GROUPING[decimal], "")
    is_number = pc.match_substring_regex(texts, _SPELLING[decimal])
    return pc.if_else(is_number, pc.replace_substring(plain, decimal, "."), texts)


def _sample(cells: Cells) -> Cells:
    """Return known cells from all along a column."""
    known = cells.drop_null()
    sample = known.take(np.arange(0, len(known), max(1, len(known) // _SAMPLE)))
    return sample.filter(pc.invert(pc.is_in(sample, _GAPS)))


def _fits(sample: Cells, decimal: str) -> Mask:
    return np.asarray(pc.match_substring_regex(sample, _SPELLING[decimal]), dtype=bool)
