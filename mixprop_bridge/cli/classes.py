"""The commands for tables with several classes."""

from pathlib import Path
from typing import Annotated

from typer import Option

import mixprop_bridge as mp
from mixprop_bridge.cli import options
from mixprop_bridge.cli.exchange import Exchange


def audit(
    table: Annotated[Path, options.LABELLED],
    *,
    label: Annotated[str, options.LABEL],
    confidence: options.Confidence = 0.95,
    columns: options.Columns,
    learning: options.Learning,
    reading: options.Reading,
    output: options.Output,
) -> None:
    """Count the wrong labels in a table, and find them.

    \b
    mixprop audit flowers.csv --label species --rows suspects.csv
    """
    exchange = Exchange(output, [table], reading, learning)
    rows = exchange.read(table)
    keywords = columns.keywords() | learning.keywords()
    result = mp.audit_labels(rows, label, confidence=confidence, **keywords)
    exchange.deliver(result, rows)


def shares(
    table: Annotated[Path, options.LABELLED],
    *,
    label: Annotated[str, options.LABEL],
    mixture: Annotated[Path, options.MIXTURE],
    all_known: Annotated[
        bool, Option("--all-known", help="The mixture has no class that the table lacks.")
    ] = False,
    confidence: options.Confidence = 0.95,
    columns: options.Columns,
    learning: options.Learning,
    reading: options.Reading,
    output: options.Output,
) -> None:
    """Share a mixture out among known classes and an unseen one.

    \b
    mixprop shares flowers.csv --label species --mixture meadow.csv
    """
    exchange = Exchange(output, [table, mixture], reading, learning)
    known, rows = exchange.read(table), exchange.read(mixture)
    keywords = columns.keywords() | learning.keywords()
    keywords.update(all_known=all_known, confidence=confidence)
    exchange.deliver(mp.class_shares(known, label, mixture=rows, **keywords), rows)
