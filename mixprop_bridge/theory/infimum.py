"""The essential infimum of a density ratio f/f0, also where it is reached only in a tail."""

from collections.abc import Iterator
from contextlib import contextmanager
from warnings import catch_warnings

import numpy as np
from scipy.special import logsumexp

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.theory.combination import Combination
from mixprop_bridge.theory.component import Component

_N_ZOOMS = 8
_TRUSTED_ERROR = 1e-7  # in a log ratio
_STEADY = 0.98  # a log ratio whose steps shrink more slowly than this has no finite limit


@contextmanager
def far_in_the_tails() -> Iterator[None]:
    """Silence the overflow and underflow that the callers allow for."""
    with np.errstate(all="ignore"), catch_warnings(action="ignore", category=RuntimeWarning):
        yield


def infimum(mixture: Combination, reference: Combination) -> float:
    """Return the least of the ratio on a grid, refined, and of its limits at the support's ends."""
    if mixture.is_discrete != reference.is_discrete:
        return 0.0
    with far_in_the_tails():
        points = landmarks(mixture, reference)
        ratios = _ratio(mixture, reference, points)
        found = [1.0, ratios.min(), *(_limit(mixture, reference, side) for side in (0, 1))]
        if not reference.is_discrete:
            for _ in range(_N_ZOOMS):
                left, right = points.take(ratios.argmin() + np.array([-1, 1]), mode="clip")
                points = _off_the_ends(np.linspace(left, right, 41), mixture, reference)
                if not len(points):
                    break
                ratios = _ratio(mixture, reference, points)
                found.append(ratios.min())
    return max(0.0, float(np.nanmin(found)))


def landmarks(mixture: Combination, reference: Combination) -> Floats:
    """Return rising points that cover every component of both distributions."""
    components = mixture.components + reference.components
    points = np.unique(np.concatenate([component.landmarks() for component in components]))
    return points if reference.is_discrete else _off_the_ends(points, mixture, reference)


def _off_the_ends(points: Floats, *distributions: Combination) -> Floats:
    """A density's value at the very end of its support is a convention, and carries no mass."""
    ends = [end for each in distributions for part in each.components for end in part.ends]
    return np.asarray(points[~np.isclose(points[:, None], ends, rtol=1e-12, atol=0).any(axis=1)])


def _ratio(mixture: Combination, reference: Combination, x: Floats) -> Floats:
    """The most that f/f0 can be at each point, so that rounding never makes a false minimum."""
    ratio = np.exp(_log_density(mixture, x, upper=True) - _log_density(reference, x, upper=False))
    return np.where(np.isnan(ratio), np.inf, ratio)


def _log_density(distribution: Combination, x: Floats, *, upper: bool) -> Floats:
    weights = np.array([[weight] for weight, _ in distribution.terms])
    logs = [part.log_density_range(x)[(weight > 0) == upper] for weight, part in distribution.terms]
    total, sign = logsumexp(logs, b=weights, axis=0, return_sign=True)
    return np.where(sign <= 0, -np.inf, total)


def _limit(mixture: Combination, reference: Combination, side: int) -> float:
    """The limit of f/f0 at one end of the reference's support, or NaN if there is none to take.

    It is taken for each pair of components, as Σ_i w_i / Σ_j (v_j / lim f_i/g_j). A sum's ratio can
    fall for a long way and still level off.
    """
    outermost = max if side else min
    last = outermost(reference.components, key=lambda part: part.ends[side])
    if reference.is_discrete and np.isfinite(last.ends[side]):
        return np.nan
    path = last.path(side)
    reaching = [term for term in reference.terms if term[1].ends[side] == last.ends[side]]
    return float(
        sum(
            weight / sum(share / _pair_limit(top, bottom, path) for share, bottom in reaching)
            for weight, top in mixture.terms
        )
    )


def _pair_limit(top: Component, bottom: Component, path: Floats) -> np.float64:
    """The limit of a ratio along a geometric path, from its last steps that rounding has spared."""
    top_low, top_high = top.log_density_range(path)
    bottom_low, bottom_high = bottom.log_density_range(path)
    if len(path) and np.isneginf(top_high[-1]):
        return np.float64(0)
    trusted = (top_high - top_low) + (bottom_high - bottom_low) < _TRUSTED_ERROR
    logs = (top_high - bottom_low)[trusted]
    if len(logs) < 3:
        return np.float64(np.nan)
    before, step = np.diff(logs[-3:])
    if abs(step) < 10 * _TRUSTED_ERROR:
        return np.float64(np.exp(logs[-1]))
    if before * step <= 0:
        return np.float64(np.nan)
    if step / before < _STEADY:
        # Aitken's rule sums the steps that are left as a geometric series.
        return np.float64(np.exp(logs[-1] + step**2 / (before - step)))
    return np.float64(np.inf if step > 0 else 0)
