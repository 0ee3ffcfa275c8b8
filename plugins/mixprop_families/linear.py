"""Half-spaces. They win when many columns each shift a little, and on sparse tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

import mixprop_bridge as mp
from mixprop_families import vc
from mixprop_families.columns import Screen
from mixprop_families.logistic import fit_logistic, probability


def fit(training: mp.Training) -> mp.Scorer:
    """Fit a ridge-penalised half-space."""
    is_sparse = sparse.issparse(training.features.values)
    design = _compressed if is_sparse else Screen.of(training)
    weights, intercept = fit_logistic(design(training.features), training, penalty=3)
    return lambda features: probability(design(features) @ weights + intercept)


def _compressed(features: mp.Features) -> Any:
    """Every column of a sparse table, on a logarithmic scale that keeps zeros as zeros."""
    values = features.values.astype(np.float64)
    values.data = np.arcsinh(np.nan_to_num(values.data))
    return values


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(
        name="linear",
        fit=fit,
        description="A half-space, by logistic regression",
        vc_classes=vc.half_space_classes,
        max_rows=50_000,
    )
