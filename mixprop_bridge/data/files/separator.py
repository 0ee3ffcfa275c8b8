"""Ask DuckDB which character parts a text file's cells."""

import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

_MOST_CHARACTERS = 2**19
_OFFLINE: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "threads": 1,
}
# Prefer a separator that fits every line, then all but a title, then most.
_LENIENCIES = ("skip = 0", "null_padding = false", "null_padding = true")

_QUOTED = re.compile(r'(?<![^,;|\s])"(?:[^"]|"")*+"?')
_COMMA_NUMBER = re.compile(r"(?<![^;\t]) ?-?[\d.]+,\d+(?:[eE][-+]?\d+)?(?![^;\t])")
_LONE_NUMBER = re.compile(r"\s*(?:[-+]?\d+(?:,\d+)?(?:[eE][-+]?\d+)?|NA|\?)\s*")


def find_separator(top: str) -> str:
    """Return the separator of a file that starts with the lines in `top`."""
    lines = [line for line in _QUOTED.sub("text", top).splitlines() if line.strip()]
    if len(lines) > 1 and "," not in lines[0] and all(map(_LONE_NUMBER.fullmatch, lines[1:])):
        return "\t"  # One column, in which any comma is a decimal mark.
    while len(lines) > 5 and sum(map(len, lines)) > _MOST_CHARACTERS:
        lines.pop()
    # DuckDB would split 1,5;2,5 at its commas, since that gives more columns.
    lines = [_COMMA_NUMBER.sub("0", line) if {";", "\t"} & set(line) else line for line in lines]
    # It does not try spaces, which R's write.table uses.
    return _sniff(lines) or (" " if all(" " in line.strip() for line in lines) else ",")


def _sniff(lines: list[str]) -> str | None:
    # DuckDB sees only this copy: it would read a user's path as a pattern or a URL.
    with TemporaryDirectory() as folder, duckdb.connect(config=_OFFLINE) as database:
        sample = Path(folder, "sample.csv")
        sample.write_bytes("\n".join([*lines, ""]).encode())
        for leniency in _LENIENCIES:
            with suppress(duckdb.InvalidInputException):
                [(separator, width)] = database.execute(
                    f"SELECT Delimiter, len(Columns) FROM sniff_csv(?, {leniency}, quote = '', "
                    "comment = '', all_varchar = true)",
                    [str(sample)],
                ).fetchall()
                if width > 1:
                    return str(separator)
    return None
