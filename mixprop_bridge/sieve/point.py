"""The point estimate: the slope at 0 of F(u) = κ·u + (1−κ)·G(u), with G drawn from a prior."""

from functools import cache

import numpy as np
from scipy.special import ndtr, ndtri

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.sieve.tally import Tally

_SHARES = np.array([0.03, 0.06, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95])


def point_estimate(tally: Tally) -> float:
    """Return the posterior median of κ."""
    n0, n1 = tally.n_reference, tally.n_mixture
    ranks = _SHARES if tally.is_exact else np.unique(np.ceil(_SHARES * n0))
    u = ranks if tally.is_exact else ranks / (n0 + 1)
    observed = tally.mixture_above(ranks) / n1
    smooth = (observed * n1 + u) / (n1 + 1)
    slope = np.gradient(np.r_[0, smooth], np.r_[0, u])[1:]
    covariance = _bridge(smooth) / n1 + np.outer(slope, slope) * _bridge(u) / (n0 + 2)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T
    w, m1, m2, s = _prior()
    shapes = w * ndtr((ndtri(u) - m1) / s) + (1 - w) * ndtr(ndtri(u) - m2)
    residual, direction = (observed - shapes) @ whiten, (u - shapes) @ whiten
    grid = np.linspace(0, 1, 201)[:, None]
    misfit = (
        (residual**2).sum(1)
        - 2 * grid * (residual * direction).sum(1)
        + grid**2 * (direction**2).sum(1)
    )
    mass = np.exp((misfit.min() - misfit) / 2).sum(axis=1)
    return float(np.interp(0.5, (mass.cumsum() - mass / 2) / mass.sum(), grid.ravel()))


def _bridge(shares: Floats) -> Floats:
    return np.asarray(np.minimum.outer(shares, shares) - np.outer(shares, shares))


@cache
def _prior() -> tuple[Floats, Floats, Floats, Floats]:
    rng, size = np.random.default_rng(0), (2000, 1)
    return (
        rng.beta(1.5, 1, size),
        rng.uniform(1, 4, size),
        rng.uniform(2, 7, size),
        0.6 ** rng.random(size),
    )
