"""`estimate_from_scores`, and through it the point estimate."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixprop_bridge as mp
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.tally import Tally


def p_values(nulls=1600, effects=400, seed=0):
    rng = np.random.default_rng(seed)
    return np.r_[rng.random(nulls), stats.norm.sf(rng.normal(3, 1, effects))]


@pytest.mark.parametrize("uniform", [stats.uniform(), stats.Uniform(a=0, b=1)])
def test_the_share_of_true_nulls(uniform):
    p = pd.Series(p_values(), index=np.arange(2000) + 7)
    result = mp.estimate_from_scores(mixture=p, reference=uniform)
    assert result.kappa == pytest.approx(0.8, abs=0.03)
    assert 0.8 <= result.upper < 0.87
    assert result.n_reference is None
    assert result.rows.index.equals(p.index)
    assert result.rows["p_reference"][p < 1e-4].max() < 0.1
    assert result.rows["p_reference"][p > 0.5].min() > 0.9


def test_an_exact_reference_is_tighter_than_a_sample_of_it():
    def mean_upper(reference_for):
        draws = [(p_values(seed=seed), reference_for(seed)) for seed in range(10)]
        return np.mean([mp.estimate_from_scores(mixture=p, reference=r).upper for p, r in draws])

    exact = mean_upper(lambda seed: stats.uniform())
    assert exact < mean_upper(lambda seed: np.random.default_rng(seed + 99).random(100)) - 0.01


def test_p_values_with_an_empty_upper_tail():
    result = mp.estimate_from_scores(mixture=np.linspace(0, 0.3, 500), reference=stats.uniform())
    assert result.kappa <= result.upper < 0.03


def test_neither_row_order_nor_the_scale_of_scores_matters():
    p, nulls = p_values(), np.random.default_rng(1).random(500)
    plain = mp.estimate_from_scores(mixture=p, reference=nulls)
    turned = mp.estimate_from_scores(mixture=p[::-1], reference=nulls[::-1])
    assert (turned.kappa, turned.upper) == (plain.kappa, plain.upper)
    assert mp.estimate_from_scores(mixture=np.log(p), reference=np.log(nulls)).kappa == plain.kappa


@pytest.mark.parametrize(
    ("mixture", "reference", "cause"),
    [
        (np.r_[p_values(), np.nan], stats.uniform(), "1 missing or infinite"),
        (-np.log10(p_values()), stats.uniform(), "between 0 and 1"),
        (1 - p_values(), stats.uniform(), "negate"),
        (p_values()[:5], stats.uniform(), "at least 20"),
        (p_values().reshape(-1, 2), stats.uniform(), "2 columns"),
        (["low"] * 30, stats.uniform(), "vector of numbers"),
        (p_values(), stats.beta, "parameters"),
        (p_values(), stats.norm(0, -1), "valid parameters"),
    ],
)
def test_bad_scores_are_refused(mixture, reference, cause):
    with pytest.raises(mp.InputError, match=cause):
        mp.estimate_from_scores(mixture=mixture, reference=reference)


def cells_of_normal(mean):
    return np.diff(np.r_[0, stats.norm.cdf(np.linspace(-5, 12, 400) - mean), 1])


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (cells_of_normal(0), cells_of_normal(1.5)),
        (cells_of_normal(0), cells_of_normal(8)),
        (np.array([0.5, 0.3, 0.2]), np.array([0, 0.3, 0.7])),
        (np.array([0.1, 0.4, 0.5]), np.array([0, 0.2, 0.8])),
    ],
)
def test_the_estimate_converges(own, other):
    rng = np.random.default_rng(0)

    def error(n):
        draws = [
            Tally.from_counts(rng.multinomial(n, own), rng.multinomial(n, 0.4 * own + 0.6 * other))
            for _ in range(10)
        ]
        return np.mean([abs(point_estimate(tally) - 0.4) for tally in draws])

    assert error(10**8) < min(0.003, error(10**3) / 10)


@pytest.mark.parametrize("n", [10**4, 10**5])
def test_the_estimate_follows_a_discrete_curve_round_two_corners(n):
    own, other = np.array([0.4, 0.5, 0.1]), np.array([0, 0.2, 0.8])
    tally = Tally.from_counts(n * own, n * (0.4 * own + 0.6 * other))
    assert point_estimate(tally) == pytest.approx(0.4, abs=0.01)
