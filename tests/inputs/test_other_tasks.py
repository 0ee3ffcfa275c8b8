"""The tasks beside `estimate` also say when a result may have a clerical cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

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


def test_every_call_takes_a_sparse_table_with_no_well_filled_column():
    rng = np.random.default_rng(0)
    rows = sparse.random_array((1000, 80), density=0.1, rng=rng).toarray()
    rows[:, :40] *= np.arange(1000)[:, None] >= 100
    rows[:, 40:] *= 20 * (np.arange(1000)[:, None] < 100)
    table, y = sparse.csr_array(rows), (np.arange(1000) >= 500).astype(int)
    samples = {"mixture": table[:500], "reference": table[500:]}
    assert mp.estimate(**samples).kappa == pytest.approx(0.8, abs=0.05)
    assert mp.estimate(**samples, method="vc").upper >= 0.8
    assert mp.find_novelties(**samples).rows["novel"][:100].mean() > 0.8
    assert mp.PUClassifier().fit(table, y).predict(table[:100]).mean() < 0.2
    is_other = np.arange(1000) < 100
    assert mp.audit_labels(table, is_other).n_wrong < 20
    shares = mp.class_shares(table[1::2], is_other[1::2], mixture=table[:500:2]).shares
    assert shares[True] == pytest.approx(0.2, abs=0.05)
    baseline = [table[start : start + 100] for start in (200, 300, 400)]
    assert mp.Monitor(reference=table[500:], baseline=baseline).check(table[:200]).alarm
