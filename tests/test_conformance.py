"""The conformance kit passes sound families and catches one faulty family for each check."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder

import mixprop_bridge as mp
from mixprop_bridge.testing import ConformanceError, check_family, run_checks
from toys import MEANS

BUILT_IN = [
    family for family in mp.Registry.installed().families if family.provider.startswith("mixprop_b")
]


def altered(change):
    """Return a fit whose scores are `change(sound scores, features)`."""

    def fit(training):
        scorer = MEANS.fit(training)
        return lambda features: change(scorer(features), features)

    return fit


def fit_unseeded(training):
    scorer, offset = MEANS.fit(training), np.random.default_rng().random()
    return lambda features: scorer(features) + offset


def fit_raw_categories(training):
    columns = training.features.frame.select_dtypes("category").columns
    if columns.empty or training.features.frame.isna().any(axis=None):
        return MEANS.fit(training)
    encoder = OneHotEncoder().fit(training.features.frame[columns])
    return lambda features: encoder.transform(features.frame[columns]).toarray()[:, 0]


def with_one_shared_model():
    model = LogisticRegression()

    def fit(training):
        model.fit(training.features.matrix, training.is_reference)
        return lambda features: model.decision_function(features.matrix)

    return fit


def with_a_memory():
    labels = {}

    def fit(training):
        labels.update(zip(map(bytes, training.features.values), training.is_reference, strict=True))
        known, scorer = dict(labels), MEANS.fit(training)
        return lambda rows: scorer(rows) + [known.get(bytes(row), 0.5) for row in rows.values]

    return fit


def fit_neighbours(training):
    model = KNeighborsClassifier(15).fit(training.features.matrix, training.is_reference)
    return lambda features: model.predict_proba(features.matrix)[:, 1]


FAULTS = {
    "both columns": (altered(lambda s, _: np.c_[-s, s]), ["shape"], "[:, 1]"),
    "no scorer": (lambda training: None, ["shape"], "must return a function"),
    "overflow": (altered(lambda s, _: np.where(s > 20, np.inf, s)), ["finite"], "Clip"),
    "upside down": (altered(lambda s, _: -s), ["direction"], "higher"),
    "constant": (altered(lambda s, _: 0 * s), ["direction"], "50% of pairs"),
    "fitted already": (altered(lambda _, rows: rows.matrix[:, 0]), ["direction"], "swapped"),
    "unseeded": (fit_unseeded, ["same seed", "no state"], "training.rng"),
    "shared model": (with_one_shared_model(), ["no state"], "new model"),
    "memory": (with_a_memory(), ["no state"], "remembered labels"),
    "centred by batch": (altered(lambda s, _: s - s.mean()), ["row by row"], "in `fit`"),
    "by position": (altered(lambda s, _: s + np.arange(len(s)) / 99), ["row by row"], "around it"),
    "raw values": (altered(lambda s, rows: s + 0 * rows.values[:, 0]), ["gaps"], "handle NaN"),
    "raw categories": (fit_raw_categories, ["unseen categories"], "features.columns"),
    "fixed neighbours": (fit_neighbours, ["tiny samples"], "cap neighbours"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_its_own_check_and_is_told_what_to_change(fault):
    fit, expected, advice = FAULTS[fault]
    failed = [check for check in run_checks(mp.Family(name=fault, fit=fit)) if not check.passed]
    assert [check.name for check in failed] == expected
    assert advice in failed[0].problem


def test_every_check_has_a_faulty_family():
    caught = {expected[0] for _, expected, _ in FAULTS.values()}
    assert caught == {check.name for check in run_checks(MEANS)}


@pytest.mark.parametrize("family", BUILT_IN, ids=lambda family: family.name)
def test_built_in_families_pass(family):
    if reason := family.why_unavailable():
        pytest.skip(reason)
    check_family(family.name)


@pytest.mark.parametrize("family", [MEANS, LogisticRegression(), SGDClassifier(warm_start=True)])
def test_records_and_classifiers_pass(family):
    check_family(family)


def test_float32_rounding_is_no_fault():
    rounded = altered(lambda scores, rows: scores + np.float32(1e-6) * (len(rows) % 3))
    check_family(mp.Family(name="rounded", fit=rounded))


def test_max_rows_is_respected():
    def fit(training):
        assert len(training.features) <= 30
        return MEANS.fit(training)

    check_family(mp.Family(name="small", fit=fit, max_rows=30))


def test_the_error_has_a_line_for_each_failure():
    with pytest.raises(ConformanceError) as caught:
        check_family([MEANS, mp.Family(name="mine", fit=fit_unseeded)])
    starts = [line.partition(":")[0] for line in str(caught.value).splitlines()]
    assert starts == ["mine fails 'same seed'", "mine fails 'no state'"]


def test_an_unknown_name_is_bad_input():
    with pytest.raises(mp.InputError, match="no family named 'absent'"):
        check_family("absent")
