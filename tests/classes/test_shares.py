"""Class shares and the many-sample κ* against known answers."""

import json

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import mixprop_bridge as mp
from blobs import NEAR, blobs, remembering
from misses import assert_covers
from mixprop_bridge.sieve.classes.programme import share_limits
from mixprop_bridge.sieve.streams import Streams
from toys import BRITTLE, counting


def shares(labelled, in_batch, *, gap=6.0, seed=0, **options):
    X, y = blobs(labelled, gap=gap, seed=2 * seed)
    batch, truth = blobs(in_batch, gap=gap, seed=2 * seed + 1)
    options = {"families": NEAR, "n_jobs": 1} | options
    return mp.class_shares(X, y, mixture=batch, **options), truth


def test_an_unseen_class_is_measured_bounded_and_named():
    result, truth = shares([400, 400, 400, 0], [600, 200, 100, 300])
    assert result.shares.tolist() == pytest.approx([1 / 2, 1 / 6, 1 / 12], abs=0.025)
    assert result.shares.sum() + result.unseen == pytest.approx(1)
    assert result.unseen == pytest.approx(0.25, abs=0.03)
    assert 0.1 < result.unseen_lower < 0.25
    assert np.mean(result.rows["label"] == np.array([0, 1, 2, "unseen"], object)[truth]) > 0.96


def test_classes_that_only_grow_or_vanish_are_not_unseen():
    result, _ = shares([300, 300, 100], [0, 100, 700], families="kernel")
    assert result.unseen < 0.01
    assert result.unseen_lower == 0
    assert result.shares.tolist() == pytest.approx([0, 1 / 8, 7 / 8], abs=0.02)


def test_overlapping_classes_are_shared_out_better_than_by_counting_labels():
    result, _ = shares([1000, 1000], [1800, 200], gap=1.5, all_known=True)
    # Counting the best classifier's labels would give 0.9·Φ(0.75) + 0.1·Φ(−0.75) = 0.72.
    assert result.shares[0] == pytest.approx(0.9, abs=0.04)
    assert (result.unseen, result.unseen_lower, result.rows["p_unseen"].max()) == (0, 0, 0)


def test_two_overlapping_uniforms_make_up_two_thirds_of_a_third():
    """Each alone makes up 2/3 too, so only a joint bound can say anything."""
    rng = np.random.default_rng(0)
    classes = rng.integers(2, size=20_000)
    X, batch = classes + rng.integers(2, size=20_000), rng.integers(3, size=20_000)
    result = mp.class_shares(X, classes, mixture=batch, families=NEAR, n_jobs=1)
    assert result.classes["upper"].sum() > 1
    assert 2 / 3 < 1 - result.unseen_lower < 0.8
    assert 1 - result.unseen == pytest.approx(2 / 3, abs=0.05)


def test_the_programme_closes_in_on_two_thirds():
    labels = np.repeat([0, 1, 2], 300_000)
    rows = np.r_[np.tile([0, 1], 150_000), np.tile([1, 2], 150_000), np.tile([0, 1, 2], 100_000)]
    scores = np.c_[rows < 2, rows > 0].astype(float)
    limits = share_limits(scores, (rows == 1)[:, None], labels, 0.05, Streams.of(0))
    assert limits.each == pytest.approx(2 / 3, abs=0.01)
    assert 2 / 3 < limits.total < 2 / 3 + 0.02


@pytest.mark.parametrize("sizes", [(200, 200, 200), (400, 30, 3)])
@pytest.mark.parametrize("left_out", [0, 0.3])
def test_the_limits_cover_when_the_scores_are_perfect(sizes, left_out):
    """No unseen row is in the set or scores high, which leaves the limits no slack."""
    truth, slack, totals = np.array([0.3, 0.2, 0.1]), [], []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        known = np.repeat([0, 1, 2], sizes)
        classes = np.r_[known, rng.choice(4, 500, p=[*truth, 0.4])]
        scores = np.eye(4)[classes, :3] + rng.random((len(classes), 3))
        inside = (classes < 3) & (rng.random(len(classes)) >= left_out)
        labels = np.r_[known, np.full(500, 3)]
        limits = share_limits(scores, inside[:, None], labels, 0.2, Streams.of(seed))
        slack.append(min(limits.total - truth.sum(), *(limits.each - truth)))
        totals.append(limits.total)
    assert_covers(slack, 0, 0.2)
    assert min(sizes) < 200 or np.mean(totals) < 0.72


def test_the_floor_covers_with_a_family_that_remembers_every_label():
    known = []
    for seed in range(12):
        family = remembering()
        known.append(1 - shares([150, 150], [200, 100], seed=seed, families=family)[0].unseen_lower)
    assert_covers(known, 1, 0.05)


def test_a_family_that_fails_on_counted_rows_costs_the_sets_but_not_the_run():
    sizes = [400, 400, 0], [200, 200, 800]
    alone, result = (shares(*sizes, families=each)[0] for each in (NEAR, [NEAR, BRITTLE]))
    assert result.notes == ["Family brittle failed: ValueError: a new level"]
    assert result.unseen == pytest.approx(alone.unseen)
    assert result.unseen_lower == pytest.approx(1 - alone.classes["upper"].sum())
    assert result.unseen_lower < alone.unseen_lower


def test_the_views_show_every_class_and_the_unseen():
    result, _ = shares([150, 150, 0], [100, 50, 150])
    assert json.loads(json.dumps(result.to_dict()))["shares"]["1"] == result.shares[1]
    assert f"about {result.unseen * 300:.0f} ({result.unseen:.0%}) are of no" in result.summary()
    bars = result.plot(Figure().subplots()).patches
    assert [bar.get_width() for bar in bars] == pytest.approx([*result.shares, result.unseen])


@pytest.mark.parametrize("all_known", [False, True])
def test_the_smallest_tables_get_an_answer(all_known):
    result, _ = shares([14, 5, 1], [10, 5, 5], all_known=all_known)
    assert result.shares.sum() + result.unseen == pytest.approx(1)
    assert result.unseen_lower == 0


def test_a_class_named_unseen_is_refused():
    X, y = blobs([50, 50])
    with pytest.raises(mp.InputError, match="Rename it"):
        mp.class_shares(X, np.array(["seen", "unseen"])[y], mixture=X + 1)


def test_labelled_rows_that_occur_again_in_the_batch_keep_their_labels():
    (X, y), (batch, _) = blobs([200, 100, 0], gap=3), blobs([100, 100, 100], gap=3, seed=1)
    options = {"families": NEAR, "n_jobs": 1}
    alone = mp.class_shares(X, y, mixture=batch, **options)
    result = mp.class_shares(X, y, mixture=pd.concat([X, batch]), **options)
    assert result.rows["label"][:300].tolist() == y.tolist()
    assert result.unseen == pytest.approx(alone.unseen / 2)
    # The share of copies is uncertain too, so halving the limits would not be enough.
    assert 0 < result.unseen_lower < 0.9 * alone.unseen_lower / 2
    assert (result.classes["upper"] > [1 / 3, 1 / 6] + alone.classes["upper"] / 2 + 0.03).all()
    with pytest.raises(mp.InputError, match="Give new rows"):
        mp.class_shares(X, y, mixture=X, **options)


def test_labelled_rows_past_those_that_are_learnt_from_and_counted_are_not_scored():
    family, scored = counting()
    result, truth = shares([150_000, 150_000], [2000, 6000], families=[family])
    assert np.mean(result.rows["label"] == truth) > 0.99
    assert sum(scored) < 300_000
