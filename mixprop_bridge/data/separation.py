"""How far apart two samples lie in each column, taken alone."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values
from mixprop_bridge.data.encoding import Column


def separation(
    reference: Values,
    mixture: Values,
    columns: Sequence[Column],
    weights: Floats | Mask | None = None,
) -> pd.DataFrame:
    """Return one row for each column, the most telling first.

    `distance` is the largest difference between the samples' shares of a set of values: of any
    set of levels, or of any interval of numbers, with or without the gaps. It runs from 0 to 1.
    `reference` and `mixture` are the medians, or the level that each has most in excess.

    Args:
        weights: One for each row of the mixture, to compare only some of them.
    """
    weighted = np.ones(mixture.shape[0]) if weights is None else np.asarray(weights, dtype=float)
    sides = (
        tallies(reference, np.ones(reference.shape[0])),
        tallies(mixture, weighted if weighted.any() else np.ones(len(weighted))),
    )
    table = pd.DataFrame(
        list(map(_compare, columns, *sides)),
        index=pd.Index([column.name for column in columns], name="column"),
        columns=["distance", "reference", "mixture"],
    )
    return table.sort_index().sort_values("distance", ascending=False, kind="stable")


def tallies(values: Values, weights: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Yield each column's cells and their weights. A sparse column's zeros are one cell."""
    if not sparse.issparse(values):
        yield from ((column, weights) for column in values.T)
        return
    by_column, total = values.tocsc(), weights.sum()
    for start, stop in zip(by_column.indptr[:-1], by_column.indptr[1:], strict=True):
        filled = weights[by_column.indices[start:stop]]
        yield np.append(by_column.data[start:stop], 0), np.append(filled, total - filled.sum())


def pooled_counts(
    first: tuple[Floats, Floats], second: tuple[Floats, Floats]
) -> tuple[Floats, Floats, Floats]:
    """Return a column's distinct values, rising and with a gap last, and each sample's counts."""
    distinct, places = np.unique(np.concatenate([first[0], second[0]]), return_inverse=True)
    parts: list[Ints] = np.split(places, [len(first[0])])
    return (
        distinct,
        np.bincount(parts[0], first[1], len(distinct)).astype(float),
        np.bincount(parts[1], second[1], len(distinct)).astype(float),
    )


def _compare(
    column: Column, reference: tuple[Floats, Floats], mixture: tuple[Floats, Floats]
) -> tuple[float, str, str]:
    distinct, first, second = pooled_counts(reference, mixture)
    excess = first / first.sum() - second / second.sum()
    if column.levels is not None:
        codes = distinct[[excess.argmax(), excess.argmin()]]
        names = ["(gap)" if np.isnan(code) else column.levels[int(code)] for code in codes]
        return min(1.0, float(np.abs(excess).sum() / 2)), names[0], names[1]
    is_number = ~np.isnan(distinct)
    running = np.append(0, excess[is_number].cumsum())
    rise = (running - np.minimum.accumulate(running)).max() + max(-running[-1], 0)
    fall = (np.maximum.accumulate(running) - running).max() + max(running[-1], 0)
    return min(1.0, float(max(rise, fall))), _median(distinct, first), _median(distinct, second)


def _median(distinct: Floats, counts: Floats) -> str:
    running = counts[~np.isnan(distinct)].cumsum()
    if not len(running) or running[-1] < counts.sum() / 2:
        return "(gap)"
    return f"{distinct[np.searchsorted(running, running[-1] / 2)]:.4g}"
