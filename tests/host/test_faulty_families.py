"""A family that fails is named, forfeits its share of the error budget and stops nothing."""

import itertools
import sys

import numpy as np
import pytest

import mixprop_bridge as mp
from toys import MEANS, normals

SAMPLES, _ = normals()


def run(*families, samples=SAMPLES, **options):
    return mp.estimate(**samples, families=families, **{"n_jobs": 1, **options})


def faulty(fit):
    return mp.Family(name="faulty", fit=fit)


def scoring(score):
    return lambda training: lambda features: score(len(features))


def assert_went_on_without_it(result, reason):
    assert any("faulty" in note and reason in note for note in result.notes)
    assert np.isnan(result.families.loc["faulty", "upper"])
    assert result.upper == result.families["upper"].min() < 0.55
    assert result.kappa == pytest.approx(0.4, abs=0.12)
    assert result.rows["p_reference"].between(0, 1).all()


FAULTS = {
    "fit raises": (lambda training: 1 / 0, "ZeroDivisionError"),
    "fit exits": (lambda training: sys.exit("no licence"), "no licence"),
    "no scorer": (lambda training: None, "not callable"),
    "scorer raises": (scoring(lambda n: {}["absent"]), "KeyError"),
    "too few": (scoring(lambda n: np.zeros(n - 1)), "shape"),
    "two columns": (scoring(lambda n: np.zeros((n, 2))), "shape"),
    "one number": (scoring(lambda n: 0.5), "shape"),
    "text": (scoring(lambda n: ["high"] * n), "high"),
    "NaN": (scoring(lambda n: np.r_[np.nan, np.zeros(n - 1)]), "not finite"),
    "infinite": (scoring(lambda n: np.r_[np.inf, np.zeros(n - 1)]), "not finite"),
    "writes to rows": (lambda training: training.features.matrix.fill(0), "read-only"),
    "writes to labels": (lambda training: training.is_reference.fill(True), "read-only"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_run_goes_on(fault):
    fit, reason = FAULTS[fault]
    assert_went_on_without_it(run(MEANS, faulty(fit), n_jobs=2), reason)


def test_a_failure_in_any_fit_forfeits_the_share_and_drops_no_row():
    def failing_at(last, calls):
        return faulty(lambda training: 1 / 0 if next(calls) == last else MEANS.fit(training))

    calls = itertools.count()
    sound = run(MEANS, failing_at(None, calls))
    for last in range(next(calls)):
        result = run(MEANS, failing_at(last, itertools.count()))
        assert_went_on_without_it(result, "ZeroDivisionError")
        assert result.families["delta"].equals(sound.families["delta"])
        assert result.evidence.order.n_mixture == sound.evidence.order.n_mixture


def test_a_failure_on_rows_that_are_only_scored_does_not_lose_the_run():
    """With `groups`, most rows of a large group are met only after every fit."""
    samples = {
        name: rows.assign(subject=[f"{name} {at}" for at in rows.index])
        for name, rows in SAMPLES.items()
    }
    mixture = samples["mixture"]
    samples["mixture"] = mixture.loc[[*mixture.index, *[0] * 2000]].reset_index(drop=True)
    samples["mixture"]["x1"] += np.random.default_rng(0).normal(scale=0.01, size=2600)

    def fit(training):
        scorer = MEANS.fit(training)
        return lambda features: scorer(features) if len(features) < 1000 else 1 / 0

    result = run(MEANS, faulty(fit), samples=samples, groups="subject")
    assert_went_on_without_it(result, "ZeroDivisionError")


def test_if_no_family_works_the_error_gives_each_reason():
    other = mp.Family(name="other", fit=FAULTS["NaN"][0])
    with pytest.raises(mp.InputError, match=r"No family worked.*faulty.*Zero.*other.*not finite"):
        run(faulty(lambda training: 1 / 0), other)


@pytest.mark.parametrize("families", [[], mp.Registry()], ids=["list", "registry"])
def test_no_family_at_all_is_an_error(families):
    with pytest.raises(mp.InputError, match="No family can run"):
        mp.estimate(**SAMPLES, families=families)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_is_no_failure_of_a_family(n_jobs):
    def fit(training):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(MEANS, faulty(fit), n_jobs=n_jobs)


@pytest.mark.parametrize("factor", [2.0**-700, 2.0**700])
def test_any_finite_scale_is_no_fault(factor):
    def scaled(factor):
        def fit(training):
            scorer = MEANS.fit(training)
            return lambda features: scorer(features).astype(float) * factor

        return run(mp.Family(name="scaled", fit=fit))

    plain, extreme = scaled(1.0), scaled(factor)
    assert (extreme.kappa, extreme.upper) == pytest.approx((plain.kappa, plain.upper))
