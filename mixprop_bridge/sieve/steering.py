"""What revealed labels teach the engine: which families to trust, and roughly what κ is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.sieve.blend import Weights

_PULL_TO_EQUAL = 3
_LEAST_WEIGHT = 0.08
_MOST_ROWS = 2500
_STEPS_TO_WEIGH, _STEPS_TO_COMPARE = 15, 100  # a slight loss shows only once fits have converged
_SLIGHT_LOSS = 3e-4  # of log-likelihood, for each row


@dataclass(frozen=True)
class Steering:
    """Advice for the next fits. It can change the order of hidden rows and nothing else.

    Attributes:
        weights: Of the families that are worth fitting again. Empty means all, equally.
        ceiling: As in `Training`.
    """

    weights: Weights = field(default_factory=dict)
    ceiling: float = 1.0


def steer(scores: Mapping[str, Floats], is_reference: Mask) -> Steering:
    """Weigh the families by their standardised held-out scores."""
    names = _contenders(scores, is_reference)
    # A few weights need few rows, and these come shuffled.
    counts = np.where(is_reference, is_reference.cumsum(), (~is_reference).cumsum())
    rows = counts <= _MOST_ROWS
    labels = is_reference[rows]
    best = _fit([scores[name][rows] for name in names], labels, _STEPS_TO_WEIGH)
    ceiling = expit(best.ceiling_logit + logit(is_reference.mean()) - logit(labels.mean()))
    return Steering(_pruned(names, best.weights), float(ceiling))


def indispensable(
    scores: Mapping[str, Floats], is_reference: Mask, slowest_first: Sequence[str]
) -> list[str]:
    """Leave out one family after another, if the rest do nearly as well as all of them did."""

    def loss(names: Sequence[str]) -> float:
        model = _fit([scores[name] for name in names], is_reference, _STEPS_TO_COMPARE)
        return model.loss / len(is_reference)

    kept, allowed = list(slowest_first), loss(slowest_first) + _SLIGHT_LOSS
    for name in slowest_first:
        rest = [other for other in kept if other != name]
        if rest and loss(rest) <= allowed:
            kept = rest
    return kept


class _Model(NamedTuple):
    weights: Floats
    ceiling_logit: float
    loss: float


def _fit(columns: Sequence[Floats], labels: Mask, n_steps: int) -> _Model:
    """Fit P(label) = c·σ(w·scores + b), with w >= 0."""
    matrix, width = np.column_stack(columns), len(columns)

    def objective(parameters: Floats) -> tuple[float, Floats]:
        weights, intercept, ceiling = parameters[:-2], parameters[-2], expit(parameters[-1])
        truth = expit(matrix @ weights + intercept)
        labelled = ceiling * truth
        misfit = (labelled - labels) / (1 + 1e-9 - labelled)
        slope = misfit * (1 - truth)
        pull = _pull(weights)
        loss = -np.log(np.where(labels, labelled, 1 - labelled) + 1e-12).sum()
        gradient = np.r_[slope @ matrix + pull, slope.sum(), misfit.sum() * (1 - ceiling)]
        return loss + pull @ weights / 2, gradient

    share = labels.mean()
    start = np.r_[np.full(width, 2 / width), 0.7, logit(min(1.5, 0.5 + 0.5 / share) * share)]
    bounds = [(0, None)] * width + [(None, None), (logit(share), None)]
    best = minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": n_steps}
    )
    weights = best.x[:-2]
    return _Model(weights, best.x[-1], best.fun - _pull(weights) @ weights / 2)


def _pull(weights: Floats) -> Floats:
    """The slope of the penalty on weights that are unequal or large."""
    return np.asarray(_PULL_TO_EQUAL * (weights - weights.mean()) + 0.1 * weights)


def _contenders(scores: Mapping[str, Floats], is_reference: Mask) -> list[str]:
    """The families that do at least half as well as the best, so useless ones cannot dilute it."""
    merit = {name: each[is_reference].mean() - each.mean() for name, each in scores.items()}
    best = max(merit.values())
    return [name for name in scores if merit[name] >= min(best, best / 2)]


def _pruned(names: list[str], weights: Floats) -> dict[str, float]:
    weights = weights + 1e-9
    kept = weights >= min(_LEAST_WEIGHT * weights.sum(), weights.max())
    shares = (weights / weights[kept].sum()).tolist()
    return {name: share for name, share, keep in zip(names, shares, kept, strict=True) if keep}
