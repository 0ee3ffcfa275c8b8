"""Each built-in family is the best of them on some kind of data."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from sklearn.metrics import roc_auc_score

import mixprop_bridge as mp
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.prepare import align
from mixprop_families.columns import Screen
from mixprop_families.logistic import derivatives, fit_logistic, probability

BUILT_IN = [
    "additive",
    "histogram",
    "kernel.neighbours",
    "kernel.nystrom",
    "linear",
    "trees.boosted",
    "trees.forest",
]
N = 4000


def many_levels(rng):
    level = rng.integers(300, size=N)
    return {"shop": [f"shop {k}" for k in level], "x": rng.normal(size=N)}, level % 2 == 0


def small_clusters(rng):
    centre = rng.integers(150, size=N)
    return rng.normal(size=(150, 12))[centre] + rng.normal(0, 0.35, (N, 12)), centre % 2 == 0


def gentle_curves(rng):
    rows = rng.normal(size=(N // 2, 18))
    return rows, np.cos(1.2 * rows[:, :12]).sum(axis=1) > 5.9


def ball(rng):
    rows = rng.normal(size=(N, 6))
    return rows, np.square(rows @ rng.normal(size=(6, 6))).sum(axis=1) < 28


def small_shifts(rng):
    truth = rng.random(N) < 0.5
    return rng.normal(size=(N, 50)) + 0.25 * truth[:, None], truth


def rules(rng):
    rows = rng.random((N, 30))
    return rows, (rows[:, :10:2] + 0.25 > 1).sum(axis=1) + (rows[:, 1:10:2] < 0.1).sum(axis=1) < 2


def parity(rng):
    rows = rng.integers(2, size=(N, 8))
    return rows, rows[:, :7].sum(axis=1) % 2 == 0


def features_of(table):
    aligned = align({"table": table})
    values = aligned.values["table"]
    return mp.Features(values, Encoder(values, aligned.schema.columns))


def auc_of(name, features, truth, rng):
    """Learn from half of the class as the reference, and rank new rows against the truth."""
    train = np.arange(len(truth)) < 0.75 * len(truth)
    labels = (truth & (rng.random(len(truth)) < 0.5))[train]
    training = mp.Training(
        features=features.take(train), is_reference=labels, rng=rng, ceiling=0.53
    )
    (family,) = mp.Registry.installed().named(name)
    return roc_auc_score(truth[~train], family.fit(training)(features.take(~train)))


@pytest.mark.parametrize(
    ("winner", "draw"),
    [
        ("additive", gentle_curves),
        ("histogram", many_levels),
        ("kernel.neighbours", small_clusters),
        ("kernel.nystrom", ball),
        ("linear", small_shifts),
        ("trees.boosted", rules),
        ("trees.forest", parity),
    ],
)
def test_each_family_wins_somewhere(winner, draw):
    table, truth = draw(np.random.default_rng(0))
    features = features_of(pd.DataFrame(table))
    aucs = {name: auc_of(name, features, truth, np.random.default_rng(1)) for name in BUILT_IN}
    assert max(aucs, key=aucs.get) == winner, aucs
    assert aucs[winner] > 0.8


@pytest.mark.parametrize("name", ["linear", "trees.boosted"])
def test_a_signal_in_rare_sparse_columns_is_found(name):
    rng = np.random.default_rng(0)
    truth = rng.random(N) < 0.5
    common = sparse.random_array((N, 300), density=0.1, rng=rng)
    rare = sparse.csr_array((~truth[:, None] & (rng.random((N, 30)) < 0.1)).astype(float))
    assert auc_of(name, features_of(sparse.hstack([common, rare]).tocsr()), truth, rng) > 0.9


def test_the_screen_keeps_the_signal_and_drops_wide_noise():
    rng = np.random.default_rng(0)
    labels = rng.random(1000) < 0.3
    rows = rng.normal(size=(1000, 500))
    rows[labels, 7] += 1
    rows[:, 400] = rng.random(1000) < np.where(labels, 0.99, 0.85)
    kept = Screen.of(mp.Training(features=features_of(rows), is_reference=labels, rng=rng)).kept
    assert list(kept[:2]) == [7, 400]
    assert len(kept) < 12


@pytest.mark.parametrize("ceiling", [0.3, 1.0])
def test_the_slope_is_the_derivative_of_the_loss(ceiling):
    labels, logits = np.array([True, False, False, True]), np.array([-1.0, 0.5, 2.0, 3.0])
    training = mp.Training(features=None, is_reference=labels, rng=None, ceiling=ceiling)

    def loss(logits):
        labelled = ceiling * probability(logits)
        return -np.log(np.where(labels, labelled, 1 - labelled)).sum()

    expected = approx_fprime(logits, loss)
    slope, _ = derivatives(probability(logits), training)
    assert slope == pytest.approx(expected, abs=1e-5)


def thinned_logistic(weights, n_rows):
    """Rows whose class follows a logistic law, and of which 60% of that class are labelled."""
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(n_rows, len(weights))).astype(np.float32)
    labels = rng.random(n_rows) < 0.6 * probability(rows @ weights + 0.5)
    return rows, mp.Training(features=None, is_reference=labels, rng=rng, ceiling=0.6)


def test_the_fit_recovers_the_true_class_under_a_ceiling():
    weights, intercept = fit_logistic(*thinned_logistic([1.5, -1, 0], 40_000), penalty=3)
    assert [*weights, intercept] == pytest.approx([1.5, -1, 0, 0.5], abs=0.07)


def test_a_ridge_for_each_group_shrinks_the_silent_ones_more():
    rows, training = thinned_logistic([1.5, -1, 1] + [0] * 30, 1000)
    common, _ = fit_logistic(rows, training, penalty=3)
    own, _ = fit_logistic(rows, training, penalty=3, groups=np.arange(33) // 3)
    assert np.abs(own[3:]).sum() < np.abs(common[3:]).sum()
    assert np.abs(own[:3]).sum() > np.abs(common[:3]).sum()
