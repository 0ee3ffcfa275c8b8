"""Samples too large for the pool, cut into partitions."""

import dask.dataframe as dd

import mixprop_bridge as mp
from mixprop_bridge.data.lazy import is_lazy
from toys import MEANS, normals


def large(kappa=0.4, n_reference=20_000, n_mixture=60_000, **options):
    """Return `normals`, with the mixture sorted so that no partition is typical of it."""
    samples, truth = normals(kappa, n_reference, n_mixture, **options)
    order = samples["mixture"]["x0"].argsort().to_numpy()
    return samples | {"mixture": samples["mixture"].iloc[order]}, truth[order]


def lazily(samples, n_parts=4):
    return {name: cut(table, n_parts) for name, table in samples.items()}


def cut(table, n_parts=4):
    """Dask's `from_pandas` would sort the rows by their index."""
    step = -(-len(table) // n_parts)
    return joined([table.iloc[start : start + step] for start in range(0, len(table), step)])


def joined(parts):
    return dd.from_map(lambda part: part, parts, meta=parts[0].iloc[:0], enforce_metadata=False)


def estimate(samples, **options):
    tables = {name: table if is_lazy(table) else cut(table) for name, table in samples.items()}
    return mp.estimate(**tables, **{"families": [MEANS], "n_jobs": 1} | options)


def _fit_memory(training):
    scorer = MEANS.fit(training)
    labels = dict(zip(training.features.values[:, 1], 2 * training.is_reference - 1, strict=True))
    return lambda rows: scorer(rows) + [99 * labels.get(cell, 0) for cell in rows.values[:, 1]]


MEMORY = mp.Family(name="memory", fit=_fit_memory)
"""Scores by the means, but is certain of any row whose second cell it has seen."""
