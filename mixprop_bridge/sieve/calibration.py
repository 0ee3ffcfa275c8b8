"""From a row's score to the probability that it came from the reference's distribution."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, logit, ndtri

from mixprop_bridge.data.arrays import Floats, Ints

_N_KNOTS = 256
_FEWEST_PIECES = 10
_STIFFNESS = 2.0  # against changes of slope
_RIDGE = 0.06  # against steep slopes, which would hand out certainty
_LEAST_SLOPE = 0.01  # so that the probabilities keep the scores' order
_RANKS_HANDICAP = 6.0  # in log likelihood: a learner's own scale is informative
_EDGE = 1e-8


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising map from score to P(reference-like | score) for a row of the mixture."""

    scores: Floats
    probabilities: Floats

    @classmethod
    def fit(
        cls,
        scores: Floats,
        reference: Ints | Floats,
        mixture: Ints,
        kappa: float,
        *,
        match_mean: bool = True,
    ) -> "Calibration":
        """Fit to the samples' counts at rising `scores`. A known reference gives masses instead.

        The probability p is κ times the ratio of the reference's density to the mixture's, so a row
        is from the reference sample with odds p·n0/(κ·n1). The logit of p is fitted to that
        likelihood as a rising spline. `match_mean` then shifts it to make the mixture's mean κ.
        """
        kappa = inside(kappa)
        if reference.sum() < 1.5:
            reference = reference * 100.0 * mixture.sum()
        knots, in_reference, in_mixture = _condense(scores, reference, mixture)
        weights = in_reference / in_reference.sum() + in_mixture / in_mixture.sum()
        ranks = ndtri((weights.cumsum() - weights / 2) / weights.sum())
        (own_loss, on_own_scale), (rank_loss, on_ranks) = (
            _fit_logits(scale, in_reference, in_mixture, kappa) for scale in (knots, ranks)
        )
        logits = on_own_scale if own_loss <= rank_loss + _RANKS_HANDICAP else on_ranks

        def excess(shift: float) -> float:
            return float(np.average(expit(logits + shift), weights=in_mixture) - kappa)

        reach = 25 + np.abs(logits).max()
        return cls(knots, expit(logits + (brentq(excess, -reach, reach) if match_mean else 0)))

    @classmethod
    def from_scores(
        cls, reference: Floats, mixture: Floats, kappa: float, *, match_mean: bool = True
    ) -> "Calibration":
        """Fit to each sample's held-out scores."""
        levels, blocks = np.unique(np.r_[reference, mixture], return_inverse=True)
        parts = np.split(blocks, [len(reference)])
        in_reference, in_mixture = (np.bincount(part, minlength=len(levels)) for part in parts)
        return cls.fit(levels, in_reference, in_mixture, kappa, match_mean=match_mean)

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores, self.scores, self.probabilities))


def inside(share: float) -> float:
    """Keep a share just off 0 and 1, so that its odds are finite."""
    return float(np.clip(share, _EDGE, 1 - _EDGE))


def _condense(
    scores: Floats, reference: Ints | Floats, mixture: Ints
) -> tuple[Floats, Floats, Floats]:
    """Share each count between its two nearest knots, which keeps the mean of any interpolant."""
    weights = reference / reference.sum() + mixture / mixture.sum()
    filled = weights > 0
    scores, running = scores[filled].astype(float).clip(-1e100, 1e100), weights[filled].cumsum()
    # The second set of knots reaches far into both tails.
    shares = np.r_[np.linspace(0, 1, _N_KNOTS), expit(np.linspace(-12, 12, 49))]
    knots = np.unique(scores[np.searchsorted(running, shares * running[-1])])
    left, part = np.divmod(np.interp(scores, knots, np.arange(len(knots))), 1)
    both = np.r_[left, left + 1].astype(np.intp)
    in_reference, in_mixture = (
        np.bincount(both, np.r_[counts * (1 - part), counts * part])[: len(knots)]
        for counts in (reference[filled], mixture[filled])
    )
    return knots, in_reference.astype(float), in_mixture.astype(float)


def _fit_logits(
    scale: Floats, reference: Floats, mixture: Floats, kappa: float
) -> tuple[float, Floats]:
    """Return the penalised loss and the logits of the best rising broken line on `scale`."""
    both, n0, n1 = reference + mixture, reference.sum(), mixture.sum()
    size = n0 + n1
    centred = scale - np.average(scale, weights=both)
    x = centred / (np.sqrt(np.average(centred**2, weights=both)) or 1)
    n_pieces = max(_FEWEST_PIECES, round(min(n0, n1) ** (1 / 3) / 2))
    corners = np.linspace(x[0], x[-1], n_pieces + 1)
    ramps = np.clip(x[:, None] - corners[:-1], 0, np.diff(corners))
    design = np.column_stack([np.ones(len(x)), ramps - np.average(ramps, axis=0, weights=both)])
    slopes = np.eye(n_pieces + 1)[1:]
    bends = np.diff(slopes, axis=0)
    penalty = _STIFFNESS * bends.T @ bends + _RIDGE / n_pieces * slopes.T @ slopes

    def objective(line: Floats) -> tuple[float, Floats]:
        logits = design @ line
        log_odds = np.log(n0 / n1 / kappa) - np.logaddexp(0, -logits)
        loss = both @ np.logaddexp(0, log_odds) - reference @ log_odds
        misfit = (both * expit(log_odds) - reference) * expit(-logits)
        pull = penalty @ line
        # Means, because a sum's huge first step would strand the search where p is flat.
        return (loss + line @ pull / 2) / size, (misfit @ design + pull) / size

    start = np.r_[logit(kappa), np.full(n_pieces, 2.0)]
    bounds = [(None, None)] + [(_LEAST_SLOPE, None)] * n_pieces
    options = {"maxiter": 100, "ftol": 1e-5 / size, "gtol": 1e-4 / size}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return best.fun * size, design @ best.x
