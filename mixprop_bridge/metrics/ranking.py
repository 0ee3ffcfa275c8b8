"""The corrected ROC curve of a score, and the area under it."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from scipy.special import ndtri

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.pu_labels import check_share, reference_mask
from mixprop_bridge.metrics.correction import (
    Positive,
    one_for_each_row,
    reference_is_positive,
    unmix,
)
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.sieve.tally import Tally


def corrected_roc_curve(
    y: ArrayLike,
    y_score: ArrayLike,
    *,
    kappa: float,
    positive: Positive = "reference",
    reference_value: Hashable = 1,
) -> tuple[Floats, Floats, Floats]:
    """Return false and true positive rates and falling thresholds, as scikit-learn does.

    `y_score` is higher for the positive class. The other class's rate is (F − κ·P0)/(1 − κ), made
    to rise by isotonic regression and clipped to [0, 1].
    """
    scores, is_reference = _checked(y, y_score, reference_value)
    reference, mixture = Tally.from_scores(scores, is_reference).curve
    rising = isotonic_regression(mixture - check_share("kappa", kappa) * reference).x
    other = np.r_[0, unmix(rising[1:-1], 0, kappa), 1]
    thresholds = np.r_[np.inf, np.unique(scores)[::-1]]
    if reference_is_positive(positive):
        return other, reference, thresholds
    return reference, other, thresholds


def corrected_auc(
    y: ArrayLike,
    y_score: ArrayLike,
    *,
    kappa: float,
    positive: Positive = "reference",
    smooth: bool = True,
    reference_value: Hashable = 1,
) -> float:
    """Return the AUC against the true classes. `y_score` is higher for the positive class.

    Without `smooth` it is (noisy AUC − κ/2) / (1 − κ), clipped to [0, 1], which is very noisy when
    κ is large. With it, each mixture row counts towards both classes by its calibrated probability,
    and the result is held within 2κ standard errors of that formula.
    """
    scores, is_reference = _checked(y, y_score, reference_value)
    scores = scores if reference_is_positive(positive) else -scores
    auc, error = _unmixed_auc(scores, is_reference, kappa)
    if smooth:
        # κ of the standard error is the correction's own, so clean labels give the usual AUC.
        low, high = auc - 2 * kappa * error, auc + 2 * kappa * error
        if auc + 2 * error < 0.5:  # the score clearly runs the wrong way
            auc = 1 - _calibrated_auc(-scores, is_reference, kappa)
        else:
            auc = _calibrated_auc(scores, is_reference, kappa)
        auc = min(max(auc, low), high)
    return min(max(auc, 0.0), 1.0)


def unclipped_auc(
    y: ArrayLike, y_score: ArrayLike, *, kappa: float, reference_value: Hashable = 1
) -> float:
    """Return (noisy AUC − κ/2) / (1 − κ). In a search, clipping would make the best models tie."""
    return _unmixed_auc(*_checked(y, y_score, reference_value), kappa)[0]


def _unmixed_auc(scores: Floats, is_reference: Mask, kappa: float) -> tuple[float, float]:
    """Return the formula and its standard error."""
    kappa = check_share("kappa", kappa, below_one=True)
    reference, mixture = scores[is_reference], scores[~is_reference]
    wins, losses = _share_below(reference, mixture), _share_below(mixture, reference)
    error = np.sqrt(wins.var() / len(wins) + losses.var() / len(losses))
    return float((wins.mean() - kappa / 2) / (1 - kappa)), float(error / (1 - kappa))


def _calibrated_auc(scores: Floats, is_reference: Mask, kappa: float) -> float:
    # Ranks, because an AUC must not depend on the scale of the scores.
    ranks = ndtri(_share_below(scores, scores))
    calibration = Calibration.from_scores(ranks[is_reference], ranks[~is_reference], kappa)
    levels, counts = np.unique(ranks[~is_reference], return_counts=True)
    own = counts * calibration(levels)
    other = counts - own
    return float(own @ (other.cumsum() - other / 2) / (own.sum() * other.sum()))


def _share_below(scores: Floats, others: Floats) -> Floats:
    """For each score, the share of `others` that are lower. A tie counts half."""
    ordered = np.sort(others)
    twice = sum(np.searchsorted(ordered, scores, side) for side in ("left", "right"))
    return np.asarray(twice / (2 * len(ordered)))


def _checked(y: ArrayLike, y_score: ArrayLike, reference_value: Hashable) -> tuple[Floats, Mask]:
    is_reference = reference_mask(y, reference_value)
    scores = one_for_each_row("y_score", y_score, is_reference)
    if scores.dtype.kind not in "biuf" or np.isnan(scores).any():
        raise InputError("y_score has gaps or is not numeric. Give a number for each row.")
    return scores.astype(float), is_reference
