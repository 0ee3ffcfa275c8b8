"""One command's traffic with the user: tables in, and the answer out."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from mixprop_bridge.cli.advice import as_options
from mixprop_bridge.cli.cluster import Cluster
from mixprop_bridge.cli.options import Learning, Output, Reading
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import is_lazy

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
        more_reports: Iterable[Path] = (),
    ) -> None:
        from mixprop_bridge.data.output import (
            check_outputs,
            check_report_format,
            check_table_format,
        )

        self._output, self._reading = output, reading or Reading()
        self._notes: list[str] = []
        self._datasets: dict[str, Any] = {}
        paths = [path for path in inputs if path]
        if paths.count(Path("-")) > 1:
            raise InputError("Only one table can come from standard input. Give a file too.")
        scripts = map(Path, learning.family or () if learning else ())
        paths += [script for script in scripts if script.is_file()]
        # The shell may have connected an input file to standard input.
        sources = [Path("/dev/stdin") if path == Path("-") else path.expanduser() for path in paths]
        reports = [path for path in (output.report, *more_reports) if path]
        check_outputs(filter(None, (output.rows, *reports)), sources)
        for report in reports:
            check_report_format(report)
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

    def open(self, path: Path, cluster: Cluster) -> Any:
        """Return a Dask data frame for Parquet that `cluster` takes on, and read any other file."""
        if (dataset := cluster.open(path)) is None:
            if cluster.scheduler:
                self._notes.append(f"{path} is not Parquet, so it was read here, not by workers.")
            return self.read(path)
        from mixprop_bridge.data.cluster.parquet import read_lazily

        table = read_lazily(dataset)
        self._datasets[table._name] = dataset
        return table

    def parts(self, table: Any, figures: Any, **constants: str) -> Iterator[pd.DataFrame]:
        """Yield `beside` for a table from `read` or `open`, a partition at a time."""
        if not is_lazy(table):
            yield beside(table, figures, **constants)
            return
        from mixprop_bridge.data.cluster.parquet import each_partition, read_lazily

        named = read_lazily(self._datasets[table._name], with_names=True)
        for cells, own_figures in each_partition(named, figures):
            yield beside(cells, own_figures, **constants)

    def pop_notes(self) -> list[str]:
        """Return the notes on the files read since the last call."""
        notes, self._notes = self._notes, []
        return notes

    def deliver(
        self,
        result: Result,
        table: Any,
        *,
        before: str = "",
        after: str = "",
        **extra: Any,
    ) -> None:
        """Hand over one result. `table` holds the rows that it describes."""
        from mixprop_bridge.data.output import write_table

        result.notes[:0] = self.pop_notes()
        try:
            if self._output.rows:
                write_table(self._output.rows, self.parts(table, result.rows))
            if self._output.report:
                result.report(self._output.report)
        finally:  # A full disk must not cost the answer, nor a closed pipe the files.
            show(self._output.json, result.to_dict() | extra, before, result.summary(), after)


def beside(table: pd.DataFrame, figures: pd.DataFrame, **constants: str) -> pd.DataFrame:
    """Return each row's name, its cells and its figures. A row with no figures gets gaps."""
    import pandas as pd

    figures = figures.assign(**constants)
    names = table.index.to_frame()
    names.columns = pd.Index([name or "row" for name in table.index.names])
    joined = pd.concat([names, table, figures.reindex(table.index)], axis=1)
    taken: list[str] = []
    for name in map(str, joined.columns[::-1]):  # The figures keep their names in a clash.
        while name in taken:
            name += "_input"
        taken.append(name)
    return joined.set_axis(taken[::-1], axis=1)


def show(as_json: bool, document: Any, *paragraphs: str) -> None:
    """Print either one JSON document or the paragraphs that say the same."""
    prose = "\n\n".join(filter(None, paragraphs))
    typer.echo(json.dumps(document, indent=2) if as_json else as_options(prose))
