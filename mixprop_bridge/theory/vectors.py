"""Distributions on a finite space."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.errors import InputError

_LABELLED = (Mapping, pd.Series)


def as_vectors(first: Any, second: Any) -> tuple[Any, Any] | None:
    """Return two checked vectors on one space, or None if neither is a vector.

    Dicts and Series are matched by label, and come back as Series.
    """
    is_vector = [
        isinstance(each, (*_LABELLED, list, tuple, np.ndarray)) for each in (first, second)
    ]
    if not any(is_vector):
        return None
    if not all(is_vector) or isinstance(first, _LABELLED) != isinstance(second, _LABELLED):
        raise InputError(
            "The distributions are of different kinds. Give two arrays of probabilities, two "
            "labelled vectors (dicts or Series), or two SciPy distributions."
        )
    if isinstance(first, _LABELLED):
        labelled = [pd.Series(each) for each in (first, second)]
        if not all(each.index.is_unique for each in labelled):
            raise InputError("A label occurs twice in a distribution. Sum its probabilities.")
        left, right = (pd.Series(_checked(each), index=each.index) for each in labelled)
        return left.align(right, fill_value=0)
    if np.shape(first) != np.shape(second):
        raise InputError(
            f"The probabilities have shapes {np.shape(first)} and {np.shape(second)}. "
            "List the same outcomes in both."
        )
    return _checked(first), _checked(second)


def _checked(vector: Any) -> Floats:
    try:
        masses = np.asarray(vector, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Probabilities must be numbers: {error}.") from error
    if not (masses >= 0).all() or not np.isclose(masses.sum(), 1, rtol=0, atol=1e-6):
        raise InputError(
            "Probabilities must be at least 0 and sum to 1. Divide counts by their sum, or "
            "pass samples to `estimate`."
        )
    return np.asarray(masses / masses.sum())
