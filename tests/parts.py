"""Samples too large for the pool, cut into partitions."""

import dask.dataframe as dd

from toys import normals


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
