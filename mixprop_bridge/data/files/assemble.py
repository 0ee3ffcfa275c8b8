"""From a grid of cells to a data frame."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mixprop_bridge.data.arrays import Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.files.grid import Cells, Grid
from mixprop_bridge.data.files.numbers import find_decimal, read_column

_TOTAL = re.compile(r"((grand |sub-?)?totals?|sum|mean|average|median):?", re.I)
_REMARK = re.compile(r".*[^\W\d].*(:| .* ).*", re.S)  # a colon, or three words
_LONGEST_FOOTER = 20


def assemble(grid: Grid, decimal: str | None) -> tuple[pd.DataFrame, list[str]]:
    """Return a grid's table, without blank rows or margins, and notes on what was done."""
    grid = replace(grid, texts=[_trimmed(cells) for cells in grid.texts])
    notes = list(grid.notes)
    mark = decimal or find_decimal(grid)
    if mark == "," and not decimal:
        notes.append("read commas in numbers as decimal marks.")
    is_blank = np.ones(len(grid.texts[0]), dtype=bool)
    is_header = is_blank.copy()
    columns, filled = [], []
    for place, (name, texts) in enumerate(zip(grid.names, grid.texts, strict=True)):
        values = grid.values[place] if grid.values else None
        cells = texts if values is None else pc.coalesce(texts, values)
        if name or cells.null_count < len(cells):
            columns.append((place, name, texts, values))
            filled.append(cells)
            is_blank &= np.asarray(cells.is_null())
            if is_header.any():
                is_header &= np.asarray(pc.equal(cells.fill_null(""), name))
    # A row of numbers may equal a header of numbers by chance.
    is_header &= any(name[:1].isalpha() for name in grid.names) and len(columns) > 1
    is_footer = _footer(filled, ~(is_blank | is_header))
    for skipped, kind in (
        (is_blank, "blank rows"),
        (is_header, "repeats of the header"),
        (is_footer, "totals and remarks below the data"),
    ):
        if skipped.any():
            notes.append(f"skipped {kind} ({skipped.sum():,}).")
    is_row = ~(is_blank | is_header | is_footer)
    if not is_row.any():
        raise InputError("it has no rows under its header. Export the table again.")

    def rows(cells: Cells) -> Cells:
        return cells if cells is None or is_row.all() else cells.filter(is_row)

    table = pd.DataFrame(
        {place: read_column(rows(text), rows(value), mark) for place, _, text, value in columns},
        copy=False,
    )
    table.columns = pd.Index([name or f"V{place + 1}" for place, name, _, _ in columns])
    first = table.iloc[:, 0]
    if not columns[0][1] and len(columns) > 1 and _are_row_names(first):
        table = table.iloc[:, 1:].set_axis(pd.Index(first.array))
        notes.append("took the unnamed first column as row names.")
    return table, notes


def _footer(columns: list[Cells], is_row: Mask) -> Mask:
    """Mark the last rows that start with a word such as "Total", or hold only a remark."""
    is_footer = np.zeros_like(is_row)
    for row in np.flatnonzero(is_row)[::-1][:_LONGEST_FOOTER].tolist():
        (cells, first), *others = ((cells, cells[row]) for cells in columns if cells[row].is_valid)
        text = first.as_py()
        is_remark = not others and len(columns) > 2 and _REMARK.fullmatch(text)
        # A text that other rows have too is a level, such as a rating of "average".
        if not (_TOTAL.fullmatch(text) or is_remark) or pc.sum(pc.equal(cells, first)).as_py() > 1:
            break
        is_footer[row] = True
    return is_footer


def _trimmed(cells: Cells) -> Cells:
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _are_row_names(cells: pd.Series) -> bool:
    return cells.dtype.kind != "f" and cells.is_unique and not cells.hasnans
