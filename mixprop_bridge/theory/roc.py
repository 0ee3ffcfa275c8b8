"""The best ROC curve of the reference against the mixture, whose last slope is κ*."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.theory.combination import Combination
from mixprop_bridge.theory.infimum import far_in_the_tails, landmarks
from mixprop_bridge.theory.proportions import Distribution, max_proportion
from mixprop_bridge.theory.vectors import as_vectors

_NEGLIGIBLE = 1e-10  # a smaller 1 − α has too few digits left to divide by


class Roc(NamedTuple):
    """The corners of a concave ROC curve from (0, 0) to (1, 1).

    Attributes:
        alpha: The share of the reference that a test calls other.
        beta: The largest share of the mixture that a test of that level calls other.
        last_slope: The slope at (1, 1), which is κ*. In a tail the corners only approach it.
    """

    alpha: Floats
    beta: Floats
    last_slope: float


def optimal_roc(mixture: Distribution, reference: Distribution) -> Roc:
    """Return β(α) = sup {F(B) : P0(B) <= α}. By Neyman and Pearson, B is where f/f0 is largest."""
    vectors = as_vectors(mixture, reference) or _cells(mixture, reference)
    masses, reference_masses = map(np.ravel, vectors)
    order = np.argsort(np.arctan2(reference_masses, masses), kind="stable")
    corners = np.column_stack([reference_masses, masses])[order].cumsum(axis=0)
    alpha, beta = np.unique(np.vstack([[0, 0], corners / corners[-1]]), axis=0).T
    return Roc(alpha, beta, max_proportion(mixture, reference))


def max_proportion_from_roc(alpha: ArrayLike, beta: ArrayLike) -> float:
    """Return the least (1 − β)/(1 − α) over a population ROC curve's points with α < 1.

    It is κ* for the optimal curve and at least κ* for any other. On a sample's curve it is biased
    low: use `estimate_from_scores` there.
    """
    levels, powers = np.asarray(alpha, dtype=float), np.asarray(beta, dtype=float)
    if levels.shape != powers.shape or not (np.abs(np.array([levels, powers]) - 0.5) <= 0.5).all():
        raise InputError("alpha and beta must be equally many shares from 0 to 1.")
    short = levels < 1 - _NEGLIGIBLE
    return float(np.min((1 - powers[short]) / (1 - levels[short]), initial=1))


def _cells(mixture: Distribution, reference: Distribution) -> tuple[Floats, Floats]:
    """The masses that both distributions give to narrow intervals."""
    first, second = Combination.of(mixture), Combination.of(reference)
    if first.is_discrete != second.is_discrete:
        return np.array([1.0, 0.0]), np.array([0.0, 1.0])
    with far_in_the_tails():
        cuts = np.r_[-np.inf, landmarks(first, second), np.inf]
        return _masses(first, cuts), _masses(second, cuts)


def _masses(distribution: Combination, cuts: Floats) -> Floats:
    below, above = distribution.cdf(cuts), distribution.sf(cuts)
    # Each tail keeps its digits only in the function that is small there.
    return np.nan_to_num(np.where(below[1:] < 0.5, np.diff(below), -np.diff(above))).clip(0)
