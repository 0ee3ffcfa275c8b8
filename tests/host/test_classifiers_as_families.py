"""Any unfitted scikit-learn classifier or pipeline is a family."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import mixprop_bridge as mp
from toys import MEANS, normals

SAMPLES, TRUTH = normals()

CLASSIFIERS = {
    "probabilities": LogisticRegression(),
    "decision function": RidgeClassifier(),
    "ensemble": ExtraTreesClassifier(5, min_samples_leaf=10, max_features=None),
    "writes to its input": make_pipeline(StandardScaler(copy=False), RidgeClassifier()),
    "stateless step": make_pipeline(FunctionTransformer(np.tanh), RidgeClassifier()),
    "search": GridSearchCV(RidgeClassifier(), {"alpha": [1, 10]}, cv=2),
}


def assert_found_the_truth(result):
    assert result.families["upper"].notna().all()
    assert result.upper < 0.55
    assert np.mean((result.rows["p_reference"] > 0.5) == TRUTH) > 0.9


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_classifier_finds_the_reference_like_rows_and_stays_unfitted(kind):
    assert_found_the_truth(mp.estimate(**SAMPLES, families=CLASSIFIERS[kind], n_jobs=1))
    assert not hasattr(CLASSIFIERS[kind], "classes_")


def test_a_pipeline_gets_the_users_column_names_and_categories():
    samples = {
        name: rows.assign(x0=np.where(rows["x0"] > 3, "far", "near"))
        for name, rows in SAMPLES.items()
    }
    pipeline = make_pipeline(
        make_column_transformer((OneHotEncoder(categories=[["far", "near"]]), ["x0"])),
        RidgeClassifier(),
    )
    assert_found_the_truth(mp.estimate(**samples, families=[pipeline], n_jobs=1))


def test_a_list_may_mix_names_records_and_classifiers_of_one_class():
    families = ["linear", MEANS, RidgeClassifier(1), RidgeClassifier(9)]
    result = mp.estimate(**SAMPLES, families=families, n_jobs=1)
    expected = {"blend", "linear", "means", "RidgeClassifier", "RidgeClassifier-2"}
    assert set(result.families.index) == expected


@pytest.mark.parametrize("wrong", [LogisticRegression, 3, MEANS.fit])
def test_anything_else_is_refused_with_the_choices(wrong):
    with pytest.raises(mp.InputError, match=r"is not a family.*mp\.Family"):
        mp.estimate(**SAMPLES, families=[wrong])
