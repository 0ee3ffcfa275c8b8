"""Weigh scores by how well they pick out novel rows, while most labels are still masked."""

import numpy as np
from scipy.optimize import minimize

from mixprop_bridge.data.arrays import Floats, Mask

_RIDGE = 3.0
_PRIOR_KAPPA = 4.0  # keeps log κ near 0 where the scores cannot tell it from the intercept


def novelty_weights(
    scores: Floats, prior: Floats, masked: Mask, mixture: Mask, n_mixture: int, n_held_back: int
) -> Floats:
    """Return a weight from 0 for each column of `scores`, by penalised maximum likelihood.

    The model is f/f0 = κ + exp(−w·scores − b). Its floor κ lets the weights serve the novel end of
    the order, where least squares would spend them on the ordinary rows.

    Args:
        scores: Held-out scores, one row for each row of both samples.
        prior: The weights to lean towards while there is little evidence.
        masked: The rows whose sample is unknown.
        mixture: The rows that are known to be from the mixture. The rest are from the reference.
        n_mixture: The size of the mixture. All of it was masked at first.
        n_held_back: How many reference rows were masked with it.
    """
    size, width = scores.shape
    # The unit is the spread on the novel side, which a heap of near copies cannot inflate.
    low, middle = np.quantile(scores, [0.05, 0.5], axis=0)
    units = np.maximum((middle - low) / 1.645, 0.1 * scores.std(axis=0)) + 1e-9
    design = np.column_stack([(scores - middle) / units, np.ones(size)])
    centre, stiffness = np.r_[prior, 0, 0], np.r_[np.full(width, _RIDGE), 0, _PRIOR_KAPPA]

    def loss(point: Floats) -> tuple[float, Floats]:
        ordinary = n_mixture * np.exp(point[-1])
        novel = n_mixture * np.exp(np.clip(-design @ point[:-1], -30, 30))
        # Each is a density of rows, over the reference's density.
        in_mixture = ordinary + novel
        in_masked, in_all = in_mixture + n_held_back, in_mixture + size - n_mixture
        misfit = np.log(in_all).sum() - np.log(in_mixture) @ mixture - np.log(in_masked) @ masked
        slope = 1 / in_all - mixture / in_mixture - masked / in_masked
        gradient = np.r_[-(slope * novel) @ design, slope.sum() * ordinary]
        penalty = stiffness * (point - centre)
        return misfit + penalty @ (point - centre) / 2, gradient + penalty

    start = np.r_[prior, 2, -0.1]
    limits = [*[(0, None)] * width, (None, None), (-6, 0)]
    weights = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits).x[:width]
    return np.asarray((weights if weights.any() else prior) / units)
