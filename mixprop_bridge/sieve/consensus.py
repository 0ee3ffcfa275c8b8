"""The estimate from a pool: a mean of three readings of κ, whose errors partly cancel."""

import numpy as np
from scipy.special import expit

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.sieve.point import point_estimate, posterior_quantiles, prior_draws
from mixprop_bridge.sieve.tally import Tally

_WEIGHTS = (2, 2, 1)  # the peeled order's learners had fewer labels
_N_BINS = 20
_TEMPERATURE = 3.5  # flattens the likelihood, since no curve of the prior is quite right


def consensus_estimate(scores: Floats, is_reference: Mask, peeled: Tally) -> float:
    """Average what the held-out scores' ranks, their values and the peeled order say.

    Only the ranks are sure to lead to κ*, so the others are held within one standard deviation of
    them, which shrinks as the samples grow.
    """
    ranks = Tally.from_scores(scores, is_reference)
    low, median, high = posterior_quantiles(ranks, [0.16, 0.5, 0.84])
    readings = [median, estimate_from_values(scores, is_reference), point_estimate(peeled)]
    return float(np.average(np.clip(readings, low, high), weights=_WEIGHTS))


def estimate_from_values(scores: Floats, is_reference: Mask) -> float:
    """Return the posterior median of κ, from how the share of reference rows rises with the score.

    A row is pure with probability h(score), and a pure row is in the reference with probability
    n0 / Σh. So κ = (Σh − n0) / n1. Unlike the ranks, this sees a gap between the classes.
    """
    heights, rows, references = _binned(scores, is_reference)
    purity = _purity_curves(heights)
    n0, n_pure = references.sum(), purity @ rows
    labelled = np.minimum(purity * np.minimum(n0 / n_pure, 1)[:, None], 1 - 1e-6)
    fit = (np.log(labelled) @ references + np.log1p(-labelled) @ (rows - references)) / _TEMPERATURE
    kappas = ((n_pure - n0) / (rows.sum() - n0)).clip(0, 1)
    mass = np.exp(fit - fit.max()) / n_pure**2  # the prior leans towards fewer pure rows
    return float(np.quantile(kappas, 0.5, weights=mass, method="inverted_cdf"))


def _binned(scores: Floats, is_reference: Mask) -> tuple[Floats, Floats, Floats]:
    """Each bin's mean score, scaled to run from 0 to 1, and its rows and its reference rows."""
    steps = np.arange(1, _N_BINS) / _N_BINS
    edges = np.union1d(np.quantile(scores, steps), scores.min() + steps * np.ptp(scores))
    bins = np.unique(np.searchsorted(edges, scores), return_inverse=True)[1]
    rows = np.bincount(bins).astype(float)
    means = np.bincount(bins, scores) / rows
    heights = 1 - (means.max() - means) / (np.ptp(means) or 1)
    return heights, rows, np.bincount(bins, is_reference).astype(float)


def _purity_curves(heights: Floats) -> Floats:
    """h in each bin, for each draw from the prior: a soft step plus a ramp, and 1 at the top."""
    uniforms = prior_draws()
    middle, width, ramp = 0.92 * uniforms[0], 0.015 * np.exp(4 * uniforms[1]), 0.6 * uniforms[2]
    step = expit((heights - middle) / width)
    curves = (1 - ramp) * step + ramp * np.sqrt(heights)
    return np.asarray(curves / curves[:, -1:] + 1e-4 * (1 - heights))
