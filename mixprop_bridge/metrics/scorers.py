"""Corrected metrics as scikit-learn scorers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.pu_labels import check_share
from mixprop_bridge.metrics import decisions
from mixprop_bridge.metrics.correction import Positive, reference_is_positive
from mixprop_bridge.metrics.ranking import unclipped_auc

_METRICS: dict[str, Callable[..., float]] = {
    "auc": unclipped_auc,
    "f1": decisions.corrected_f1,
    "precision": decisions.corrected_precision,
    "neg_risk": decisions.corrected_risk,
    "neg_max_risk": decisions.corrected_max_risk,
}


def scorer(
    metric: str = "auc",
    *,
    kappa: float,
    positive: Positive = "reference",
    prior: float | None = None,
    reference_value: Hashable = 1,
) -> Callable[[Any, Any, ArrayLike], float]:
    """Return a corrected metric for the `scoring=` of `GridSearchCV` or `cross_val_score`.

    `metric` is "auc", "f1", "precision", "neg_risk" or "neg_max_risk". Higher is better. Recall, R0
    and R1 are left out, because a model that gives every row one label is perfect by them. To
    report one as well, use `sklearn.metrics.make_scorer(corrected_recall, kappa=...)`.
    """
    if metric not in _METRICS:
        raise InputError(
            f"metric is {metric!r}. Choose from: {', '.join(_METRICS)}. Recall, R0 and R1 alone "
            "would pick a model that gives every row the same label."
        )
    # A search would turn these refusals into a warning and a score of NaN.
    check_share("kappa", kappa, below_one=True)
    reference_is_positive(positive)
    options: dict[str, Any] = {"kappa": kappa, "reference_value": reference_value}
    accepted = signature(_METRICS[metric]).parameters
    if prior is not None:
        if "prior" not in accepted:
            raise InputError(f"{metric!r} does not depend on the prior. Leave `prior` out.")
        options["prior"] = check_share("prior", prior)
    if "positive" in accepted:
        options["positive"] = positive
    return _Scorer(metric, options)


@dataclass(frozen=True)
class _Scorer:
    metric: str
    options: dict[str, Any]

    def __call__(self, estimator: Any, X: Any, y: ArrayLike) -> float:
        output = self._scores(estimator, X) if self.metric == "auc" else estimator.predict(X)
        value = _METRICS[self.metric](y, output, **self.options)
        return -value if self.metric.startswith("neg_") else value

    def _scores(self, estimator: Any, X: Any) -> ArrayLike:
        """Scores that rise towards the reference. scikit-learn's rise towards `classes_[1]`."""
        if hasattr(estimator, "decision_function"):
            scores = np.asarray(estimator.decision_function(X))
        else:
            scores = np.asarray(estimator.predict_proba(X))[:, 1]
        return scores if estimator.classes_[1] == self.options["reference_value"] else -scores
