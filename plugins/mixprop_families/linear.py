"""Half-spaces. They win when many columns each shift a little, and on sparse tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

import mixprop_bridge as mp
from mixprop_families import vc
from mixprop_families.columns import Screen
from mixprop_families.logistic import derivatives, probability, starting_logit

_PENALTY = 3
_STEPS = 25


def fit(training: mp.Training) -> mp.Scorer:
    """Fit a ridge-penalised half-space, by a method that needs no matrix of columns by columns."""
    is_sparse = sparse.issparse(training.features.values)
    design = _compressed if is_sparse else Screen.of(training)
    rows = design(training.features)

    def objective(parameters: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        weights = parameters[:-1]
        truth = probability(rows @ weights.astype(rows.dtype) + parameters[-1])
        labelled = training.ceiling * truth
        likelihood = np.where(training.is_reference, labelled, 1 - labelled)
        slope, _ = derivatives(truth, training)
        return (
            _PENALTY / 2 * weights @ weights - np.log(likelihood + 1e-9).sum(),
            np.append(slope.astype(rows.dtype) @ rows + _PENALTY * weights, slope.sum()),
        )

    start = np.append(np.zeros(rows.shape[1]), starting_logit(training))
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    weights = best[:-1].astype(rows.dtype)
    return lambda features: probability(design(features) @ weights + best[-1])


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
