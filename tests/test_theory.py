import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixprop_bridge as mp
from mixprop_bridge import theory

pytestmark = pytest.mark.filterwarnings("error")


def wider_normal(mean, sigma):
    return np.exp(-(mean**2) / (2 * (sigma**2 - 1))) / sigma


KNOWN = {
    "shifted normal": (stats.norm(1), stats.norm(), 0),
    "barely shifted normal": (stats.norm(1e-4), stats.norm(), 0),
    "narrower normal": (stats.norm(0, 0.999), stats.norm(), 0),
    "wider normal": (stats.norm(1, 2), stats.norm(), wider_normal(1, 2)),
    "minimum at 50 sigma": (stats.norm(0.1, 1.001), stats.norm(), wider_normal(0.1, 1.001)),
    "far from the origin": (stats.norm(1e6 + 1, 2), stats.norm(1e6), wider_normal(1, 2)),
    "tiny units": (stats.norm(1e-9, 2e-9), stats.norm(0, 1e-9), wider_normal(1, 2)),
    "identical": (stats.norm(), stats.norm(), 1),
    "new interface": (stats.Normal(mu=1, sigma=2), stats.Normal(), wider_normal(1, 2)),
    "unfrozen": (stats.norm(0, 2), stats.norm, 0.5),
    "smaller support": (stats.uniform(0, 0.999999), stats.uniform(), 0),
    "larger support": (stats.uniform(0, 4), stats.uniform(1, 1), 0.25),
    "shared end": (stats.uniform(0.1, 0.7), stats.uniform(0.3, 0.5), 5 / 7),
    "slower decay": (stats.expon(scale=2), stats.expon(), 0.5),
    "faster decay": (stats.expon(scale=0.999), stats.expon(), 0),
    "density that underflows": (stats.laplace(), stats.norm(), np.sqrt(np.pi / 2 / np.e)),
    "ratio that outlives underflow": (stats.laplace(0, 0.999), stats.laplace(), 0),
    "level tail": (stats.laplace(1), stats.laplace(), np.exp(-1)),
    "limit in a tail": (stats.logistic(1), stats.logistic(), np.exp(-1)),
    "heavy tails": (stats.cauchy(0, 0.5), stats.cauchy(), 0.5),
    "slightly lighter tails": (stats.t(5.01), stats.t(5), 0),
    "slow fall at an end": (stats.beta(2, 2.01), stats.beta(2, 2), 0),
    "slow fall in a tail": (stats.gamma(2), stats.gamma(2.01), 0),
    "lognormal": (stats.lognorm(2, scale=np.e), stats.lognorm(1), wider_normal(1, 2)),
    "zero in the middle": (stats.dweibull(2, 0.3, 5), stats.uniform(-1, 2), 0),
    "larger poisson": (stats.poisson(3), stats.poisson(2), np.exp(-1)),
    "smaller poisson": (stats.poisson(1.99), stats.poisson(2), 0),
    "binomial": (stats.binom(10, 0.4), stats.binom(10, 0.5), 0.8**10),
    "geometric": (stats.geom(0.2), stats.geom(0.5), 0.4),
    "listed atoms": (
        stats.rv_discrete(values=([0.5, 2.25], [0.2, 0.8])),
        stats.rv_discrete(values=([0.5, 2.25], [0.5, 0.5])),
        0.4,
    ),
}


@pytest.mark.parametrize("case", KNOWN)
def test_max_proportion_of_scipy_distributions_and_their_mixtures(case):
    other, reference, expected = KNOWN[case]
    assert theory.max_proportion(other, reference) == pytest.approx(expected, abs=1e-6)
    assert theory.is_irreducible(other, reference) == (expected == 0)
    mixture = theory.mix(0.3, reference, other)
    assert theory.max_proportion(mixture, reference) == pytest.approx(
        0.3 + 0.7 * expected, abs=1e-6
    )


def test_scipy_mixtures_work_on_either_side():
    left, middle, right = (stats.Normal(mu=mean) for mean in (-2, 0, 2))
    mixture = stats.Mixture([left, middle, right], weights=[0.1, 0.5, 0.4])
    assert theory.max_proportion(mixture, right) == pytest.approx(0.4)
    assert theory.max_proportion(mixture, stats.Mixture([left, right])) == pytest.approx(0.2)


def test_atoms_and_densities_share_nothing():
    assert theory.max_proportion(stats.poisson(2), stats.norm()) == 0
    assert theory.optimal_roc(stats.norm(), stats.poisson(2)).beta.tolist() == [0, 1, 1]


def test_vectors():
    reference, irreducible = np.array([0.5, 0.3, 0.2]), np.array([0, 0.1, 0.9])
    mixture = theory.mix(1 / 3, reference, irreducible)
    assert theory.max_proportion(mixture, reference) == pytest.approx(1 / 3)
    assert theory.separation_distance(mixture, reference) == pytest.approx(2 / 3)
    assert theory.residual(mixture, reference) == pytest.approx(irreducible)
    assert theory.is_irreducible(theory.residual(mixture, reference), reference, tolerance=0)
    assert theory.max_proportion(reference, reference) == 1


def test_labelled_vectors_are_matched_by_label():
    mixture, reference = pd.Series({"c": 0.5, "b": 0.1, "a": 0.4}), {"a": 0.5, "b": 0.5}
    assert theory.max_proportion(mixture, reference) == pytest.approx(0.2)
    expected = {"a": 0.375, "b": 0, "c": 0.625}
    assert theory.residual(mixture, reference).to_dict() == pytest.approx(expected)


def test_every_decomposition_gives_the_same_mixture_and_only_one_is_irreducible():
    mixture, reference = [0.2, 0.3, 0.5], [0.5, 0.5, 0]
    found = theory.decompositions(mixture, reference, 3)
    assert [kappa for kappa, _ in found] == pytest.approx([0.4, 0.2, 0])
    assert [theory.is_irreducible(other, reference) for _, other in found] == [True, False, False]
    for kappa, other in found:
        assert theory.mix(kappa, reference, other) == pytest.approx(mixture)


def test_the_residual_of_shifted_normals_is_the_other_normal():
    mixture = theory.mix(0.3, stats.norm(), stats.norm(2))
    residual, x = theory.residual(mixture, stats.norm()), np.linspace(-3, 5, 9)
    assert residual.pdf(x) == pytest.approx(stats.norm(2).pdf(x), abs=1e-9)
    assert residual.mean() == pytest.approx(2)
    assert theory.is_irreducible(residual, stats.norm())


def test_a_residual_with_a_negative_weight_is_irreducible_and_can_be_sampled():
    residual = theory.residual(stats.norm(0, 2), stats.norm())
    assert theory.is_irreducible(residual, stats.norm())
    assert residual.cdf(1) == pytest.approx(2 * stats.norm.cdf(0.5) - stats.norm.cdf(1))
    assert stats.kstest(residual.rvs(4000, random_state=0), residual.cdf).pvalue > 0.01


def test_the_optimal_roc_of_a_vector():
    alpha, beta, last_slope = theory.optimal_roc([0.2, 0.5, 0.3], [0.5, 0, 0.5])
    assert alpha == pytest.approx([0, 0, 0.5, 1])
    assert beta == pytest.approx([0, 0.5, 0.8, 1])
    assert [last_slope, theory.max_proportion_from_roc(alpha, beta)] == pytest.approx([0.4, 0.4])


def test_the_optimal_roc_of_normals():
    roc = theory.optimal_roc(theory.mix(0.3, stats.norm(), stats.norm(2)), stats.norm())
    alpha = np.linspace(0.01, 0.99, 30)
    expected = 0.3 * alpha + 0.7 * stats.norm.cdf(stats.norm.ppf(alpha) + 2)
    assert np.interp(alpha, roc.alpha, roc.beta) == pytest.approx(expected, abs=1e-4)
    assert roc.last_slope == pytest.approx(0.3)
    assert theory.max_proportion_from_roc(roc.alpha, roc.beta) == pytest.approx(0.3, abs=1e-4)


def test_the_optimal_test_is_two_sided_for_a_wider_normal():
    roc = theory.optimal_roc(stats.norm(0, 2), stats.norm())
    power = 2 * stats.norm.sf(stats.norm.isf(0.05) / 2)
    assert np.interp(0.1, roc.alpha, roc.beta) == pytest.approx(power, abs=1e-3)
    assert theory.max_proportion_from_roc(roc.alpha, roc.beta) == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.max_proportion([3, 1], [0.5, 0.5]), "sum to 1"),
        (lambda: theory.max_proportion([1.5, -0.5], [0.5, 0.5]), "at least 0"),
        (lambda: theory.max_proportion(["a", "b"], [0.5, 0.5]), "numbers"),
        (lambda: theory.max_proportion([1], [0.5, 0.5]), "same outcomes"),
        (lambda: theory.max_proportion([1], stats.norm()), "different kinds"),
        (lambda: theory.max_proportion(stats.gamma, stats.norm()), "parameters"),
        (lambda: theory.max_proportion(stats.norm(0, -1), stats.norm()), "invalid"),
        (lambda: theory.max_proportion(stats.multivariate_normal([0, 0]), stats.norm()), "univar"),
        (lambda: theory.mix(0.5, stats.norm(), stats.poisson(1)), "one kind"),
        (lambda: theory.residual([0.2, 0.8], [0.5, 0.5], kappa=0.5), "at most 0.4"),
        (lambda: theory.residual(stats.norm(), stats.norm()), "no residual"),
        (lambda: theory.max_proportion_from_roc([0, 2], [0, 1]), "shares"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(mp.InputError, match=message):
        call()


@pytest.mark.parametrize("family", [stats.norm, stats.poisson])
def test_a_mixture_of_distributions_can_be_the_reference_of_scores(family):
    reference = theory.mix(0.5, family(40), family(45))
    scores = theory.mix(0.6, reference, family(5)).rvs(2000, random_state=0)
    result = mp.estimate_from_scores(mixture=scores, reference=reference)
    assert result.kappa == pytest.approx(0.6, abs=0.04)
    assert 0.6 < result.upper < 0.66
