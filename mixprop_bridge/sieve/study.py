"""Everything that the engine learns from the rows that it holds in one pool."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.sieve.crossfit import CrossFit, cross_fit
from mixprop_bridge.sieve.panel import Panel
from mixprop_bridge.sieve.peeling import Orders, peel
from mixprop_bridge.sieve.pool import Pool
from mixprop_bridge.sieve.retry import despite_failures

MAX_POOLED = 50_000
_LEAST_TO_HOLD_OUT = 2_000
_TRAINING_ROWS = 10_000
_N_BINS = 4096

_Outcome = TypeVar("_Outcome")


@dataclass(frozen=True)
class Plan:
    """How many rows of each sample go into the pool. It depends on the sample sizes alone.

    Attributes:
        counts_rest: Whether the pool only trains, and the blend's order is that of all other rows
            under a frozen blend. Otherwise it is the peeled order of the pool.
    """

    n_reference: int
    n_mixture: int
    counts_rest: bool

    @classmethod
    def of(cls, n_reference: int, n_mixture: int) -> "Plan":
        sizes = (n_reference, n_mixture)
        if max(sizes) <= MAX_POOLED or min(sizes) < _LEAST_TO_HOLD_OUT:
            return cls(min(n_reference, MAX_POOLED), min(n_mixture, MAX_POOLED), counts_rest=False)
        # Training grows slowly with the data, so that the limit is κ* and time stays linear.
        most = max(_TRAINING_ROWS, round(10 * min(sizes) ** 0.5))
        return cls(min(n_reference // 3, most), min(n_mixture // 3, most), counts_rest=True)


@dataclass(frozen=True, eq=False)
class Study:
    """A pool's orders and its cross-fit."""

    panel: Panel
    pool: Pool
    plan: Plan
    orders: Orders
    fit: CrossFit

    @classmethod
    def of(cls, panel: Panel, pool: Pool, plan: Plan) -> "Study":
        # Orders come first: cross-fitting shows every label to a family that might remember it.
        orders = peel(panel, pool.features, pool.is_reference, refit=not plan.counts_rest)
        return cls._after_peeling(panel, pool, plan, orders)

    @classmethod
    def _after_peeling(cls, panel: Panel, pool: Pool, plan: Plan, orders: Orders) -> "Study":
        fit = cross_fit(
            panel, pool.features, pool.is_reference, steering=orders.steering, lean=plan.counts_rest
        )
        return cls(panel, pool, plan, orders, fit)

    @cached_property
    def bins(self) -> "Bins":
        """Bins in which to count rows that lie outside the pool."""
        return Bins.of(self.fit.scores)

    def apply(self, use: Callable[["Study"], _Outcome]) -> tuple["Study", _Outcome]:
        """Call `use`, which scores new rows. If a family fails there, blend again without it."""
        studies = chain([self], iter(self._blended_again, None))

        def attempt() -> tuple[Study, _Outcome]:
            study = next(studies)
            return study, use(study)

        return despite_failures(self.panel, attempt)

    def _blended_again(self) -> "Study":
        return self._after_peeling(self.panel, self.pool, self.plan, self.orders)


@dataclass(frozen=True, eq=False)
class Bins:
    """Narrow bins of scores, fixed before the rows that are counted in them are seen."""

    floors: Floats

    @classmethod
    def of(cls, scores: Floats) -> "Bins":
        ordered = np.sort(scores)
        return cls(np.unique(ordered[:: max(1, len(ordered) // _N_BINS)]))

    def count(self, scores: Floats) -> Ints:
        """Return how many scores fall in each bin, from the lowest."""
        below = np.searchsorted(np.sort(scores), self.floors[1:])
        return np.diff(below, prepend=0, append=len(scores))
