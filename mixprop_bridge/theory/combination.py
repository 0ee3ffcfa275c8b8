"""Weighted sums of SciPy distributions: mixtures and, with a negative weight, residuals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.theory.component import Component

_CANCELLED = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Combination:
    """The distribution Σ weight·component. Its methods are named as in `scipy.stats`."""

    terms: tuple[tuple[float, Component], ...]

    @classmethod
    def of(cls, distribution: Any) -> "Combination":
        """Return any univariate SciPy distribution as a sum."""
        if isinstance(distribution, cls):
            return distribution
        if isinstance(distribution, stats.Mixture):
            return cls.weighted(zip(distribution.weights, distribution.components, strict=True))
        return cls(((1.0, Component.of(distribution)),))

    @classmethod
    def weighted(cls, parts: Iterable[tuple[float, Any]]) -> "Combination":
        """Sum weighted distributions. A component that occurs twice becomes one term."""
        terms: dict[int, tuple[float, Component]] = {}
        for outer, distribution in parts:
            for inner, component in cls.of(distribution).terms:
                before = terms.get(id(component.source), (0.0,))[0]
                weight = before + float(outer * inner)
                cancels = abs(weight) <= _CANCELLED * abs(before)
                terms[id(component.source)] = (0.0 if cancels else weight, component)
        kept = tuple(term for term in terms.values() if term[0])
        if len({component.is_discrete for _, component in kept}) > 1:
            raise InputError("Discrete and continuous distributions cannot be mixed. Use one kind.")
        return cls(kept)

    @property
    def components(self) -> list[Component]:
        """The terms without their weights."""
        return [component for _, component in self.terms]

    @property
    def is_discrete(self) -> bool:
        """Whether the distribution has atoms rather than a density."""
        return self.components[0].is_discrete

    def pdf(self, x: ArrayLike) -> Floats:
        """The density, or the mass if the distribution is discrete."""
        return self._sum(lambda part, points: np.exp(part.log_density(points)), x).clip(0)

    def pmf(self, x: ArrayLike) -> Floats:
        """P(X = x)."""
        return self.pdf(x) if self.is_discrete else np.zeros(np.shape(x))

    def support(self) -> tuple[float, float]:
        """The ends of an interval that holds all the mass."""
        lows, highs = zip(*(component.ends for component in self.components), strict=True)
        return min(lows), max(highs)

    def cdf(self, x: ArrayLike) -> Floats:
        """P(X <= x)."""
        return self._sum(Component.cdf, x).clip(0, 1)

    def sf(self, x: ArrayLike) -> Floats:
        """P(X > x)."""
        return self._sum(Component.sf, x).clip(0, 1)

    def mean(self) -> float:
        """The expectation."""
        return float(sum(weight * component.source.mean() for weight, component in self.terms))

    def rvs(self, size: int, random_state: int | np.random.Generator | None = None) -> Floats:
        """Draw from the positive terms, and reject the share that the negative ones take away."""
        rng = np.random.default_rng(random_state)
        cover = Combination(tuple(term for term in self.terms if term[0] > 0))
        weights = np.array([weight for weight, _ in cover.terms])
        draws = np.empty(0)
        while len(draws) < size:
            counts = rng.multinomial(size, weights / weights.sum())
            x = np.concatenate(
                [
                    component.quantile(rng.random(count))
                    for component, count in zip(cover.components, counts, strict=True)
                ]
            )
            draws = np.r_[draws, x[rng.random(size) * cover.pdf(x) <= self.pdf(x)]]
        return rng.permutation(draws)[:size]

    def __repr__(self) -> str:
        weights = ", ".join(f"{weight:.4g}" for weight, _ in self.terms)
        return f"Combination(weights=[{weights}])"

    def _sum(self, function: Callable[[Component, Floats], Floats], x: ArrayLike) -> Floats:
        points = np.asarray(x, dtype=float)
        return np.asarray(sum(weight * function(part, points) for weight, part in self.terms))
