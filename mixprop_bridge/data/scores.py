"""Read scores that the user already has."""

from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import refuse_lazy
from mixprop_bridge.data.limits import MIN_ROWS


def read_scores(scores: Any, name: str) -> tuple[Floats, pd.Index]:
    """Return one sample's scores and their index. A gap is refused: it may not be at random."""
    refuse_lazy(scores, name)
    try:
        is_pandas = isinstance(scores, pd.Series | pd.DataFrame)
        table = pd.DataFrame(scores if is_pandas else np.asarray(scores))
        values = table.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {name} must be a vector of numbers: {error}") from error
    if values.shape[1] != 1:
        raise InputError(
            f"The {name} has {values.shape[1]} columns. Give one score for each row, or use "
            "`estimate` for a table."
        )
    if len(values) < MIN_ROWS:
        raise InputError(f"The {name} has {len(values)} scores. Give at least {MIN_ROWS}.")
    if (n_bad := np.count_nonzero(~np.isfinite(values))) > 0:
        raise InputError(f"The {name} has {n_bad} missing or infinite scores. Remove or fill them.")
    return values[:, 0].copy(), table.index


def is_distribution(reference: Any) -> bool:
    """Whether `reference` is a SciPy distribution, old style or new, and not a sample."""
    return callable(getattr(type(reference), "cdf", None))


def tail_probabilities(scores: Floats, distribution: Any) -> tuple[Floats, Floats]:
    """Return the distribution's probability of lying above each score, and of equalling it."""
    try:
        above = (getattr(distribution, "sf", None) or distribution.ccdf)(scores)
        low, high = distribution.support()
    except TypeError as error:
        raise InputError(f"Give the distribution its parameters: {error}") from error
    if np.shape(above) != scores.shape or np.isnan(above).any():
        raise InputError("The reference must be one distribution, with valid parameters.")
    if (low, high) == (0, 1) and ((scores < 0) | (scores > 1)).any():
        raise InputError(
            f"The scores run from {scores.min():g} to {scores.max():g}, but the reference lies "
            "between 0 and 1. Give p-values, not their logarithms or percentages."
        )
    equal = distribution.pmf(scores) if hasattr(distribution, "pmf") else np.zeros(len(scores))
    return np.asarray(above, dtype=float), np.asarray(equal, dtype=float)
