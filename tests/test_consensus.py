"""The estimate from a pool, against samples whose share is known."""

import numpy as np
import pytest

from mixprop_bridge.sieve.consensus import consensus_estimate, estimate_from_values
from mixprop_bridge.sieve.tally import Tally


def scored(kappa, shift, n=1000):
    """Scores of n reference rows, then of n mixture rows of which exactly κ·n are like them."""
    scores = np.random.default_rng(0).normal(size=2 * n)
    scores[n + round(kappa * n) :] -= shift
    return scores, np.arange(2 * n) < n


@pytest.mark.parametrize("kappa", [0, 0.1, 0.5, 0.9])
def test_a_gap_between_the_classes_gives_the_share_above_it(kappa):
    assert estimate_from_values(*scored(kappa, shift=40)) == pytest.approx(
        kappa, abs=0.005 + 0.02 * kappa
    )


def test_the_values_may_be_on_any_linear_scale():
    scores, is_reference = scored(0.4, shift=3)
    expected = estimate_from_values(scores, is_reference)
    assert estimate_from_values(7 + 1e3 * scores, is_reference) == pytest.approx(expected)


def test_scores_that_all_tie_leave_every_row_like_the_reference():
    assert estimate_from_values(np.zeros(50), np.arange(50) < 20) == 1


@pytest.mark.parametrize(("n", "tolerance"), [(1000, 0.04), (1_000_000, 0.003)])
def test_misleading_values_and_a_useless_order_lose_their_say_as_samples_grow(n, tolerance):
    scores, is_reference = scored(0.4, shift=6, n=n)
    useless = Tally.from_scores(np.zeros(2 * n), is_reference)
    estimate = consensus_estimate(np.exp(3 * scores), is_reference, useless)
    assert estimate == pytest.approx(0.4, abs=tolerance)
