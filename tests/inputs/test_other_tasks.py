"""The tasks beside `estimate` also say when a result may have a clerical cause."""

import numpy as np
import pandas as pd
import pytest

import mixprop_bridge as mp
from toys import MEANS, normals


def novelties(mixture, reference, **options):
    return mp.find_novelties(mixture=mixture, reference=reference, **options).notes


def shares(mixture, reference, **options):
    return mp.class_shares(reference, reference["x2"] > 0, mixture=mixture, **options).notes


def classifier(mixture, reference, **options):
    labels = np.repeat([0, 1], [len(mixture), len(reference)])
    return mp.PUClassifier(**options).fit(pd.concat([mixture, reference]), labels).notes_


@pytest.mark.parametrize("task", [novelties, shares, classifier])
def test_a_column_in_another_unit_is_named(task):
    tables, _ = normals()
    assert not task(**tables, families="linear")
    tables["mixture"]["x1"] += 273
    assert "ignore=['x1']" in task(**tables, families="linear")[0]
    assert not task(**tables, families="linear", keep=["x1"])


@pytest.fixture
def labelled():
    tables, truth = normals()
    return tables["mixture"], np.where(truth, "cat", "dog")


@pytest.mark.parametrize("recode", [np.char.upper, lambda labels: labels == "cat"])
def test_the_audit_refuses_a_copy_of_the_label(labelled, recode):
    X, y = labelled
    with pytest.raises(mp.InputError, match=r"copy of the label. Pass ignore=\['code'\]"):
        mp.audit_labels(X.assign(code=recode(y)), y, families=MEANS)
    assert mp.audit_labels(X.assign(code=recode(y)), y, families=MEANS, keep="code").n_wrong == 0


def test_the_audit_points_out_multiplied_rows_but_not_coarse_ones(labelled):
    X, y = labelled
    twice = mp.audit_labels(pd.concat([X, X]), np.r_[y, y], families=MEANS)
    assert "600 rows repeat" in twice.summary()
    assert not mp.audit_labels(X.round(), y, families=MEANS).notes


def test_labels_that_differ_only_in_spelling_are_pointed_out(labelled):
    X, y = labelled
    y[::3] = np.char.replace(y[::3], "cat", "Cat")
    assert "labels 'Cat', 'cat' were taken" in mp.audit_labels(X, y, families=MEANS).notes[0]
