"""The share that is like the reference within each subgroup of the mixture."""

import pandas as pd

_MOST_VALUES = 20
_N_BANDS = 5


def shares_by(p_reference: "pd.Series[float]", subgroups: pd.Series) -> pd.DataFrame:
    """Average the rows' probabilities in each subgroup, matching rows by position.

    Fitting each subgroup against the whole reference would not do: that reference is not typical
    of the subgroup's cases, so the share would come out far too low.
    """
    keys = subgroups.reset_index(drop=True)
    if keys.dtype.kind == "f" and keys.nunique() > _MOST_VALUES:
        finite = keys.astype(float).where(keys.abs() < float("inf"))
        keys = pd.qcut(finite, _N_BANDS, duplicates="drop").cat.rename_categories(_tidy)
    grouped = p_reference.reset_index(drop=True).groupby(keys, dropna=False, observed=True)
    return pd.DataFrame(grouped.agg(n_rows="size", n_like="sum", kappa="mean"))


def _tidy(band: "pd.Interval[float]") -> "pd.Interval[float]":
    """pandas lowers the first edge by a subtraction, which leaves 6.9799999999999995 for 6.98."""
    return pd.Interval(float(f"{band.left:.15g}"), float(f"{band.right:.15g}"))
