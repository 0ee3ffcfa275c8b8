"""Read a sheet of an Excel or OpenDocument workbook."""

import io
from typing import Any

import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.files.grid import Grid, Hints, option
from mixprop_bridge.data.files.layout import TOP_ROWS, find_layout

_SAMPLE_ROWS = 20  # A shorter sheet holds notes.


def read_workbook(content: bytes, hints: Hints) -> Grid:
    """Return the cells of the sheet asked for, or of the only one that holds a table."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheet = _choose_sheet(book, hints.sheet)
    rows = sheet.to_python(skip_empty_area=False)
    top = enumerate(rows[: TOP_ROWS + (hints.header or 0)], 1)
    layout = find_layout({line: list(map(_spelt, row)) for line, row in top}, hints.header)
    columns = [[row[place] for row in rows[layout.start :]] for place in range(len(rows[0]))]
    notes = list(layout.notes)
    if hints.sheet is None and len(book.sheet_names) > 1:
        notes.insert(0, f"read the sheet {sheet.name!r}.")
    return Grid(
        names=layout.names or [f"V{number}" for number, _ in enumerate(columns, 1)],
        texts=[
            pa.array([cell if isinstance(cell, str) else "" for cell in cells], pa.string())
            for cells in columns
        ],
        values=[
            pa.array([None if isinstance(c, str) else _spelt(c) for c in cells], pa.string())
            for cells in columns
        ],
        notes=tuple(notes),
    )


def _choose_sheet(book: CalamineWorkbook, name: str | None) -> CalamineSheet:
    if name is not None:
        if name not in book.sheet_names:
            raise InputError(f"no sheet is named {name!r}. Choose from {book.sheet_names}.")
        return book.get_sheet_by_name(name, load_merged_cells=False)
    sheets = [
        book.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    tables = [sheet for sheet in sheets if sheet.height >= _SAMPLE_ROWS]
    if len(tables) > 1 or not sheets:
        names = [sheet.name for sheet in tables] or book.sheet_names
        raise InputError(f"each of the sheets {names} could be meant. Give {option('sheet')}.")
    return max(sheets, key=lambda sheet: sheet.height)


def _spelt(cell: Any) -> str:
    """Spell a cell as a text file would: workbooks hold whole numbers as floats."""
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
