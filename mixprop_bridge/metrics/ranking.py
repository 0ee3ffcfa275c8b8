"""The corrected ROC curve of a score, and the area under it."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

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
    monotone: bool = False,
    reference_value: Hashable = 1,
) -> float:
    """Return (noisy AUC − κ/2) / (1 − κ), clipped to [0, 1].

    `y_score` is higher for the positive class. `monotone` assumes more: that the chance of being
    positive never falls as the score rises, as for a fitted model. Each mixture row then counts as
    other with its calibrated probability, which is far less noisy when κ is large.
    """
    scores, is_reference = _checked(y, y_score, reference_value)
    scores = scores if reference_is_positive(positive) else -scores
    reference, mixture = np.sort(scores[is_reference]), scores[~is_reference]
    below = sum(np.searchsorted(reference, mixture, side) for side in ("left", "right"))
    outscored = 1 - below / (2 * len(reference))
    if not monotone:
        return float(unmix(float(np.mean(outscored)), 0.5, kappa))
    kappa = check_share("kappa", kappa, below_one=True)
    p_other = 1 - Calibration.from_scores(reference, mixture, kappa)(mixture)
    return float(np.average(outscored, weights=p_other))


def _checked(y: ArrayLike, y_score: ArrayLike, reference_value: Hashable) -> tuple[Floats, Mask]:
    is_reference = reference_mask(y, reference_value)
    scores = one_for_each_row("y_score", y_score, is_reference)
    if scores.dtype.kind not in "biuf" or np.isnan(scores).any():
        raise InputError("y_score has gaps or is not numeric. Give a number for each row.")
    return scores.astype(float), is_reference
