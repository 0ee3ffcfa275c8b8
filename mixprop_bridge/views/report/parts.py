"""What a report is made of. All text here is plain: the templates escape it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes

_MOST_LINES = 15


class Headline(NamedTuple):
    """A figure in large type, and what it is."""

    value: str
    meaning: str


class Picture(NamedTuple):
    """A plot that is drawn only if it is shown, and how to read it."""

    draw: Callable[[Axes], object]
    caption: str


@dataclass(frozen=True)
class Table:
    """The first lines of a data frame, as text. Each line starts with its name."""

    title: str
    caption: str
    header: list[str]
    lines: list[list[str]]
    n_more: int

    @classmethod
    def of(
        cls,
        title: str,
        caption: str,
        frame: pd.DataFrame,
        columns: Mapping[str, tuple[str, Callable[[Any], str]]],
    ) -> "Table":
        """Show only `columns`, each with its heading and the format of its cells."""
        shown = frame[:_MOST_LINES]
        cells = [
            ["–" if pd.isna(cell) else write(cell) for cell in shown[name]]
            for name, (_, write) in columns.items()
        ]
        header = [str(frame.index.name or "").capitalize(), *(head for head, _ in columns.values())]
        lines = [list(line) for line in zip(map(str, shown.index), *cells, strict=True)]
        return cls(title, caption, header, lines, len(frame) - len(shown))


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What one kind of result shows beside its summary.

    Attributes:
        tables: Called only for the full page, since it may read every column.
        options: The keywords that would repeat the run.
    """

    question: str
    headlines: Sequence[Headline]
    pictures: Sequence[Picture]
    options: Mapping[str, object]
    tables: Callable[[], Sequence[Table]] = list


def count(number: float) -> str:
    """Format a number of rows."""
    return f"{number:,.0f}"
