"""The exact upper bound, by Buehler's construction. docs/guarantee.md has the proof."""

from math import ceil

import numpy as np

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.sieve.tally import Tally

_SHARES = (0.02, 0.08, *(1 - np.linspace(0.9, 0.12, 14) ** 2))  # closer together towards 1
_MAX_DRAWS = 500_000


def upper_bound(
    tally: Tally, delta: float, rng: np.random.Generator, *, rough: bool = False
) -> float:
    """Return a bound that lies below κ* with probability at most `delta`.

    It is the 1 − δ quantile of max_j V_(c_j+1) / U_(j), where c_j is the largest count at rank j
    that would look as extreme as the most extreme count observed. A `rough` one takes fewer draws,
    so it is as valid but varies more with the seed.
    """
    if len(tally.mixture) <= 2:  # one tie holds every row, so the order says nothing
        return 1.0
    n0, n1 = tally.n_reference, tally.n_mixture
    ranks = _grid(tally)
    shares = ranks if tally.is_exact else ranks / (n0 + 1)
    extreme = _limit(tally.mixture_above(ranks, rng), shares, n0, n1).min()
    counts = np.maximum.accumulate(_largest_counts(extreme, shares, n0, n1))

    n_draws = min(max(4000, ceil((2 if rough else 10) / delta)), _MAX_DRAWS)
    place = ceil((n_draws + 1) * (1 - delta))
    if counts[-1] >= n1 or place > n_draws:
        return 1.0
    v = _order_statistics(counts + 1, n1, n_draws, rng)
    u = ranks if tally.is_exact else _order_statistics(ranks, n0, n_draws, rng)
    return min(1.0, float(np.partition((v / u).max(axis=1), place - 1)[place - 1]))


def _grid(tally: Tally) -> Floats:
    """The ranks j at which rows are counted. They depend on the sample sizes alone."""
    shares = list(_SHARES)
    # κ* may show only in the far tail, so the grid reaches further as the samples grow.
    while shares[0] / 2.5 * min(tally.n_reference, tally.n_mixture) ** (2 / 3) >= 2:
        shares.insert(0, shares[0] / 2.5)
    if tally.is_exact:
        return np.array(shares)
    return np.unique(np.ceil(np.array(shares) * tally.n_reference))


def _limit(counts: Floats, shares: Floats, n0: float, n1: int) -> Floats:
    """An approximate upper limit L_j(a) for κ. It never falls as a grows, and L_j(n1) = ∞.

    With p = κ·u it is the larger root of (p − a/n1)² = z²·(p(1−p)/n1 + p²(1−u)/(u(n0+2))).
    """
    observed = counts / n1
    z = 2.1 + 0.6 * (1 - shares) ** 3  # stricter at the first ranks, which seldom give the bound
    # Capping the reference's noise keeps the root finite at the first few ranks.
    from_reference = np.minimum(z**2 * (1 - shares) / (shares * (n0 + 2)), 0.99)
    square = 1 + z**2 / n1 - from_reference
    half_linear = observed + z**2 / (2 * n1)
    root = (half_linear + np.sqrt(half_linear**2 - square * observed**2)) / square
    return np.where(counts < n1, root / shares, np.inf)


def _largest_counts(extreme: float, shares: Floats, n0: float, n1: int) -> Floats:
    """For each rank the largest count c with L_j(c) <= `extreme`, or −1, by bisection."""
    low, high = np.full(len(shares), -1.0), np.full(len(shares), float(n1))
    while (low < high).any():
        middle = np.ceil((low + high) / 2)
        fits = (middle == low) | (_limit(middle.clip(0), shares, n0, n1) <= extreme)
        low, high = np.where(fits, middle, low), np.where(fits, high, middle - 1)
    return low


def _order_statistics(ranks: Floats, size: float, n_draws: int, rng: np.random.Generator) -> Floats:
    """Draw the order statistics of `size` uniforms at sorted `ranks`. Rank 0 gives 0."""
    spacings = np.diff(np.r_[0, ranks, size + 1])
    sums = rng.standard_gamma(spacings, size=(n_draws, len(spacings))).cumsum(axis=1)
    return np.asarray(sums[:, :-1] / sums[:, -1:])
