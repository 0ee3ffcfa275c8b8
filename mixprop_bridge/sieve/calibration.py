"""From a row's score to the probability that it came from the reference's distribution."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, isotonic_regression

from mixprop_bridge.data.arrays import Floats, Ints

_SHARPNESS = 8  # of the smooth cap at 1; a hard cap would hand out certainty


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising map from score to P(reference-like | score) for a row of the mixture."""

    scores: Floats
    probabilities: Floats

    @classmethod
    def fit(
        cls, scores: Floats, reference: Ints | Floats, mixture: Ints, kappa: float
    ) -> "Calibration":
        """Fit to the samples' counts at rising `scores`. The mixture's mean probability is κ.

        The probability is κ times the ratio of the reference's density to the mixture's.
        """
        weights = reference / reference.sum() + mixture / mixture.sum()
        filled = weights > 0
        scores, mixture, weights = scores[filled], mixture[filled], weights[filled]
        fit = isotonic_regression(reference[filled] / reference.sum() / weights, weights=weights)
        starts = fit.blocks[:-1]
        knots = np.add.reduceat(scores * weights, starts) / fit.weights
        balance = fit.x[starts].clip(1e-4, 1 - 1e-4)
        ratio = balance / (1 - balance)

        def probabilities(log_scale: float) -> Floats:
            uncapped = np.exp(log_scale) * ratio
            return np.asarray(uncapped / (1 + uncapped**_SHARPNESS) ** (1 / _SHARPNESS))

        def excess(log_scale: float) -> float:
            mean = np.average(np.interp(scores, knots, probabilities(log_scale)), weights=mixture)
            return float(mean - np.clip(kappa, 1e-8, 1 - 1e-8))

        return cls(knots, probabilities(brentq(excess, -40, 20)).clip(0, 1))

    @classmethod
    def from_scores(cls, reference: Floats, mixture: Floats, kappa: float) -> "Calibration":
        """Fit to each sample's held-out scores."""
        levels, blocks = np.unique(np.r_[reference, mixture], return_inverse=True)
        parts = np.split(blocks, [len(reference)])
        in_reference, in_mixture = (np.bincount(part, minlength=len(levels)) for part in parts)
        return cls.fit(levels, in_reference, in_mixture, kappa)

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores, self.scores, self.probabilities))
