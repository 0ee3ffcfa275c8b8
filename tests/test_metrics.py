import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as clean
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

import mixprop_bridge as mp
from mixprop_bridge import metrics
from toys import normals

# The mixture holds the reference's own rows twice over, so every correction is exact.
_rng = np.random.default_rng(0)
OWN, OTHER = _rng.normal(1, size=60).round(1), _rng.normal(size=280).round(1)
MIXTURE, TRUTH = np.r_[OWN, OWN, OTHER], np.arange(400) < 120
SCORES, Y, KAPPA = np.r_[OWN, MIXTURE], (np.arange(460) < 60).astype(int), 0.3
PREDICTED = (SCORES > 0.4).astype(int)


def test_risks_equal_those_on_the_hidden_labels():
    r0, r1 = (OWN <= 0.4).mean(), (OTHER > 0.4).mean()
    assert metrics.corrected_r0(Y, PREDICTED) == pytest.approx(r0)
    assert metrics.corrected_r1(Y, PREDICTED, kappa=KAPPA) == pytest.approx(r1)
    assert metrics.corrected_max_risk(Y, PREDICTED, kappa=KAPPA) == pytest.approx(max(r0, r1))
    error = ((MIXTURE > 0.4) != TRUTH).mean()
    assert metrics.corrected_risk(Y, PREDICTED, kappa=KAPPA) == pytest.approx(error)
    weighted = metrics.corrected_risk(Y, PREDICTED, kappa=KAPPA, prior=0.9)
    assert weighted == pytest.approx(0.9 * r0 + 0.1 * r1)


@pytest.mark.parametrize("positive", ["reference", "other"])
@pytest.mark.parametrize("name", ["precision", "recall", "f1"])
def test_metrics_equal_scikit_learns_on_the_hidden_labels(name, positive):
    expected = getattr(clean, f"{name}_score")(
        TRUTH, MIXTURE > 0.4, pos_label=positive == "reference"
    )
    found = getattr(metrics, f"corrected_{name}")(Y, PREDICTED, kappa=KAPPA, positive=positive)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(("positive", "sign"), [("reference", 1), ("other", -1)])
def test_roc_and_auc_equal_scikit_learns_on_the_hidden_labels(positive, sign):
    truth, options = (sign == 1) == TRUTH, {"kappa": KAPPA, "positive": positive}
    expected = clean.roc_curve(truth, sign * MIXTURE, drop_intermediate=False)
    found = metrics.corrected_roc_curve(Y, sign * SCORES, **options)
    np.testing.assert_allclose(found, expected, atol=1e-12)
    auc = metrics.corrected_auc(Y, sign * SCORES, smooth=False, **options)
    assert auc == pytest.approx(clean.roc_auc_score(truth, sign * MIXTURE))


def shifted(kappa, size, seed):
    """Labels and scores whose true AUC is Φ(√2) = 0.921."""
    samples, _ = normals(kappa, size, size, shift=2, seed=seed)
    return np.repeat([1, 0], size), -np.r_[samples["reference"]["x0"], samples["mixture"]["x0"]]


def test_smoothing_steadies_the_auc_when_kappa_is_large():
    tables = [shifted(0.85, 400, seed) for seed in range(30)]
    smoothed, formula = (
        np.array([metrics.corrected_auc(*table, kappa=0.85, smooth=smooth) for table in tables])
        for smooth in (True, False)
    )
    assert np.abs(smoothed - 0.921).mean() < 0.7 * np.abs(formula - 0.921).mean()


@pytest.mark.parametrize(
    ("change", "expected"),
    [(np.exp, 0.921), (np.negative, 0.079), (np.zeros_like, 0.5), (lambda x: abs(x + 1), 0.5)],
)
def test_the_auc_converges_whatever_the_shape_of_the_score(change, expected):
    y, scores = shifted(0.3, 20_000, seed=0)
    assert metrics.corrected_auc(y, change(scores), kappa=0.3) == pytest.approx(expected, abs=0.012)


def test_with_clean_labels_the_auc_is_the_usual_one():
    expected = clean.roc_auc_score(Y, SCORES)
    assert metrics.corrected_auc(Y, SCORES, kappa=0) == pytest.approx(expected)


def test_the_auc_does_not_depend_on_the_scale_of_the_score():
    y, scores = shifted(0.7, 300, seed=0)
    same = [metrics.corrected_auc(y, each, kappa=0.7) for each in (scores, np.exp(3 * scores))]
    assert same[0] == same[1]


def test_a_kappa_that_is_too_high_still_gives_a_proper_curve():
    fpr, tpr, _ = metrics.corrected_roc_curve(Y, SCORES, kappa=0.8)
    assert (np.diff(fpr) >= 0).all()
    assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)
    assert metrics.corrected_auc(Y, SCORES, kappa=0.8) == 1


@pytest.mark.parametrize("names", [("case", "unknown"), (True, False), (1, -1), (0, 1)])
def test_any_labels_work_and_the_index_is_ignored(names):
    y, predicted = (pd.Series(np.where(each, *names)) for each in (Y, PREDICTED))
    y.index = y.index[::-1]
    found = metrics.corrected_f1(y, predicted, kappa=KAPPA, reference_value=names[0])
    assert found == metrics.corrected_f1(Y, PREDICTED, kappa=KAPPA)


def labelled(names=(1, 0)):
    samples, _ = normals(KAPPA, 500, 500, shift=3)
    return pd.concat([samples["reference"], samples["mixture"]]), np.repeat(names, 500)


@pytest.mark.parametrize(
    ("name", "constant_score"),
    [("auc", 0.5), ("f1", 0.6 / 1.3), ("precision", 0.3), ("neg_risk", -0.7), ("neg_max_risk", -1)],
)
def test_calling_every_row_positive_loses_a_search(name, constant_score):
    X, y = labelled()
    scoring = pickle.loads(pickle.dumps(metrics.scorer(name, kappa=KAPPA)))
    constant = DummyClassifier(strategy="constant", constant=1).fit(X, y)
    assert scoring(constant, X, y) == pytest.approx(constant_score)
    grid = {"class_weight": [{1: 1e9}, None]}
    search = GridSearchCV(LogisticRegression(), grid, scoring=scoring, cv=2).fit(X, y)
    assert search.cv_results_["mean_test_score"][1] > constant_score + 0.3
    assert name == "auc" or search.best_params_["class_weight"] is None


def test_good_models_do_not_tie_in_a_search_when_kappa_is_too_high():
    X, y = labelled()
    scoring, blurred = metrics.scorer(kappa=0.5), X.assign(x0=X["x0"] + X["x1"])[["x0"]]
    worse, better = (scoring(GaussianNB().fit(rows, y), rows, y) for rows in (blurred, X))
    assert 1 < worse < better


@pytest.mark.parametrize("model", [LogisticRegression(), GaussianNB()])
@pytest.mark.parametrize("names", [("case", "unknown"), ("yes", "unknown")])
def test_the_auc_scorer_finds_the_direction_of_the_score(model, names):
    X, y = labelled(names)
    scoring = metrics.scorer(kappa=KAPPA, positive="other", reference_value=names[0])
    assert scoring(model.fit(X, y), X, y) > 0.95


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.corrected_r1(Y, PREDICTED, kappa=1), "not including, 1"),
        (lambda: metrics.corrected_r1(Y, SCORES, kappa=0.3), "predicted labels"),
        (lambda: metrics.corrected_r1(Y, PREDICTED[1:], kappa=0.3), "one value for each row"),
        (lambda: metrics.corrected_r1(Y * 0, PREDICTED, kappa=0.3), "one class"),
        (lambda: metrics.corrected_r1(Y * 2, PREDICTED, kappa=0.3), "reference_value"),
        (lambda: metrics.corrected_r1(np.where(Y, 1, np.nan), PREDICTED, kappa=0.3), "gaps"),
        (lambda: metrics.corrected_f1(Y, PREDICTED, kappa=0.3, positive=1), "'other'"),
        (lambda: metrics.corrected_auc(Y, SCORES * np.nan, kappa=0.3), "gaps"),
        (lambda: metrics.scorer("recall", kappa=0.3), "same label"),
        (lambda: metrics.scorer("f1", kappa=30), "kappa"),
        (lambda: metrics.scorer("auc", kappa=0.3, prior=0.5), "prior"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(mp.InputError, match=message):
        call()
