"""One front for SciPy's two interfaces to univariate distributions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.errors import InputError

_LOG_TINY = -708.0  # below this a density that was not computed in logs has lost its digits
_LOG_ZERO = -746.0
_ROUNDING = 64 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Component:
    """A SciPy distribution with fixed parameters."""

    source: Any

    @classmethod
    def of(cls, source: Any) -> "Component":
        """Wrap a distribution, or refuse what is not one."""
        if isinstance(source, stats.rv_continuous | stats.rv_discrete):
            if source.numargs:
                raise InputError(f"{source.name} needs its parameters: {source.shapes}.")
            source = source()
        if isinstance(source, type) or not hasattr(source, "support"):
            raise InputError(
                f"{source!r} is not a univariate distribution. Give one such as "
                "scipy.stats.norm(0, 1), or a vector of probabilities."
            )
        if np.shape(source.support()) != (2,) or np.isnan(source.support()).any():
            raise InputError("A distribution has invalid parameters. Give one valid value of each.")
        return cls(source)

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The ends of the support."""
        low, high = self.source.support()
        return float(low), float(high)

    @cached_property
    def median(self) -> float:
        """A point in the bulk. For a discrete distribution it is an atom."""
        return float(self.quantile(0.5))

    @cached_property
    def is_discrete(self) -> bool:
        """Whether the distribution has atoms rather than a density."""
        return hasattr(self.source, "pmf") and bool(self.source.pmf(self.median) > 0)

    def log_density(self, x: Floats) -> Floats:
        """The log of the density, or of the mass if the distribution is discrete."""
        return np.asarray(self.source.logpmf(x) if self.is_discrete else self.source.logpdf(x))

    def log_density_range(self, x: Floats) -> tuple[Floats, Floats]:
        """Limits on the log density that allow for rounding and for underflow to zero."""
        value = self.log_density(x)
        slack = _ROUNDING * np.abs(np.nan_to_num(value, posinf=0, neginf=0))
        inside = (self.ends[0] <= x) & (x <= self.ends[1])
        lost = inside & ~(value > _LOG_TINY) & ~(np.isfinite(value) & (value < _LOG_ZERO))
        return np.where(lost, -np.inf, value - slack), np.where(lost, _LOG_TINY, value + slack)

    def cdf(self, x: Floats) -> Floats:
        """P(X <= x)."""
        return np.asarray(self.source.cdf(x))

    def sf(self, x: Floats) -> Floats:
        """P(X > x)."""
        return np.asarray(self.source.sf(x) if self._is_classic else self.source.ccdf(x))

    def quantile(self, shares: Floats | float) -> Floats:
        """The inverse of `cdf`."""
        return np.asarray(self.source.ppf(shares) if self._is_classic else self.source.icdf(shares))

    def landmarks(self) -> Floats:
        """Points that cover the bulk closely, and each tail as far as floats reach."""
        if self.is_discrete:
            listed = getattr(getattr(self.source, "dist", None), "xk", None)
            if listed is not None:
                return np.asarray(listed - listed[0] + self.ends[0], dtype=float)
            steps = np.r_[np.arange(20_000), np.round(np.geomspace(20_000, 2**52, 2000))]
            low, high = self.ends
            points = np.r_[self.median - steps, self.median + steps, low + steps, high - steps]
            return np.asarray(points[np.isfinite(points) & (low <= points) & (points <= high)])
        bulk = self.quantile(np.linspace(0, 1, 1001)[1:-1])
        return np.concatenate([bulk, self.path(0, per_doubling=16), self.path(1, per_doubling=16)])

    def path(self, side: int, per_doubling: int = 1) -> Floats:
        """Points that run geometrically from the median to the lower (0) or upper (1) end."""
        end = self.ends[side]
        factors = 2 ** np.arange(0, 480, 1 / per_doubling)
        if np.isfinite(end):
            gaps = (self.median - end) / factors
            return np.asarray(end + gaps[np.abs(gaps) > 1e-8 * abs(end)])
        if self.is_discrete:
            return np.asarray(self.median + np.sign(end) * factors[factors < 2**52])
        spread = np.ptp(self.quantile(np.array([0.25, 0.75])))
        return np.asarray(self.median + np.sign(end) * spread * factors / 2)

    @property
    def _is_classic(self) -> bool:
        return hasattr(self.source, "ppf")
