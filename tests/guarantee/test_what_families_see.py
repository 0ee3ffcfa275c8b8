"""Nothing that reaches a family, or that the engine decides, gives away a hidden label."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import mixprop_bridge as mp
from toys import MEANS, normals


class Spy:
    """Scores by the first column. If it tells, every row whose label it has seen is set apart."""

    def __init__(self, *, tells=False):
        self.tells = tells
        self.trainings = []
        self.family = mp.Family(name="spy", fit=self.fit)

    def fit(self, training):
        self.trainings.append(training)
        return self.score

    def score(self, features):
        keys = np.asarray(features.values[:, 0], dtype=float)
        if not self.tells:
            return -keys
        seen = np.concatenate([training.features.values[:, 0] for training in self.trainings])
        labels = np.concatenate([training.is_reference for training in self.trainings])
        return -keys + 100 * np.isin(keys, seen[labels]) - 100 * np.isin(keys, seen[~labels])


def run(samples, *families):
    return mp.estimate(**samples, families=families, n_jobs=1)


@pytest.mark.parametrize(("n0", "n1"), [(20, 20), (300, 600), (1000, 20)])
def test_leak_no_label_is_seen_before_its_row_has_its_place(n0, n1):
    """A family that acts on every label that it was ever shown changes no row's place."""
    samples, _ = normals(0.7, n0, n1, n_columns=1)
    silent, telling = (run(samples, Spy(tells=tells).family) for tells in (False, True))
    assert np.array_equal(telling.evidence.order.curve, silent.evidence.order.curve)
    assert telling.families["upper"].equals(silent.families["upper"])


def fit_chunk_mean(training):
    """Would tell the samples apart if each chunk of rows came from one of them."""
    return lambda features: -features.values[:, 0] - features.values[:, 0].mean()


@pytest.mark.parametrize("n_reference", [500, 60_000])
def test_large_samples_leak_nothing_through_training_rows_or_chunks(n_reference):
    samples, _ = normals(0.7, n_reference, 120_000, n_columns=1)
    for family in (Spy(tells=True).family, mp.Family(name="chunks", fit=fit_chunk_mean)):
        # One run each, so the confidence is high enough for a miss to mean a leak.
        result = mp.estimate(**samples, families=family, confidence=0.9999, n_jobs=1)
        assert result.upper >= 0.7


def test_a_family_gets_no_index_and_no_view_of_more_labels():
    samples, _ = normals()
    samples["mixture"].index += 10_000
    spy = Spy()
    run(samples, spy.family)
    assert spy.trainings
    for training in spy.trainings:
        labels = training.is_reference
        assert training.features.frame.index.equals(pd.RangeIndex(len(labels)))
        assert labels.base is None or labels.base.size == labels.size
        assert not labels.flags.writeable


def test_each_fit_of_each_family_on_each_data_set_has_its_own_stream():
    spies = [Spy() for _ in range(4)]
    for seed, (one, other) in enumerate([spies[:2], spies[2:]]):
        run(normals(seed=seed)[0], one.family, replace(other.family, name="other"))
    draws = [training.rng.random() for spy in spies for training in spy.trainings]
    assert len(set(draws)) == len(draws) > len(spies)


def test_leak_a_rows_encoding_does_not_depend_on_which_sample_it_is_in():
    """Category codes in order of first appearance would give the reference the low ones."""
    rng = np.random.default_rng(0)
    pooled = pd.DataFrame(
        {
            "key": rng.normal(size=400),
            "town": rng.choice([f"town {letter}" for letter in map(chr, range(65, 91))], 400),
            "gappy": np.where(rng.random(400) < 0.01, np.nan, rng.standard_cauchy(400)),
        }
    )
    encodings = []
    for rows in (pooled, pooled.sample(frac=1, random_state=0)):
        spy = Spy()
        run({"reference": rows[:150], "mixture": rows[150:]}, spy.family)
        seen = [np.c_[each.features.values, each.features.matrix] for each in spy.trainings]
        encodings.append({row[0]: row for row in np.concatenate(seen)})
    shared = encodings[0].keys() & encodings[1].keys()
    assert len(shared) > 200
    np.testing.assert_array_equal(*([encoding[key] for key in shared] for encoding in encodings))


def test_leak_error_shares_and_counted_sizes_depend_on_the_sizes_alone():
    broken = mp.Family(name="spy", fit=lambda training: 1 / 0)
    results = [
        run(normals(kappa, seed=seed)[0], MEANS, other)
        for seed, (kappa, other) in enumerate([(0, Spy().family), (1, Spy().family), (0.5, broken)])
    ]
    plans = {
        (*result.families["delta"], order.n_reference, order.n_mixture)
        for result in results
        for order in [result.evidence.order]
    }
    assert len(plans) == 1
    assert results[0].families["delta"].sum() == pytest.approx(0.05 - 1e-6)


ALIKE, _ = normals(1.0, 60, 60)


def fitted_on_these_labels(model):
    return model.fit(np.r_[ALIKE["reference"], ALIKE["mixture"]], np.arange(120) < 60)


def forest(**options):
    return ExtraTreesClassifier(3, random_state=0, **options)


def test_leak_a_warm_start_carries_nothing_between_fits_or_calls():
    cold, warm = run(ALIKE, forest()), forest(warm_start=True)
    for _ in range(2):
        pd.testing.assert_frame_equal(run(ALIKE, warm).rows, cold.rows)


def test_leak_a_fitted_classifier_is_reset():
    unfitted = run(ALIKE, forest())
    fitted = run(ALIKE, fitted_on_these_labels(forest(warm_start=True)))
    pd.testing.assert_frame_equal(fitted.families, unfitted.families)
    pd.testing.assert_frame_equal(fitted.rows, unfitted.rows)


def as_a_step(function):
    return make_pipeline(FunctionTransformer(function), LogisticRegression())


HIDING_PLACES = {
    "frozen": FrozenEstimator,
    "pipeline": lambda model: make_pipeline(FrozenEstimator(model)),
    "ensemble": lambda model: VotingClassifier([("old", FrozenEstimator(model))], voting="soft"),
    "search grid": lambda model: GridSearchCV(
        make_pipeline(forest()), {"extratreesclassifier": [FrozenEstimator(model)]}
    ),
    "method": lambda model: as_a_step(model.predict_proba),
    "closure": lambda model: as_a_step(lambda rows: model.predict_proba(rows)),
    "partial": lambda model: as_a_step(partial(ExtraTreesClassifier.predict_proba, model)),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_leak_a_fit_that_survives_cloning_is_refused(place):
    with pytest.raises(mp.InputError, match="unfitted"):
        run(ALIKE, HIDING_PLACES[place](fitted_on_these_labels(forest())))
