"""Read CSV and its kin. Arrow parses the rows, and never skips one that holds a cell."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.files.grid import Cells, Grid, Hints, option
from mixprop_bridge.data.files.layout import TOP_ROWS, find_layout
from mixprop_bridge.data.files.separator import find_separator

_BLOCK_BYTES = 2**24  # Arrow needs each row to fit in one block.


def read_delimited(content: bytes, hints: Hints) -> Grid:
    """Return the cells of a text file. A row that does not fit the table is refused."""
    data = _as_utf8(content, hints.encoding)
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    lines = list(islice(text, TOP_ROWS + (hints.header or 0)))
    separator = hints.separator or find_separator("".join(lines[(hints.header or 1) - 1 :]))
    reader = csv.reader(lines, delimiter=separator)
    top = {reader.line_num: row for row in reader}  # noqa: B035 (it advances with each row)
    layout = find_layout(top, hints.header)
    rows = [row for line, row in top.items() if line > layout.start and "".join(row).strip()]
    widths = Counter(map(len, rows or [layout.names]))
    [(width, _)] = widths.most_common(1)
    columns = _parse(data, len("".join(lines[: layout.start]).encode()), separator, width)
    return Grid(
        names=_names(layout.names, columns),
        texts=columns,
        usual_decimal=None if separator == ";" else ".",
        notes=layout.notes,
    )


def _as_utf8(content: bytes, encoding: str) -> bytes:
    try:
        data = content.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"{encoding!r} is no encoding. Try cp1252 or utf-16.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"line {line} is not {encoding} text. Save the file as UTF-8 CSV, or give its "
            f"encoding, such as cp1252 or utf-16, as {option('encoding')}."
        ) from None
    return data if data.endswith(b"\n") else data + b"\n"


def _parse(data: bytes, offset: int, separator: str, width: int) -> list[Cells]:
    """Return the columns of the rows from `offset` on."""
    misfits = []

    def on_misfit(row: Any) -> str:
        if not row.text.replace(separator, "").strip():
            return "skip"
        misfits.append(row)
        return "error"

    if offset == len(data):
        return [pa.array([], pa.string())] * width
    names = list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)[offset:]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=on_misfit
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        if not misfits:
            raise
        row = misfits[0]
        pattern = b"(?<![^\r\n])" + re.escape(row.text.encode().splitlines()[0]) + b"(?![^\r\n])"
        found = re.compile(pattern).search(data, offset)
        line = len(data[: found.start() + 1 if found else offset].splitlines())
        raise InputError(
            f"line {line} ({row.text[:60]!r}) does not fit: the table has {width} cells in a row "
            f"and it has {row.actual_columns}. Mend or remove it. If {separator!r} does not part "
            f"the cells, give {option('separator')}."
        ) from None
    if data.find(b'"', offset) >= 0:
        _refuse_swallowed_rows(table.columns, separator)
    return list(table.columns)


def _refuse_swallowed_rows(columns: list[Cells], separator: str) -> None:
    """A stray quote turns whole lines into one cell, and may leave the count of cells right."""
    for place, cells in enumerate(columns):
        broken = pc.or_(pc.match_substring(cells, "\n"), pc.match_substring(cells, "\r"))
        for cell in cells.filter(broken).to_pylist():
            lines = [line for line in cell.splitlines() if line] or [""]
            # Such a cell holds the rest of its row, whole rows, and perhaps the start of another.
            first, *others = (line.count(separator) for line in lines)
            whole = len(columns) - 1
            is_rows = set(others[:-1]) <= {whole} and others[-1:] in ([place], [whole])
            if is_rows and first >= whole - place:
                raise InputError(
                    f"the quote before {lines[0][:40]!r} is not closed in its row, so the rows "
                    "after it would be lost. Close or remove it."
                )


def _names(header: list[str], columns: list[Cells]) -> list[str]:
    """Fit the header to the columns."""
    if not header:
        return [f"V{number}" for number, _ in enumerate(columns, 1)]
    missing = len(columns) - len(header)
    if missing <= 0 and not any(header[len(columns) :]):
        return header[: len(columns)]
    if missing > 0 and all(pc.all(pc.equal(cells, "")).as_py() for cells in columns[-missing:]):
        return header + [""] * missing
    if missing == 1 and len(columns[0].unique()) == len(columns[0]):
        return ["", *header]  # R's write.table leaves row names out of the header.
    raise InputError(
        f"the header ({header[0][:40]!r}...) has {len(header)} names, but rows have {len(columns)} "
        f"cells. Mend it, or give {option('header')} or {option('separator')}."
    )
