"""The point estimate: the slope at 0 of F(u) = κ·u + (1−κ)·G(u), with G drawn from a prior.

G is the share of other rows above the cut that keeps a share u of the reference. Where classes
overlap, F(u)/u never quite levels off; following G down to u = 0 removes part of that bias.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.sieve.tally import Tally

_SHARES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.92, 0.95, 0.98)
_N_SHAPES = 512
_N_STEPS = 20
_LARGE_TIE = 0.04  # cross-fitting splits each value of discrete data into five ties
_MODEL_ERROR = 0.25  # relative, in the count of other rows that a shape puts in a bin
_OVERDISPERSION = 1.5  # cross-fitted scores depend on one another


def point_estimate(tally: Tally) -> float:
    """Return the posterior median of κ."""
    return float(posterior_quantiles(tally, 0.5))


def posterior_quantiles(tally: Tally, levels: ArrayLike) -> Floats:
    """Return quantiles of κ, under a uniform prior. They rest on the model and prove nothing."""
    n0, n1 = tally.n_reference, tally.n_mixture
    ranks, shares = _cuts(tally)
    above = tally.mixture_above(ranks)
    counts, widths = np.diff(np.r_[0, above, n1]), np.diff(np.r_[0, shares, 1])
    lowest, error = _lowest_ratio(above / n1, shares, n0, n1)

    # Counts are negative binomial. Their extra variance comes from where the reference's rows
    # happened to fall, and from the shapes being wrong, which matters only where others abound.
    other = np.clip(1 - lowest * widths * n1 / (counts + 1), 0, 1)
    dispersion = 1 / (widths * (n0 + 1)) + (_MODEL_ERROR * other) ** 2
    dispersion[-1] = (1 - other[-1]) ** 2 / (widths[-1] * (n0 + 1))
    sizes = 1 / np.maximum(dispersion, 1e-9)
    shapes = np.diff(_shapes(shares, _corners(tally)), prepend=0, append=1)

    def posterior(edges: Floats) -> Floats:
        kappa = ((edges[1:] + edges[:-1]) / 2)[:, None, None]
        means = n1 * (kappa * widths + (1 - kappa) * shapes)
        fit = (
            np.log(means) @ counts - np.log1p(means / sizes) @ (counts + sizes)
        ) / _OVERDISPERSION
        mass = np.exp(fit - fit.max()).sum(axis=1)
        return np.asarray(np.r_[0, mass.cumsum()] / mass.sum())

    # This window closes on κ* as the samples grow, so the estimate is consistent for any G.
    low = max(0, min(lowest, 1) - 8 * error - 2 / np.sqrt(min(n0, n1)))
    edges = np.linspace(low, min(1, lowest + 4 * error), _N_STEPS + 1)
    low, high = np.interp([1e-3, 1 - 1e-3], posterior(edges), edges)
    edges = np.linspace(low, high, _N_STEPS + 1)
    return np.asarray(np.interp(np.asarray(levels), posterior(edges), edges))


def _cuts(tally: Tally) -> tuple[Floats, Floats]:
    """The reference ranks that end the bins, and their expected shares u."""
    shares = list(_SHARES)
    while shares[0] * np.sqrt(min(tally.n_reference, tally.n_mixture)) > 12:
        shares.insert(0, shares[0] / 2)
    if tally.is_exact:
        return np.array(shares), np.array(shares)
    n0 = tally.n_reference
    ranks = np.unique(np.round(np.array(shares) * (n0 + 1)).clip(1, n0))
    return ranks, ranks / (n0 + 1)


def _lowest_ratio(above: Floats, shares: Floats, n0: float, n1: int) -> tuple[float, float]:
    """The ratio F(u)/u with the lowest upper limit, and its standard error."""
    variance = (above + 1 / n1) * (1 - above + 1 / n1) / n1 + above**2 * (1 - shares) / shares / n0
    ratios, errors = above / shares, np.sqrt(variance) / shares
    best = np.argmin(ratios + 3 * errors)
    return float(ratios[best]), float(errors[best])


def _shapes(shares: Floats, corners: Floats) -> Floats:
    """G at each share, for each draw from the prior."""
    weight, near, far, spread, corner, kind = prior_draws()
    z = ndtri(shares)
    near_part = ndtr((z - (0.3 + 3.7 * near)) / 0.6**spread)
    overlapping = weight * near_part + (1 - weight) * ndtr(z - (1.3 + 5 * far))
    apart = ndtr(z - (5 + 4 * far))

    def hinge(start: Floats) -> Floats:
        return np.asarray(np.maximum(shares - start, 0) / (1 - start))

    if len(corners):
        # Discrete data's curves lie at 0, then rise in straight lines between the ends of ties.
        first = hinge(corners[(corner * len(corners)).astype(int)])
        angular = weight * first + (1 - weight) * np.minimum(2 * far, 1) * hinge(corners[-1])
        angular_share = 0.5
    else:
        angular = np.minimum(2 * weight, 1) * hinge(corner)
        angular_share = 0.03
    return np.asarray(np.select([kind < angular_share, kind < 0.8], [angular, overlapping], apart))


def _corners(tally: Tally) -> Floats:
    """The shares u at which a large tie ends."""
    shares = tally.curve[0]
    ends = shares[1:][(np.diff(shares) > _LARGE_TIE) & (np.diff(tally.mixture) > 0)]
    return np.asarray(ends[ends < 1])


@cache
def prior_draws() -> Floats:
    """Six evenly spread uniforms for each shape, by a Kronecker sequence."""
    steps = np.sqrt([2, 3, 5, 7, 11, 13])[:, None, None]
    return np.asarray(steps * np.arange(1, _N_SHAPES + 1)[:, None] % 1)
