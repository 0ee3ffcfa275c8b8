"""What the engine does beyond the guarantee: steering, large tables and scales."""

import numpy as np
import pytest

import mixprop_bridge as mp
from mixprop_bridge.sieve.blend import standardised
from mixprop_bridge.sieve.study import Plan
from toys import MEANS, normals


def noise(number):
    def fit(training):
        frequency = training.rng.uniform(1e3, 1e4)
        return lambda features: np.sin(frequency * features.matrix[:, 1])

    return mp.Family(name=f"noise{number}", fit=fit)


def test_useless_families_get_no_weight_and_cost_little():
    samples, truth = normals(shift=3)
    alone = mp.estimate(**samples, families=[MEANS])
    crowded = mp.estimate(**samples, families=[MEANS, *map(noise, range(20))])
    assert crowded.families.loc["means", "weight"] == 1
    assert crowded.upper - truth.mean() <= 1.1 * (alone.upper - truth.mean())


def test_families_are_told_roughly_the_true_ceiling():
    ceilings = []

    def fit(training):
        ceilings.append(training.ceiling)
        return MEANS.fit(training)

    samples, truth = normals(0.5, 1000, 2000)
    mp.estimate(**samples, families=[mp.Family(name="spy", fit=fit)], n_jobs=1)
    assert ceilings[0] == 1
    assert 0 < ceilings[-1] - 1000 / (1000 + truth.sum()) < 0.06


def test_a_family_never_gets_more_rows_than_it_can_use():
    sizes = []

    def fit(training):
        sizes.append((len(training.features), training.is_reference.sum()))
        return MEANS.fit(training)

    mp.estimate(**normals()[0], families=[mp.Family(name="small", fit=fit, max_rows=60)])
    assert set(sizes) == {(60, 30)}


def test_a_large_table_counts_the_rows_that_did_not_train():
    samples, truth = normals(0.3, 60_000, 90_000, shift=4)
    result = mp.estimate(**samples, families=[MEANS])
    plan, order = Plan.of(60_000, 90_000), result.evidence.order
    assert order.n_reference == 60_000 - plan.n_reference
    assert order.n_mixture == 90_000 - plan.n_mixture
    assert result.kappa == pytest.approx(truth.mean(), abs=0.005)
    assert result.upper < truth.mean() + 0.012
    assert np.mean((result.rows["p_reference"] > 0.5) == truth) > 0.97


@pytest.mark.parametrize("stretch", [np.exp, np.cbrt, lambda x: 1e200 * x, lambda x: x**9])
def test_the_common_scale_keeps_the_order(stretch):
    scaled = standardised(stretch(np.linspace(-3, 3, 500)))
    assert (np.diff(scaled) > 0).all()
    assert (scaled.mean(), scaled.std()) == pytest.approx((0, 1))


@pytest.mark.parametrize(
    ("sizes", "counted"),
    [((20, 2400), (16, 2300)), ((120, 600), (100, 560)), ((600, 120), (500, 100))],
)
def test_few_rows_are_kept_from_the_count(sizes, counted):
    order = mp.estimate(**normals(0.4, *sizes)[0], families=[MEANS]).evidence.order
    assert (order.n_reference, order.n_mixture) == counted


@pytest.mark.parametrize("n_failing", [0, 1])
def test_a_large_table_is_scored_only_by_the_families_that_add_something(n_failing):
    def column(name, position, max_rows, n_calls=100):
        def fit(training):
            signs = iter([-1] * n_calls)
            return lambda features: next(signs) * features.matrix[:, position]

        return mp.Family(name=name, fit=fit, max_rows=max_rows)

    samples, truth = normals(n_reference=20_000, n_mixture=60_000, shift=2)
    samples["mixture"].loc[~truth, "x1"] += 2
    families = [column("quick", 0, 9000), column("slow twin", 0, 100), column("slow", 1, 100)]
    families += [column("quickest twin", 0, 10**6, n_calls=1)] * n_failing
    table = mp.estimate(**samples, families=families).families
    assert table["error"].count() == n_failing
    assert set(table.index[table["weight"] > 0]) == {"quick", "slow"}
