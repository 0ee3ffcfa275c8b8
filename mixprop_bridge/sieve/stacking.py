"""Weigh scores by how well they pick out novel rows, while most labels are still masked."""

import numpy as np
from scipy.optimize import minimize

from mixprop_bridge.data.arrays import Floats, Mask

_RIDGE = 1.0
_PRIOR_KAPPA = 4.0  # keeps log κ near 0 where the scores cannot tell it from the intercept


def novelty_weights(
    scores: Floats, masked: Mask, mixture: Mask, n_mixture: int, n_held_back: int
) -> Floats:
    """Return a weight from 0 for each column of `scores`, by penalised maximum likelihood.

    The model is f/f0 = κ + exp(−w·scores − b). Its floor κ lets the weights serve the novel end of
    the order, where least squares would spend them on the ordinary rows.

    Args:
        scores: Held-out scores on the common scale, one row for each row of both samples.
        masked: The rows whose sample is unknown.
        mixture: The rows that are known to be from the mixture. The rest are from the reference.
        n_mixture: The size of the mixture. All of it was masked at first.
        n_held_back: How many reference rows were masked with it.
    """
    size, width = scores.shape
    design = np.column_stack([scores, np.ones(size)])

    def loss(point: Floats) -> tuple[float, Floats]:
        weights, log_kappa = point[:width], point[-1]
        ordinary = n_mixture * np.exp(log_kappa)
        novel = n_mixture * np.exp(np.clip(-design @ point[:-1], -30, 30))
        # Each is a density of rows, over the reference's density.
        in_mixture = ordinary + novel
        in_masked, in_all = in_mixture + n_held_back, in_mixture + size - n_mixture
        misfit = np.log(in_all).sum() - np.log(in_mixture) @ mixture - np.log(in_masked) @ masked
        slope = 1 / in_all - mixture / in_mixture - masked / in_masked
        gradient = np.r_[-(slope * novel) @ design, slope.sum() * ordinary]
        penalty = np.r_[_RIDGE * weights, 0, _PRIOR_KAPPA * log_kappa]
        return misfit + penalty @ point / 2, gradient + penalty

    start = np.r_[np.full(width, 1 / width), 2, -0.1]
    limits = [*[(0, None)] * width, (None, None), (-6, 0)]
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits).x[:width]
    return np.asarray(weights if weights.any() else start[:width])
