"""Risks and metrics against the true classes, from labels with one-sided noise.

Every function takes the observed labels `y`, in which `reference_value` marks the reference and the
other label marks the mixture, and the share `kappa` of the mixture that is like the reference.
The positive class is the reference's, as in PU learning, unless `positive="other"`.

The figures are estimates. Compute them on rows that the classifier did not train on.
"""

from mixprop_bridge.metrics.decisions import (
    corrected_f1,
    corrected_max_risk,
    corrected_precision,
    corrected_r0,
    corrected_r1,
    corrected_recall,
    corrected_risk,
)
from mixprop_bridge.metrics.ranking import corrected_auc, corrected_roc_curve
from mixprop_bridge.metrics.scorers import scorer

__all__ = [
    "corrected_auc",
    "corrected_f1",
    "corrected_max_risk",
    "corrected_precision",
    "corrected_r0",
    "corrected_r1",
    "corrected_recall",
    "corrected_risk",
    "corrected_roc_curve",
    "scorer",
]
