"""Label audits against known answers."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import mixprop_bridge as mp
from blobs import NEAR, blobs, flip, remembering
from misses import assert_covers
from mixprop_bridge.sieve.classes.flips import flip_ceiling
from toys import BRITTLE, MEANS

CYCLIC = np.array([[0.7, 0.3, 0], [0, 0.8, 0.2], [0.1, 0, 0.9]])


def audit(X, y, **options):
    return mp.audit_labels(X, y, **{"families": MEANS, "n_jobs": 1} | options)


def planted(truth, labels):
    return pd.crosstab(truth, labels, normalize="index").to_numpy()


def test_two_sided_noise_gives_both_flip_rates_and_contamination():
    X, truth = blobs([3000, 1000])
    labels = flip(truth, [[0.8, 0.2], [0.1, 0.9]])
    result = audit(X, labels)
    assert result.classes["flip_rate"].tolist() == pytest.approx([0.2, 0.1], abs=0.025)
    assert result.classes["contamination"].tolist() == pytest.approx([0.04, 0.4], abs=0.025)
    assert result.n_wrong == pytest.approx((truth != labels).sum(), rel=0.03)
    assert result.n_wrong < result.at_most < 1.3 * result.n_wrong


def test_cyclic_flips_are_found_and_undone():
    X, truth = blobs([500, 500, 500])
    labels = flip(truth, CYCLIC)
    result = audit(X, labels)
    assert result.flip_rates.to_numpy() == pytest.approx(planted(truth, labels), abs=0.015)
    assert (result.rows["suggested"] == truth).mean() > 0.99
    assert ((result.rows["p_wrong"] > 0.5) == (truth != labels)).mean() > 0.99


@pytest.mark.parametrize("n_classes", [2, 4])
def test_clean_overlapping_classes_come_out_near_zero(n_classes):
    X, truth = blobs([1000] * n_classes, gap=2.2)
    bayes_error = np.mean(X.to_numpy().argmax(axis=1) != truth)
    result = audit(X, truth)
    assert bayes_error > 0.12
    assert result.n_wrong / len(X) < 0.015
    assert result.at_most / len(X) < 0.75 * bayes_error


def test_a_rare_class_whose_label_is_mostly_wrong():
    X, truth = blobs([1500, 1500, 40], gap=8)
    labels = flip(truth, np.full((3, 3), 0.05) + 0.85 * np.eye(3))
    result = audit(X, labels, families="kernel.nystrom")
    contamination = np.mean(truth[labels == 2] != 2)
    assert contamination > 0.7
    assert result.classes.loc[2, "contamination"] == pytest.approx(contamination, abs=0.05)
    assert (result.rows["suggested"][truth == 2] == 2).mean() > 0.9


@pytest.mark.parametrize("rate", [0, 0.1])
def test_a_class_with_no_confident_rows_is_not_called_wrong(rate):
    X, truth = blobs([900, 900, 300])
    X.loc[truth == 2] += np.array([6, 0, -6]) / np.sqrt(2)  # on top of class 0
    labels = flip(truth, np.full((3, 3), rate / 2) + (1 - 1.5 * rate) * np.eye(3))
    result = audit(X, labels)
    n_wrong = (truth != labels).sum()
    assert result.n_wrong == pytest.approx(n_wrong, abs=0.025 * len(X))
    assert result.at_most >= n_wrong
    assert "No rows clearly belong to 2" in result.notes[0]


def test_columns_that_say_nothing_give_no_count_and_a_high_ceiling():
    X, _ = blobs([500, 500], gap=0)
    result = audit(X, np.arange(1000) < 200)
    assert result.n_wrong == 0
    assert result.at_most > 200


@pytest.mark.parametrize("rates", [CYCLIC, 0.1 + 0.7 * np.eye(3)])
def test_the_limits_cover_when_every_guess_is_right(rates):
    """A perfect classifier leaves the limits no slack."""
    ceilings, flip_slack = [], []
    for seed in range(400):
        truth = np.random.default_rng(seed).choice(3, 600, p=[0.5, 0.3, 0.2])
        labels = flip(truth, rates, seed)
        found = flip_ceiling(np.eye(3)[truth[:300]], labels[:300], np.bincount(labels), 0.2)
        ceilings.append(found.n_wrong - (truth != labels).sum())
        flip_slack.append((found.flip_rates - 1 + np.diag(rates)).min())
    assert_covers(np.minimum(ceilings, flip_slack), 0, 0.2)
    assert np.mean(ceilings) < 0.1 * 600


def test_the_ceiling_covers_with_a_family_that_remembers_every_label():
    slack = []
    for seed in range(20):
        X, truth = blobs([100, 100], seed=seed)
        labels = flip(truth, [[0.7, 0.3], [0.3, 0.7]], seed)
        result = audit(X, labels, families=remembering())
        slack.append(result.at_most - (truth != labels).sum())
    assert_covers(slack, 0, 0.05)


def test_rows_keep_their_index_and_labels_and_their_order_changes_nothing():
    X, truth = blobs([100, 100, 100])
    names = np.array(["a $1", "b", "c"])[flip(truth, CYCLIC)]
    table = X.assign(kind=names).set_axis([f"row {number}" for number in range(300)])
    result = audit(table, "kind")
    assert result.rows["label"].equals(table["kind"].rename("label"))
    backwards = audit(table[::-1], "kind")
    assert backwards.at_most == result.at_most
    pd.testing.assert_frame_equal(backwards.rows[::-1], result.rows)
    assert json.loads(json.dumps(result.to_dict()))["flip_rates"]["b"]["c"] > 0.1
    assert "of class 'a $1'" in result.summary()
    assert f"At most {result.at_most} " in result.summary()
    ax = result.plot(Figure().subplots())
    assert [text.get_text() for text in ax.get_yticklabels()] == [r"a \$1", "b", "c"]


def test_rows_beyond_those_learnt_from_are_judged_too():
    X, truth = blobs([30_000, 2000])
    labels = flip(truth, [[0.95, 0.05], [0.2, 0.8]])
    result = audit(X, labels)
    assert result.flip_rates.to_numpy() == pytest.approx(planted(truth, labels), abs=0.01)


def test_a_label_with_one_row_is_audited():
    X, truth = blobs([60, 60])
    truth[0] = 2
    assert audit(sparse.csr_array(X.to_numpy()), truth).classes["n_rows"].tolist()[2] == 1


def test_a_family_that_fails_on_counted_rows_leaves_the_others_to_finish():
    X, truth = blobs([100, 100, 100])
    result = audit(X, truth, families=[MEANS, BRITTLE])
    assert result.notes == ["Family brittle failed: ValueError: a new level"]
    assert result.at_most == audit(X, truth, families=[MEANS]).at_most
    with pytest.raises(mp.InputError, match="No family worked"):
        audit(X, truth, families=[BRITTLE])


def test_a_family_that_fails_late_leaves_the_others_to_finish():
    def fit(training):
        calls.append(1)
        if len(calls) > 7:
            raise RuntimeError("worn out")
        return NEAR.fit(training)

    calls = []
    X, truth = blobs([100, 100, 100])
    result = audit(X, truth, families=[MEANS, mp.Family(name="frail", fit=fit)])
    assert result.notes == ["Family frail failed: RuntimeError: worn out"]
    assert result.n_wrong <= 2


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.zeros(120), "Fewer than two classes"),
        (np.arange(120), "limit is 100"),
        ([None, *["a", "b"] * 59, "a"], "have no label"),
        ([0, 1] * 50, "one for each row"),
    ],
)
def test_labels_that_cannot_be_audited_are_refused(labels, message):
    with pytest.raises(mp.InputError, match=message):
        audit(blobs([60, 60])[0], labels)
