"""The command for p-values and ready-made scores."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import mixprop_bridge as mp
from mixprop_bridge.cli import options
from mixprop_bridge.cli.exchange import Exchange

if TYPE_CHECKING:
    import pandas as pd


def scores(
    *,
    mixture: Annotated[Path, options.MIXTURE],
    reference: Annotated[
        Path | None, options.file_option("Scores of pure rows that the scorer never saw.")
    ] = None,
    distribution: Annotated[
        str | None,
        Option(metavar="NAME", help="Or their law, from scipy.stats: uniform for p-values."),
    ] = None,
    parameter: Annotated[
        list[float] | None, Option(metavar="NUMBER", help="Of that law. Repeat it for more.")
    ] = None,
    column: Annotated[
        str | None, options.column_option("The scores. Higher is more like the reference.")
    ] = None,
    confidence: options.Confidence = 0.95,
    max_bias: options.MaxBias = 1,
    rng: options.Seed = 0,
    reading: options.Reading,
    output: options.Output,
) -> None:
    """Estimate and bound the share from p-values or your own scores.

    \b
    mixprop scores --mixture tests.csv --column p --distribution uniform
    mixprop scores --mixture new.csv --reference held_out.csv --column score
    """
    exchange = Exchange(output, [mixture, reference], reading)
    if distribution and not reference:
        pure = _law(distribution, parameter or [])
    elif reference and not (distribution or parameter):
        pure = _scores_in(exchange.read(reference), column)
    else:
        raise mp.InputError("Give either --reference or --distribution (uniform, for p-values).")
    rows = exchange.read(mixture)
    result = mp.estimate_from_scores(
        mixture=_scores_in(rows, column),
        reference=pure,
        confidence=confidence,
        max_bias=max_bias,
        rng=rng,
    )
    exchange.deliver(result, rows)


def _scores_in(table: "pd.DataFrame", column: str | None) -> "pd.Series":
    from mixprop_bridge.data.tables import as_table

    if column is not None:
        return as_table(table, "file of scores").column(column)
    if table.shape[1] > 1:
        raise mp.InputError(f"Which of {list(table.columns)} holds the scores? Give --column.")
    return table.iloc[:, 0]


def _law(name: str, parameters: list[float]) -> Any:
    from scipy import stats

    kind = getattr(stats, name, None)
    if not isinstance(kind, stats.rv_continuous | stats.rv_discrete):
        raise mp.InputError(f"scipy.stats has no distribution {name!r}. Try uniform or norm.")
    try:
        law = kind(*parameters)
        if law.cdf(law.median()) >= 0:  # Parameters out of range give NaN.
            return law
    except TypeError:
        pass
    order = ", ".join(filter(None, (kind.shapes, "optionally loc and scale")))
    raise mp.InputError(f"{name} cannot take {parameters}. Give --parameter for: {order}.")
