"""Logistic regression under a ceiling: the likelihood that one-sided label noise calls for.

A row from the reference's distribution is labelled "reference" only with probability c, so
P(label | x) = c·σ(f(x)), where σ(f(x)) is the probability of the true class. A fit to this spends
its effort on the edge of the class, and none on the coin tosses inside it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dposv, dpotri
from scipy.special import expit

import mixprop_bridge as mp

_STEPS = 4
_INTERCEPT_PENALTY = 0.05
_FAITH = 2.0  # how many well-determined weights it takes to outvote the first penalty


def probability(logits: NDArray[Any]) -> NDArray[np.float64]:
    """Return σ(f), in double precision so that confident rows do not tie."""
    return np.asarray(expit(logits.astype(np.float64)))


def derivatives(truth: NDArray[Any], training: mp.Training) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the slope in f of each row's loss, and its Fisher information, given σ(f)."""
    labelled, doubt = training.ceiling * truth, 1 - truth
    factor = doubt / (1 + 1e-6 - labelled)
    return (labelled - training.is_reference) * factor, labelled * doubt * factor


def starting_logit(training: mp.Training) -> float:
    """Return the best constant f, kept below the flat top of σ."""
    share = min(training.is_reference.mean() / training.ceiling, 0.7)
    return float(np.log(share / (1 - share)))


def fit_logistic(
    design: NDArray[Any],
    training: mp.Training,
    penalty: float,
    groups: NDArray[Any] | None = None,
) -> tuple[NDArray[Any], float]:
    """Return the weights and the intercept, by Fisher scoring with a ridge that tunes itself.

    The ridge starts at `penalty`. Each of the `groups` of columns gets one of its own.
    """
    means = design.mean(axis=0)
    rows = np.column_stack([design - means, np.ones(len(design), dtype=design.dtype)])
    weights = np.append(np.zeros(len(means)), starting_logit(training))
    ridge = np.append(np.full(len(means), penalty), _INTERCEPT_PENALTY)
    for step in range(_STEPS):
        truth = expit(rows @ weights.astype(rows.dtype))
        slope, information = derivatives(truth, training)
        # A reference row that is far on the wrong side has no information, yet pulls hard.
        information = np.maximum(information, np.abs(slope) * (1 - truth) / 2)
        scaled = rows * np.sqrt(information)[:, None]
        curvature = scaled.T @ scaled + np.diag(ridge)
        root, change, _ = dposv(curvature, slope @ rows + ridge * weights)
        weights -= change
        if 0 < step < _STEPS - 1:
            determined = 1 - ridge * dpotri(root)[0].diagonal()
            ridge[:-1] = _likeliest_ridge(determined[:-1], weights[:-1] ** 2, penalty, groups)
    return weights[:-1].astype(design.dtype), float(weights[-1] - means @ weights[:-1])


def _likeliest_ridge(
    determined: NDArray[Any], squares: NDArray[Any], first: float, groups: NDArray[Any] | None
) -> NDArray[Any]:
    """Step towards the highest marginal likelihood: degrees of freedom over squared weights."""
    common = (determined.sum() + _FAITH) / (squares.sum() + _FAITH / first)
    if groups is None:
        return np.asarray(common)
    own = (np.bincount(groups, determined) + 1) / (np.bincount(groups, squares) + 1 / common)
    return np.asarray(own[groups])
