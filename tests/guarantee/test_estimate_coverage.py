"""The bound through the whole engine, with families that do their worst within the rules."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import mixprop_bridge as mp
from misses import assert_covers
from toys import MEANS, normals

DELTA = 0.05


def fit_nearest(training):
    """Overfits completely: the rows that it has trained on go to the two ends of the order."""
    tree, signs = KDTree(training.features.matrix), np.where(training.is_reference, 1, -1)

    def score(features):
        distances, nearest = tree.query(features.matrix)
        return signs[nearest] / (1 + 100 * distances)

    return score


NEAREST = mp.Family(name="nearest", fit=fit_nearest)


def uppers(draw, families, n_runs=20, **options):
    """The bound for each of `n_runs` data sets, all with the default `rng`."""
    results = (
        mp.estimate(**draw(seed), families=families, n_jobs=1, **options) for seed in range(n_runs)
    )
    return np.array([result.upper for result in results])


def mixed(kappa, n0=100, n1=200, **options):
    return lambda seed: normals(kappa, n0, n1, seed=seed, **options)[0]


def test_separable_classes_are_covered_closely():
    found = uppers(mixed(0.4, 200, 400), [MEANS], 100, confidence=0.8)
    assert_covers(found, 0.4, 0.2)
    assert found.mean() < 0.46


@pytest.mark.parametrize("kappa", [0.5, 1.0])
@pytest.mark.parametrize(("n0", "n1"), [(20, 1000), (20, 20), (1000, 20)])
def test_coverage_at_any_sizes_with_a_family_that_overfits(kappa, n0, n1):
    assert_covers(uppers(mixed(kappa, n0, n1), [MEANS, NEAREST], 15), kappa, DELTA)


def test_with_no_reference_like_row_the_bound_is_small_but_not_zero():
    found = uppers(mixed(0.0, 200, 400, shift=20), [MEANS], 3)
    # No valid bound can rule out a κ at which 400 rows would often hold none.
    assert (found > 1 - DELTA ** (1 / 400)).all()
    assert (found < 0.04).all()


def test_coverage_when_rows_take_few_values():
    def draw(seed):
        return {name: (rows > 0).astype(int) for name, rows in mixed(1.0)(seed).items()}

    assert_covers(uppers(draw, [MEANS, NEAREST]), 1.0, DELTA)


def test_coverage_with_many_families_that_fit_noise():
    """The least of many bounds, or weights fitted to hidden labels, would find a lucky order."""
    families = [
        mp.Family(name=f"column {at}", fit=lambda _, at=at: lambda rows: rows.matrix[:, at])
        for at in range(16)
    ]
    assert_covers(uppers(mixed(1.0, 60, 60, n_columns=16), families, 30, confidence=0.8), 1.0, 0.2)


def test_a_rows_position_says_nothing_of_its_label():
    families = [
        mp.Family(name=name, fit=lambda _, sign=sign: lambda rows: sign * np.arange(len(rows)))
        for name, sign in [("first", -1), ("last", 1)]
    ]
    assert_covers(uppers(mixed(1.0), families), 1.0, DELTA)


def test_leak_tied_scores_break_afresh_for_each_data_set_under_one_seed():
    """With a seed alone, all data sets of one size would share a bound, right or wrong."""
    tied = mp.Family(name="tied", fit=lambda _: lambda features: np.zeros(len(features)))
    found = uppers(mixed(1.0), [tied], 40, confidence=0.5)
    assert_covers(found, 1.0, 0.5)
    assert len(set(found)) > 2


def test_leak_near_identical_rows_of_a_subject_count_once():
    def draw(seed):
        rng, samples = np.random.default_rng(seed), {}
        for name, subjects in mixed(1.0, 60, 60)(seed).items():
            rows = subjects.loc[subjects.index.repeat(6)]
            rows += rng.normal(scale=1e-3, size=rows.shape)
            samples[name] = rows.assign(subject=name + rows.index.astype(str)).reset_index(
                drop=True
            )
        return samples

    assert_covers(uppers(draw, [NEAREST], groups="subject"), 1.0, DELTA)
    counted = mp.estimate(**draw(0), families=[MEANS], groups="subject").evidence.order
    assert max(counted.n_reference, counted.n_mixture) <= 60


def test_max_bias_restores_coverage_when_only_severe_cases_are_known():
    def draw(seed):
        rng = np.random.default_rng(seed)
        # Healthy, mild and severe. Half of the cases are severe, so Γ = 2 and κ = 0.6.
        centres = {
            "mixture": rng.choice([0, 8, 16], 400, p=[0.4, 0.3, 0.3]),
            "reference": [16] * 200,
        }
        return {name: pd.DataFrame({"marker": rng.normal(at)}) for name, at in centres.items()}

    trusting, allowing = (uppers(draw, [MEANS], 15, max_bias=bias) for bias in (1, 2))
    assert (trusting < 0.6).all()
    assert_covers(allowing, 0.6, DELTA)
    assert allowing == pytest.approx(2 * trusting)
