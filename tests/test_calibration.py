import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import mixprop_bridge as mp
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.tasks.residual import residual_weights
from toys import MEANS, normals


def scores(kappa, size):
    rng = np.random.default_rng(0)
    return rng.normal(size=size), rng.normal(size=size) - 3 * (np.arange(size) >= kappa * size)


@pytest.mark.parametrize("scale", [lambda s: s, lambda s: np.exp(9 * s), special.ndtr])
def test_it_finds_the_true_probabilities_on_any_scale(scale):
    reference, mixture = scores(0.4, 20_000)
    found = Calibration.from_scores(scale(reference), scale(mixture), 0.4)(scale(mixture))
    exact = special.expit(special.logit(0.4) + 3 * mixture + 4.5)
    assert np.abs(found - exact).mean() < 0.015
    assert found.mean() == pytest.approx(0.4)
    assert (np.diff(found[np.argsort(mixture)]) >= 0).all()


def test_three_values():
    reference, mixture = np.array([0, 20_000, 80_000]), np.array([40_000, 20_000, 40_000])
    found = Calibration.fit(np.arange(3.0), reference, mixture, 0.5)
    assert found(np.arange(3.0)) == pytest.approx([0, 0.5, 1], abs=0.02)


def test_a_known_reference_gives_masses():
    found = Calibration.fit(np.arange(2.0), np.array([0.2, 0.8]), np.array([6000, 4000]), 0.3)
    assert found(np.arange(2.0)) == pytest.approx([0.1, 0.6], abs=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kappa", [0, 0.3, 1])
@pytest.mark.parametrize("mixture", [[0.0, 0.0], [-np.inf, 0.0, np.inf], [-1e300, 5.0]])
def test_degenerate_scores_keep_the_mean(kappa, mixture):
    found = Calibration.from_scores(np.zeros(3), np.array(mixture), kappa)(np.array(mixture))
    assert found.mean() == pytest.approx(kappa, abs=1e-6)


def test_the_residual_weights_and_the_roc_describe_the_other_class():
    samples, _ = normals(0.4, 2000, 3000, shift=3)
    result = mp.estimate(**samples, families=[MEANS])
    assert result.residual_weights() @ samples["mixture"]["x0"] == pytest.approx(3, abs=0.15)
    curve = result.roc()
    power = 0.4 * 0.1 + 0.6 * stats.norm.cdf(stats.norm.ppf(0.1) + 3)
    assert np.interp(0.1, curve["alpha"], curve["beta"]) == pytest.approx(power, abs=0.03)
    assert curve.iloc[0].tolist() == pytest.approx([0, 0, 1 - result.kappa, 1 - result.upper])
    assert curve.iloc[-1].tolist() == [1, 1, 1, 1]


def test_there_are_no_residual_weights_without_another_class():
    with pytest.raises(mp.InputError, match="no other class"):
        residual_weights(pd.Series([1.0, 1.0]))
