"""The corrected ROC curve of a score, and the area under it."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.pu_labels import check_share, reference_mask
from mixprop_bridge.metrics.correction import (
    Positive,
    one_for_each_row,
    reference_is_positive,
    unmix,
)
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
    reference, mixture = _shares_above(y, y_score, reference_value)
    rising = isotonic_regression(mixture - check_share("kappa", kappa) * reference).x
    other = np.r_[0, unmix(rising[1:-1], 0, kappa), 1]
    thresholds = np.r_[np.inf, np.unique(np.asarray(y_score, dtype=float))[::-1]]
    if reference_is_positive(positive):
        return other, reference, thresholds
    return reference, other, thresholds


def corrected_auc(
    y: ArrayLike,
    y_score: ArrayLike,
    *,
    kappa: float,
    positive: Positive = "reference",
    reference_value: Hashable = 1,
) -> float:
    """Return (noisy AUC − κ/2) / (1 − κ), clipped to [0, 1].

    `y_score` is higher for the positive class.
    """
    reference, mixture = _shares_above(y, y_score, reference_value)
    noisy = float(np.trapezoid(reference, mixture))
    return float(unmix(noisy if reference_is_positive(positive) else 1 - noisy, 0.5, kappa))


def _shares_above(
    y: ArrayLike, y_score: ArrayLike, reference_value: Hashable
) -> tuple[Floats, Floats]:
    is_reference = reference_mask(y, reference_value)
    scores = one_for_each_row("y_score", y_score, is_reference)
    if scores.dtype.kind not in "biuf" or np.isnan(scores).any():
        raise InputError("y_score has gaps or is not numeric. Give a number for each row.")
    return Tally.from_scores(scores.astype(float), is_reference).curve
