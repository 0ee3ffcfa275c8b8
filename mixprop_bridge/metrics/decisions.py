"""Corrected risks and metrics of predicted labels."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.pu_labels import check_share, reference_mask
from mixprop_bridge.metrics.correction import (
    Positive,
    one_for_each_row,
    reference_is_positive,
    unmix,
)


def corrected_r0(
    y: ArrayLike, y_pred: ArrayLike, *, kappa: float = 0, reference_value: Hashable = 1
) -> float:
    """Return R0, the share of the reference's class that is called other. It needs no κ."""
    return _errors(y, y_pred, kappa, reference_value)[0]


def corrected_r1(
    y: ArrayLike, y_pred: ArrayLike, *, kappa: float, reference_value: Hashable = 1
) -> float:
    """Return R1, the share of the other class that is called reference.

    R1 = (R̃1 − κ·(1 − R0)) / (1 − κ), clipped to [0, 1], where R̃1 is that share in the mixture.
    """
    return _errors(y, y_pred, kappa, reference_value)[1]


def corrected_risk(
    y: ArrayLike,
    y_pred: ArrayLike,
    *,
    kappa: float,
    prior: float | None = None,
    reference_value: Hashable = 1,
) -> float:
    """Return the error rate (1 − π)·R0 + π·R1.

    `prior` is 1 − π, the share of the reference's class. By default it is κ, which gives the error
    rate on the mixture. 0.5 gives the balanced error.
    """
    r0, r1 = _errors(y, y_pred, kappa, reference_value)
    prior = _prior(prior, kappa)
    return prior * r0 + (1 - prior) * r1


def corrected_max_risk(
    y: ArrayLike, y_pred: ArrayLike, *, kappa: float, reference_value: Hashable = 1
) -> float:
    """Return max(R0, R1), the error rate under the least favourable prior."""
    return max(_errors(y, y_pred, kappa, reference_value))


def corrected_precision(
    y: ArrayLike,
    y_pred: ArrayLike,
    *,
    kappa: float,
    positive: Positive = "reference",
    prior: float | None = None,
    reference_value: Hashable = 1,
) -> float:
    """Return TP / (TP + FP), or 0 with no positive calls. `prior` is as in `corrected_risk`."""
    shares = _confusion(_errors(y, y_pred, kappa, reference_value), _prior(prior, kappa), positive)
    return shares.hits / (shares.hits + shares.false_alarms or 1)


def corrected_recall(
    y: ArrayLike,
    y_pred: ArrayLike,
    *,
    kappa: float,
    positive: Positive = "reference",
    reference_value: Hashable = 1,
) -> float:
    """Return the share of the positive class that is called positive: 1 − R0, or 1 − R1."""
    r0, r1 = _errors(y, y_pred, kappa, reference_value)
    return 1 - (r0 if reference_is_positive(positive) else r1)


def corrected_f1(
    y: ArrayLike,
    y_pred: ArrayLike,
    *,
    kappa: float,
    positive: Positive = "reference",
    prior: float | None = None,
    reference_value: Hashable = 1,
) -> float:
    """Return 2·TP / (2·TP + FP + FN). `prior` is as in `corrected_risk`."""
    shares = _confusion(_errors(y, y_pred, kappa, reference_value), _prior(prior, kappa), positive)
    return 2 * shares.hits / (2 * shares.hits + shares.false_alarms + shares.misses or 1)


class _Confusion(NamedTuple):
    hits: float
    false_alarms: float
    misses: float


def _confusion(errors: tuple[float, float], prior: float, positive: Positive) -> _Confusion:
    r0, r1 = errors
    if reference_is_positive(positive):
        return _Confusion(prior * (1 - r0), (1 - prior) * r1, prior * r0)
    return _Confusion((1 - prior) * (1 - r1), prior * r0, (1 - prior) * r1)


def _prior(prior: float | None, kappa: float) -> float:
    return float(kappa) if prior is None else check_share("prior", prior)


def _errors(
    y: ArrayLike, y_pred: ArrayLike, kappa: float, reference_value: Hashable
) -> tuple[float, float]:
    is_reference = reference_mask(y, reference_value)
    predicted = pd.Series(one_for_each_row("y_pred", y_pred, is_reference))
    labels = pd.unique(np.asarray(y)).tolist()
    for label in predicted.astype(object).where(predicted.notna(), None).unique():
        if label not in labels:
            raise InputError(
                f"y_pred holds {label!r}, but y holds only {labels}. Give predicted labels, "
                "or pass scores to `corrected_auc`."
            )
    called = (predicted == reference_value).to_numpy()
    kept = float(called[is_reference].mean())
    return 1 - kept, float(unmix(called[~is_reference].mean(), kept, kappa))
