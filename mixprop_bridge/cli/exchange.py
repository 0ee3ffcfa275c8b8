"""One command's traffic with the user: tables in, and the answer out."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from mixprop_bridge.cli.options import Learning, Output, Reading
from mixprop_bridge.data.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from mixprop_bridge.tasks.result import Result


class Exchange:
    """Checks the outputs against the inputs before any work, then reads and delivers."""

    def __init__(
        self,
        output: Output,
        inputs: Iterable[Path | None] = (),
        reading: Reading | None = None,
        learning: Learning | None = None,
    ) -> None:
        from mixprop_bridge.data.output import check_outputs, check_table_format

        self._output, self._reading = output, reading or Reading()
        self._notes: list[str] = []
        paths = [path for path in inputs if path]
        if paths.count(Path("-")) > 1:
            raise InputError("Only one table can come from standard input. Give a file too.")
        scripts = map(Path, learning.family or () if learning else ())
        paths += [script for script in scripts if script.is_file()]
        # The shell may have connected an input file to standard input.
        sources = [Path("/dev/stdin") if path == Path("-") else path.expanduser() for path in paths]
        check_outputs(filter(None, (output.rows, output.report)), sources)
        if output.rows:
            check_table_format(output.rows)

    def read(self, path: Path) -> pd.DataFrame:
        """Return a file's table, with rows numbered from 1 unless the file names them uniquely."""
        import pandas as pd

        from mixprop_bridge.data.files import read_file

        table, notes = read_file(path, **asdict(self._reading))
        self._notes += notes
        numbers = pd.RangeIndex(1, len(table) + 1)
        if isinstance(table.index, pd.RangeIndex) or not table.index.is_unique:
            return table.set_axis(numbers)
        return table

    def deliver(
        self,
        result: Result,
        table: pd.DataFrame,
        *,
        before: str = "",
        after: str = "",
        **extra: Any,
    ) -> None:
        """Print a result, then write the files asked for. `table` holds the rows it describes."""
        from mixprop_bridge.data.output import write_table

        result.notes[:0] = self._notes
        if self._output.json:
            print_json(result.to_dict() | extra)
        else:
            typer.echo("\n\n".join(filter(None, (before, result.summary(), after))))
        if self._output.rows:
            write_table(self._output.rows, beside(table, result.rows))
        if self._output.report:
            result.report(self._output.report)


def beside(table: pd.DataFrame, figures: pd.DataFrame) -> pd.DataFrame:
    """Return each row's name, its cells and its figures. A row with no figures gets gaps."""
    import pandas as pd

    figures = figures.convert_dtypes(convert_floating=False, convert_integer=False)
    names = table.index.to_frame()
    names.columns = pd.Index([name or "row" for name in table.index.names])
    joined = pd.concat([names, table, figures.reindex(table.index)], axis=1)
    taken: list[str] = []
    for name in map(str, joined.columns[::-1]):  # The figures keep their names in a clash.
        while name in taken:
            name += "_input"
        taken.append(name)
    return joined.set_axis(taken[::-1], axis=1)


def print_json(value: Any) -> None:
    """Print one JSON document."""
    typer.echo(json.dumps(value, indent=2))


def take_column(table: pd.DataFrame, name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Return a table without the named column, and that column."""
    found = [column for column in table if str(column).strip().lower() == name.strip().lower()]
    if len(found) != 1:
        known = ", ".join(map(str, table.columns))
        raise InputError(f"There is no one column named {name!r}. Choose from: {known}.")
    return table.drop(columns=found), table[found[0]]
