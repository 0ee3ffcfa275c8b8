import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, special, stats
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import mixprop_bridge as mp
from toys import MEANS, counting, normals

QUICK = mp.PUClassifier(families=[MEANS], n_jobs=1)


def quick(**options):
    return clone(QUICK).set_params(**options)


def labelled(*arguments, names=(1, 0), **options):
    samples, truth = normals(*arguments, **options)
    sizes = len(samples["reference"]), len(truth)
    X = pd.concat([samples["reference"], samples["mixture"]], ignore_index=True)
    return X, np.repeat(names, sizes), np.r_[np.ones(sizes[0], dtype=bool), truth]


def risks(model, shift):
    X, _, truth = labelled(0.5, 20, 40_000, shift=shift, seed=99)
    called = model.predict(X) == 1
    return (~called[truth]).mean(), called[~truth].mean()


@parametrize_with_checks(
    [mp.PUClassifier(families=["linear"], n_jobs=1)],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "reference_value is not set"},
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kappa", [0.2, 0.7])
def test_it_comes_close_to_the_bayes_risk_and_the_true_probabilities(kappa):
    model = quick().fit(*labelled(kappa, 2000, 4000, shift=3)[:2])
    assert model.kappa_ == pytest.approx(kappa, abs=0.04)
    cut = 1.5 + special.logit(kappa) / 3
    bayes = kappa * stats.norm.sf(cut) + (1 - kappa) * stats.norm.cdf(cut - 3)
    assert np.dot(risks(model, 3), [kappa, 1 - kappa]) < bayes + 0.01
    new = normals(kappa, shift=3, seed=1)[0]["mixture"]
    exact = special.expit(3 * (cut - new["x0"]))
    assert np.abs(model.predict_proba(new)[:, 1] - exact).mean() < 0.03


def test_the_default_families_learn_text_and_gaps_and_survive_pickling():
    X, y, truth = labelled(0.4, names=("case", "unknown"), shift=0)
    X["ward"] = np.where(truth, "north", "south")
    X.loc[::7, "x1"] = np.nan
    model = mp.PUClassifier(reference_value="case", n_jobs=1).fit(X, y)
    new = pd.DataFrame({"ward": ["north", "south", "east"], "x2": 0.1, "x1": np.nan, "x0": 0.2})
    assert model.predict(new)[:2].tolist() == ["case", "unknown"]
    assert ((model.predict(X) == "case") == truth).mean() > 0.98
    restored = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(restored.predict_proba(new), model.predict_proba(new))


def test_kappa_is_that_of_estimate():
    samples, _ = normals(shift=3)
    expected = mp.estimate(**samples, families=[MEANS]).kappa
    assert quick().fit(*labelled(shift=3)[:2]).kappa_ == pytest.approx(expected)


@pytest.mark.parametrize("names", [(1, -1), (0, 1), (True, False), ("a", "b"), ("b", "a")])
def test_predictions_and_columns_follow_the_users_labels(names):
    X, y, truth = labelled(names=names)
    model = quick(reference_value=names[0]).fit(X, pd.Series(y, index=X.index[::-1]))
    assert (model.predict(X) == np.where(truth, *names)).mean() > 0.98
    assert model.predict_proba(X)[truth, list(model.classes_).index(names[0])].mean() > 0.95


def test_a_learner_that_memorises_does_not_echo_the_noise_on_its_training_rows():
    X, y, truth = labelled(0.6)
    model = mp.PUClassifier(RandomForestClassifier(20), kappa=0.6, n_jobs=1).fit(X, y)
    assert model.kappa_ == 0.6
    assert model.predict(X[y == 0])[truth[y == 0]].mean() > 0.9


def test_noise_does_not_look_like_signal():
    X, y, _ = labelled(0.5, shift=0, n_columns=20)
    assert quick(kappa=0.5).fit(X, y).predict_proba(X)[:, 1].std() < 0.05


@pytest.mark.parametrize("kappa", [None, 0])
def test_clean_labels_still_give_both_classes(kappa):
    X, y, _ = labelled(0)
    assert quick(kappa=kappa).fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("kappa", [0.2, 0])
def test_the_prior_moves_the_cut(kappa):
    X, y, _ = labelled(kappa, 2000, 2000, shift=2)
    r0, r1 = risks(quick(kappa=kappa, prior=0.5).fit(X, y), 2)
    assert [r0, r1] == pytest.approx([stats.norm.cdf(-1)] * 2, abs=0.03)
    assert quick(kappa=kappa, prior="table").fit(X, y).prior_ == pytest.approx((1 + kappa) / 2)


def test_minimax_evens_out_the_two_errors():
    model = quick(criterion="minimax").fit(*labelled(0.15, 3000, 3000, shift=2.5)[:2])
    assert risks(model, 2.5) == pytest.approx([stats.norm.cdf(-1.25)] * 2, abs=0.025)


def test_neyman_pearson_holds_its_level_with_a_learner_that_overfits():
    new = normals(n_reference=1000, n_columns=30, seed=99)[0]["reference"]
    missed = []
    for seed in range(40):
        X, y, _ = labelled(0.3, 57, 60, shift=2, n_columns=30, seed=seed)
        model = quick(criterion="neyman_pearson", alpha=0.2, kappa=0.3).fit(X, y)
        missed.append((model.predict(new) == 0).mean())
    assert np.mean(missed) == pytest.approx(0.2, abs=0.035)


def test_neyman_pearson_does_not_depend_on_how_the_table_is_sorted():
    X, y, _ = labelled(0.3, 30, 100, shift=3)
    order = np.argsort(X["x0"].to_numpy())
    model = quick(criterion="neyman_pearson", alpha=0.1)
    as_drawn = model.fit(X, y).threshold_
    assert model.fit(X.iloc[order], y[order]).threshold_ == pytest.approx(as_drawn)


@pytest.mark.parametrize("is_told", [False, True])
def test_known_cases_may_be_in_the_mixture_too(is_told):
    samples, truth = normals(0.4, n_mixture=1000, shift=4)
    known = samples["mixture"][truth][:200]
    X, y = pd.concat([known, samples["mixture"]]), np.repeat([1, 0], [200, 1000])
    model = mp.PUClassifier(RandomForestClassifier(20), kappa=truth.mean() if is_told else None)
    model.set_params(n_jobs=1).fit(X, y)
    assert model.kappa_ == pytest.approx(truth.mean(), abs=0.04)
    assert (model.predict(samples["mixture"]) == truth).mean() > 0.93
    assert "200 rows of the mixture are copies" in model.notes_[0]


def test_scikit_learns_habits_and_an_empty_table():
    X, y, truth = labelled()
    model = quick(random_state=np.random.RandomState(0)).fit(X, y)
    assert model.score(X, y, sample_weight=truth == y) > 0.98
    with pytest.raises(mp.InputError, match="no rows"):
        model.predict(X[:0])


def test_rows_tied_with_the_neyman_pearson_threshold_count_as_reference():
    X = np.repeat([[0.0], [0.0], [1.0]], 200, axis=0)
    model = quick(criterion="neyman_pearson").fit(X, np.arange(600) < 200)
    assert model.predict([[0.0], [1.0]]).tolist() == [True, False]


def test_sparse_rows_pipelines_and_searches():
    X, y, truth = labelled()
    rows = sparse.csr_array(X.to_numpy())
    assert (quick().fit(rows, y).predict(rows) == truth).mean() > 0.98
    pipeline = make_pipeline(StandardScaler(), mp.PUClassifier(LogisticRegression(), n_jobs=1))
    search = GridSearchCV(pipeline, {"puclassifier__prior": [1, None]}, cv=2).fit(X, y)
    assert search.cv_results_["mean_test_score"] == pytest.approx([0.5, 0.8], abs=0.1)
    assert (search.predict(X) == truth).mean() > 0.98


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference_value": "case"}, "No row has the label 'case'"),
        ({"criterion": "f1"}, "minimax"),
        ({"kappa": 1}, "kappa"),
        ({"prior": "balanced"}, "prior"),
        ({"estimator": LogisticRegression()}, "`estimator` or `families`"),
        ({"criterion": "neyman_pearson", "alpha": 0.001}, "needs 1998 reference rows"),
        ({"criterion": "neyman_pearson", "alpha": 0}, "alpha is 0"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(mp.InputError, match=message):
        quick(**options).fit(*labelled()[:2])


def test_the_label_left_among_the_columns_is_refused():
    X, y, _ = labelled()
    with pytest.raises(mp.InputError, match="status"):
        quick().fit(X.assign(status=y), y)


def test_after_a_large_fit_one_model_of_each_stage_scores_a_new_row():
    family, scored = counting()
    model = quick(families=[family]).fit(*labelled(0.5, 21_000, 21_000, shift=3)[:2])
    scored.clear()
    assert model.kappa_ == pytest.approx(0.5, abs=0.02)
    assert risks(model, 3) == pytest.approx([stats.norm.cdf(-1.5)] * 2, abs=0.01)
    assert sum(scored) == 2 * 40_020
