"""Logistic regression under a ceiling: the likelihood that one-sided label noise calls for.

A row from the reference's distribution is labelled "reference" only with probability c, so
P(label | x) = c·σ(f(x)), where σ(f(x)) is the probability of the true class. A fit to this spends
its effort on the edge of the class, and none on the coin tosses inside it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

import mixprop_bridge as mp

_STEPS = 25


def probability(logits: NDArray[Any]) -> NDArray[np.float64]:
    """Return σ(f), in double precision so that confident rows do not tie."""
    return np.asarray(expit(logits.astype(np.float64)))


def loss_slope(truth: NDArray[Any], training: mp.Training) -> NDArray[Any]:
    """Return the derivative of each row's loss in f, given σ(f)."""
    labelled = training.ceiling * truth
    return np.asarray((labelled - training.is_reference) * (1 - truth) / (1 + 1e-7 - labelled))


def fit_logistic(design: Any, training: mp.Training, penalty: float) -> tuple[NDArray[Any], float]:
    """Return the ridge-penalised weights and the intercept. `design` may be sparse."""

    def objective(parameters: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        weights = parameters[:-1]
        truth = probability(design @ weights.astype(design.dtype) + parameters[-1])
        labelled = training.ceiling * truth
        likelihood = np.where(training.is_reference, labelled, 1 - labelled)
        slope = loss_slope(truth, training)
        return (
            penalty / 2 * weights @ weights - np.log(likelihood + 1e-9).sum(),
            np.append(slope.astype(design.dtype) @ design + penalty * weights, slope.sum()),
        )

    start = np.append(np.zeros(design.shape[1]), starting_logit(training))
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
    return best[:-1].astype(design.dtype), float(best[-1])


def starting_logit(training: mp.Training) -> float:
    """Return the best constant f, kept below the flat top of σ."""
    share = min(training.is_reference.mean() / training.ceiling, 0.7)
    return float(np.log(share / (1 - share)))
