"""The commands that look for what is new."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import mixprop_bridge as mp
from mixprop_bridge.cli import options
from mixprop_bridge.cli.cluster import Cluster
from mixprop_bridge.cli.exchange import Exchange, show


def novelties(
    *,
    mixture: Annotated[Path, options.MIXTURE],
    reference: Annotated[Path, options.REFERENCE],
    fdr: Annotated[float, Option(help="The false discovery rate to keep under.")] = 0.1,
    columns: options.Columns,
    learning: options.Learning,
    reading: options.Reading,
    cluster: Cluster,
    output: options.Output,
) -> None:
    """List the rows of a mixture that are unlike a reference.

    \b
    mixprop novelties --mixture new.csv --reference normal.csv --rows novel.csv
    """
    exchange = Exchange(output, [mixture, reference], reading, learning)
    keywords = columns.keywords() | learning.keywords()
    with cluster.connected():
        rows, known = exchange.open(mixture, cluster), exchange.open(reference, cluster)
        result = mp.find_novelties(mixture=rows, reference=known, fdr=fdr, **keywords)
        exchange.deliver(result, rows)


def monitor(
    *,
    reference: Annotated[Path, options.REFERENCE],
    baseline: Annotated[
        list[Path], options.file_option("An ordinary batch, or a folder of them. Repeat it.")
    ],
    batch: Annotated[
        list[Path], options.file_option("A batch to check, or a folder of them. Repeat it.")
    ],
    false_alarms: Annotated[
        float, Option(help="The share of ordinary batches that may raise an alarm.")
    ] = 0.05,
    fail_on_alarm: Annotated[
        bool, Option("--fail-on-alarm", help="Exit with status 1 if any batch raises an alarm.")
    ] = False,
    confidence: options.Confidence = 0.95,
    columns: options.Columns,
    learning: options.Learning,
    reading: options.Reading,
    cluster: Cluster,
    output: options.Output,
) -> None:
    """Check new batches against a reference and ordinary batches.

    \b
    mixprop monitor --reference normal.csv --baseline march/ --batch today.csv
    """
    from mixprop_bridge.data.output import write_table

    ordinary, new = _batches(baseline), _batches(batch)
    reports = _report_paths(output.report, len(new))
    inputs = [reference, *baseline, *batch]
    exchange = Exchange(replace(output, report=None), inputs, reading, learning, reports)
    with cluster.connected():
        watcher = mp.Monitor(
            reference=exchange.read(reference),
            baseline={str(path): exchange.read(path) for path in ordinary},
            false_alarms=false_alarms,
            confidence=confidence,
            **columns.keywords() | learning.keywords(),
        )
        watcher.notes[:0] = exchange.pop_notes()
        checks, rows = [], []
        for path in new:
            table = exchange.open(path, cluster)
            checks.append(check := watcher.check(table, name=str(path)))
            check.notes[:0] = exchange.pop_notes()
            if output.rows:
                rows.append(exchange.parts(table, check.rows, batch=str(path)))
        document = {
            "alarm": any(check.alarm for check in checks),
            "batches": [check.to_dict() for check in checks],
            "notes": watcher.notes,
        }
        try:
            if output.rows:
                write_table(output.rows, _in_same_columns(rows))
            for check, path in zip(checks, reports, strict=False):
                check.report(path)
        finally:
            show(output.json, document, watcher.summary(), *(check.summary() for check in checks))
    if fail_on_alarm and document["alarm"]:
        raise typer.Exit(1)


def _in_same_columns(batches: Sequence[Iterator[Any]]) -> Iterator[Any]:
    """Yield every part of every batch, with gaps in the columns that only other batches have."""
    import pandas as pd

    firsts = [next(parts) for parts in batches]
    widened = pd.concat(firsts, keys=range(len(firsts)))
    for number, parts in enumerate(batches):
        yield widened[widened.index.get_level_values(0) == number]
        yield from (part.reindex(columns=widened.columns) for part in parts)


def _batches(paths: list[Path]) -> list[Path]:
    """Return each file once, with a folder standing for what it holds."""
    found = []
    for path in paths:
        members = sorted(path.glob("[!._]*")) if path.is_dir() else [path]
        if not members:
            raise mp.InputError(f"The folder {path} is empty. Give a folder of batches.")
        found += members
    return list(dict.fromkeys(found))


def _report_paths(report: Path | None, n_batches: int) -> list[Path]:
    if report is None or n_batches == 1:
        return [report] if report else []
    return [report.parent / f"{report.stem}-{n + 1}{report.suffix}" for n in range(n_batches)]
