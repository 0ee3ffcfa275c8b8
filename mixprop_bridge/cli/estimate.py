"""The commands of the main job."""

from functools import partial
from math import ceil
from pathlib import Path
from typing import Annotated

from typer import Option

import mixprop_bridge as mp
from mixprop_bridge.cli import options
from mixprop_bridge.cli.cluster import Cluster
from mixprop_bridge.cli.exchange import Exchange


def demo(*, learning: options.Learning, output: options.Output) -> None:
    """Run on real biopsies, and print the truth beside the answer."""
    exchange = Exchange(output, learning=learning)
    reference, mixture, truth = mp.datasets.breast_cancer()
    result = mp.estimate(mixture=mixture, reference=reference, **learning.keywords())
    upper = ceil(1000 * result.upper) / 1000
    exchange.deliver(
        result,
        mixture.join(truth),
        before=f"Wisconsin breast cancer data: the reference is {len(reference)} known cancers. "
        f"How many of {len(mixture)} unlabelled biopsies are cancers?",
        after=f"The truth is {truth.sum()} of {len(truth)}, or {truth.mean():.3f}. "
        f"The estimate is {result.kappa:.3f} and the bound is {upper:.3f}.",
        truth=float(truth.mean()),
    )


def estimate(
    table: Annotated[Path | None, options.LABELLED] = None,
    *,
    label: Annotated[str | None, options.LABEL] = None,
    reference_value: Annotated[
        str, Option(metavar="VALUE", help="The label of the reference's rows.")
    ] = "1",
    mixture: Annotated[Path | None, options.MIXTURE] = None,
    reference: Annotated[Path | None, options.REFERENCE] = None,
    confidence: options.Confidence = 0.95,
    method: Annotated[str, Option(metavar="exact|vc", help="How the bound is proven.")] = "exact",
    schedule: Annotated[
        str, Option(metavar="fixed|weak|strong|growing", help="The error levels of --method vc.")
    ] = "fixed",
    groups: Annotated[
        str | None, options.column_option("Names each row's subject. One row of each is counted.")
    ] = None,
    strata: Annotated[
        str | None, options.column_option('Subtypes within which labelling is random, or "auto".')
    ] = None,
    max_bias: options.MaxBias = 1,
    columns: options.Columns,
    learning: options.Learning,
    reading: options.Reading,
    cluster: Cluster,
    output: options.Output,
) -> None:
    """Estimate and bound a mixture's share like a reference.

    \b
    mixprop estimate --mixture unlabelled.csv --reference cases.csv
    mixprop estimate all.csv --label status --reference-value case
    """
    exchange = Exchange(output, [table, mixture, reference], reading, learning)
    keywords = columns.keywords() | learning.keywords()
    keywords.update(confidence=confidence, method=method, schedule=schedule)
    keywords.update(groups=groups, strata=strata, max_bias=max_bias)
    needs_memory = (strata or method == "vc") and not cluster.scheduler
    load = exchange.read if needs_memory else partial(exchange.open, cluster=cluster)
    with cluster.connected():
        if mixture and reference and not (table or label):
            rows = load(mixture)
            result = mp.estimate(mixture=rows, reference=load(reference), **keywords)
        elif table and label and not (mixture or reference):
            rows = load(table)
            result = mp.estimate_from_labels(
                rows, label, reference_value=reference_value, **keywords
            )
        else:
            raise mp.InputError("Give either --mixture and --reference, or one table and --label.")
        exchange.deliver(result, rows)
