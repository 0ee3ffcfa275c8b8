"""What revealed labels teach the engine: which families to trust, and roughly what κ is."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.sieve.blend import Weights
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.tally import Tally

_PULL_TO_EQUAL = 4
_LEAST_WEIGHT = 0.08
_ROWS_OF_EACH = 5000
_MARGIN = 0.06
_SIGMAS = 1.0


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
    """Weigh the families by their standardised held-out scores, and estimate the ceiling."""
    weights = learn_weights(scores, is_reference)
    blended = np.asarray(sum(weight * scores[name] for name, weight in weights.items()))
    kappa = point_estimate(Tally.from_scores(blended, is_reference))
    n_reference = int(is_reference.sum())
    ceiling = n_reference / (n_reference + kappa * (len(is_reference) - n_reference))
    return Steering(weights, _generous(ceiling, n_reference))


def learn_weights(scores: Mapping[str, Floats], is_reference: Mask) -> Weights:
    """Fit P(label) = c·σ(w·scores + b), with w >= 0, to standardised held-out scores."""
    names = _contenders(scores, is_reference)
    # A few weights need few rows, and these come shuffled.
    counts = np.where(is_reference, is_reference.cumsum(), (~is_reference).cumsum())
    rows = counts <= _ROWS_OF_EACH
    matrix = np.column_stack([scores[name][rows] for name in names])
    is_reference = is_reference[rows]

    def objective(parameters: Floats) -> tuple[float, Floats]:
        weights, intercept, ceiling = parameters[:-2], parameters[-2], expit(parameters[-1])
        truth = expit(matrix @ weights + intercept)
        labelled = ceiling * truth
        misfit = (labelled - is_reference) / (1 + 1e-9 - labelled)
        slope = misfit * (1 - truth)
        pull = _PULL_TO_EQUAL * (weights - weights.mean()) + 0.1 * weights
        loss = -np.log(np.where(is_reference, labelled, 1 - labelled) + 1e-12).sum()
        gradient = np.r_[slope @ matrix + pull, slope.sum(), misfit.sum() * (1 - ceiling)]
        return loss + pull @ weights / 2, gradient

    share = is_reference.mean()
    start = np.r_[
        np.full(len(names), 2 / len(names)), 0.7, logit(min(1.5, 0.5 + 0.5 / share) * share)
    ]
    bounds = [(0, None)] * len(names) + [(None, None), (logit(share), None)]
    best = minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 15}
    ).x
    return _pruned(names, best[:-2])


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


def _generous(ceiling: float, n_reference: int) -> float:
    """Raise an estimated ceiling: one too high costs a learner little, one too low a great deal."""
    error = ceiling * np.sqrt((1 - ceiling) / n_reference)
    return float(min(1, ceiling + _MARGIN * ceiling * (1 - ceiling) + _SIGMAS * error))
