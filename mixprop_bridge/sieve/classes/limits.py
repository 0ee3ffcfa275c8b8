"""Exact limits for a binomial probability."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from mixprop_bridge.data.arrays import Floats


def binomial_upper(count: ArrayLike, size: ArrayLike, delta: float) -> Floats:
    """Return Clopper and Pearson's limit, which the probability exceeds at most δ of the time."""
    rest = np.subtract(size, count)
    return np.where(rest > 0, betaincinv(np.add(count, 1), np.maximum(rest, 1), 1 - delta), 1.0)
