"""What the readers of text files and workbooks have in common."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from mixprop_bridge.data.errors import InputError

Cells: TypeAlias = Any
"""One column, as an Arrow array of strings in which an empty cell is null."""


@dataclass(frozen=True, kw_only=True)
class Hints:
    """What a file cannot always say about itself. None means that it is detected.

    Attributes:
        encoding: Of a text file.
        separator: The character between a text file's cells.
        decimal: The decimal mark, "." or ",".
        header: The line of column names, counted from 1, or 0 if there is none.
        sheet: The name of a workbook's sheet.
    """

    encoding: str = "utf-8"
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0'):
            raise InputError(f"separator is {mark!r}. Give one character, such as ';'.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal is {self.decimal!r}. Give '.' or ','.")
        if self.header is not None and self.header < 0:
            raise InputError(f"header is {self.header}. Give a line from 1, or 0 for none.")


def option(name: str) -> str:
    """Name a hint for users of both the command line and Python."""
    return f"--{name} (`{name}=` in read_table)"


@dataclass(frozen=True, kw_only=True)
class Grid:
    """The cells under a file's header.

    Attributes:
        names: One for each column, perhaps empty.
        texts: The cells that the file holds as text.
        values: The cells that it holds as numbers or dates, spelt as Python spells them.
        usual_decimal: The mark to assume where no number settles it, if one is safe.
    """

    names: list[str]
    texts: list[Cells]
    values: list[Cells] | None = None
    usual_decimal: str | None = "."
    notes: tuple[str, ...] = ()
