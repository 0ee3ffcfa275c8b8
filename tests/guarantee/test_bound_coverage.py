"""The bound on a given order, where thousands of runs are cheap."""

import numpy as np
import pytest
from scipy import stats

import mixprop_bridge as mp
from misses import assert_covers
from mixprop_bridge.sieve.bound import upper_bound
from mixprop_bridge.sieve.tally import Tally


def separable(kappa, n0, n1, rng, levels=None):
    """The worst case: every other row lies below every reference-like row."""
    scores = rng.random(n0 + n1) if levels is None else rng.integers(levels, size=n0 + n1)
    is_reference = np.arange(n0 + n1) < n0
    is_other = ~is_reference & (rng.random(n0 + n1) >= kappa)
    return Tally.from_scores(np.where(is_other, -1.0, scores), is_reference)


def bounds(kappa, n0, n1, delta, n_runs, levels=None):
    rng = np.random.default_rng([n0, n1])
    return np.array(
        [upper_bound(separable(kappa, n0, n1, rng, levels), delta, rng) for _ in range(n_runs)]
    )


def test_the_worst_case_spends_the_error_budget_and_no_more():
    found = bounds(0.4, 200, 400, 0.05, 1500)
    assert_covers(found, 0.4, 0.05)
    assert np.mean(found < 0.4) > 0.025


@pytest.mark.parametrize("kappa", [0.3, 1.0])
@pytest.mark.parametrize(("n0", "n1"), [(20, 1000), (20, 20), (1000, 1000), (1000, 20)])
def test_coverage_at_any_sizes(kappa, n0, n1):
    assert_covers(bounds(kappa, n0, n1, 0.1, 250), kappa, 0.1)


@pytest.mark.parametrize(("kappa", "levels"), [(0.5, 1), (1.0, 2), (0.5, 5)])
def test_coverage_with_heavy_ties(kappa, levels):
    assert_covers(bounds(kappa, 30, 300, 0.1, 200, levels), kappa, 0.1)


def test_scores_that_are_all_tied_give_the_trivial_bound():
    """There is one such data set for each size, so its digest cannot freshen the tie-breaks."""
    for size in range(20, 40):
        tied = np.zeros(size)
        assert mp.estimate_from_scores(mixture=tied, reference=tied, confidence=0.5).upper == 1


def test_coverage_with_a_known_reference_distribution():
    rng = np.random.default_rng(0)
    tails = np.where(rng.random((400, 100)) < 0.6, rng.random((400, 100)), 1.0)
    found = [upper_bound(Tally.from_tail_probabilities(row), 0.1, rng) for row in tails]
    assert_covers(found, 0.6, 0.1)


def test_coverage_with_a_known_reference_distribution_that_has_atoms():
    rng, coin = np.random.default_rng(0), stats.bernoulli(0.3)
    results = [
        mp.estimate_from_scores(mixture=coin.rvs(200, random_state=rng), reference=coin)
        for _ in range(20)
    ]
    assert_covers([result.upper for result in results], 1.0, 0.05)


def test_with_no_reference_like_row_the_bound_is_that_of_clopper_and_pearson():
    found = upper_bound(Tally.from_tail_probabilities(np.ones(100)), 0.05, np.random.default_rng(0))
    assert found == pytest.approx(1 - 0.05 ** (1 / 100), rel=0.1)


def test_a_budget_too_small_to_simulate_gives_the_trivial_bound():
    rng = np.random.default_rng(0)
    assert upper_bound(separable(0.0, 20, 20, rng), 1e-12, rng) == 1.0


def test_leak_the_bound_never_falls_as_mixture_rows_move_to_the_top():
    """A limit that falls at a = n1 takes the strongest evidence for κ = 1 as evidence against."""
    found = []
    for on_top in range(21):
        tally = Tally.from_counts(np.array([0, 1000, 0]), np.array([on_top, 0, 20 - on_top]))
        found.append(upper_bound(tally, 0.05, np.random.default_rng(0)))
    assert np.diff(found).min() > -0.01
    assert found[0] < 0.2
    assert found[-1] == 1.0


def test_leak_the_grid_depends_on_the_sizes_alone():
    grids = set()

    class Watched(Tally):
        def mixture_above(self, ranks, rng=None):
            grids.add(tuple(ranks))
            return super().mixture_above(ranks, rng)

    rng = np.random.default_rng(0)
    for kappa, levels in [(0.0, None), (0.3, None), (1.0, None), (1.0, None), (0.7, 3)]:
        tally = separable(kappa, 300, 500, rng, levels)
        upper_bound(Watched(tally.reference, tally.mixture), 0.05, rng)
    assert len(grids) == 1
