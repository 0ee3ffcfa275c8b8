import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mixprop_bridge as mp
from mixprop_bridge.sieve.monitor import watch
from mixprop_bridge.sieve.monitor.alarm import judge, proven_rate
from mixprop_bridge.sieve.monitor.watch import N_BINS, Census
from toys import MEANS


def day(seed, size=300, drift=0.15):
    """Rows whose centre wanders from day to day. Height follows weight closely."""
    rng = np.random.default_rng(seed)
    weight, age, noise = rng.normal(size=(3, size)) + drift * rng.normal(size=(3, 1))
    ward = rng.choice(["east", "west"], size)
    return pd.DataFrame({"weight": weight, "height": weight + noise / 5, "age": age, "ward": ward})


def fit(n_batches=19, **options):
    tables = {
        "reference": day(0, 1200, drift=0),
        "baseline": [day(seed) for seed in range(1, n_batches + 1)],
    }
    return mp.Monitor(**tables | {"families": MEANS, "n_jobs": 1} | options)


def spoilt(column="height", value=None, n_rows=25, **options):
    batch = day(100, **options)
    batch.loc[: n_rows - 1, column] = batch["weight"] + 2.5 if value is None else value
    return batch


@pytest.fixture(scope="module")
def monitor():
    return fit()


@pytest.mark.parametrize(("n_batches", "most"), [(4, 1), (20, 1), (40, 2), (61, 3)])
def test_of_any_batches_only_the_proven_share_can_alarm_against_the_rest(n_batches, most):
    rng = np.random.default_rng(n_batches)

    def census(size):
        scores = rng.multinomial(size, rng.dirichlet(0.99 ** np.arange(N_BINS) * rng.pareto(0.5)))
        return Census(scores, rng.multinomial(size, rng.dirichlet([rng.pareto(0.5)] * 4), size=3))

    for _ in range(20):
        batches = [census(size) for size in rng.integers(20, 2000, n_batches)]
        reference = census(500)
        p_values = judge(batches, reference).p_values
        assert (p_values <= 0.05).sum() <= most
        assert judge(batches[::-1], reference).p_values[::-1] == pytest.approx(p_values)
    assert proven_rate(0.05, n_batches - 1) == pytest.approx(most / n_batches)


def test_equally_extreme_batches_do_not_all_alarm():
    usual, odd = (Census(100 * np.eye(N_BINS, dtype=int)[k], np.array([[100]])) for k in (0, 300))
    assert judge([*[usual] * 19, odd], usual).p_values[-1] < 1e-6
    assert judge([*[usual] * 18, odd, odd], usual).p_values[-1] == pytest.approx(0.1)


@pytest.mark.parametrize("size", [20, 300, 3000])
def test_ordinary_shift_seldom_alarms_at_any_batch_size(monitor, size):
    assert sum(monitor.check(day(seed, size)).alarm for seed in range(200, 230)) <= 3


def test_a_new_kind_of_row_is_found_with_its_rows_and_columns(monitor):
    check = monitor.check(spoilt().set_axis(range(1000, 1300)), name="Monday")
    assert check.alarm
    assert check.rows["unusual"].loc[:1024].mean() > 0.9
    assert check.rows["unusual"].loc[1025:].mean() < 0.05
    assert set(check.columns.index[:2]) == {"height", "weight"}
    # Drift makes further rows differ, so the true share is known only without it.
    assert 0 < monitor.check(spoilt(drift=0)).differs_lower <= 25 / 300
    assert check.differs - check.usual_differs == pytest.approx(25 / 300, abs=0.06)
    assert "ALARM: batch Monday" in check.summary()


@pytest.mark.parametrize(
    ("column", "value", "n_rows"), [("age", np.nan, 25), ("ward", "north", 25), ("age", 0.0, 300)]
)
def test_new_gaps_new_levels_and_a_stuck_column_are_named(monitor, column, value, n_rows):
    check = monitor.check(spoilt(column, value, n_rows))
    assert check.alarm
    assert check.columns.index[0] == column
    assert check.differs >= 0.7 * n_rows / 300


def test_a_column_that_was_constant_is_watched():
    baseline = [day(seed).assign(version=1) for seed in range(1, 9)]
    monitor = fit(reference=day(0, 600).assign(version=1), baseline=baseline)
    check = monitor.check(day(100).assign(version=2))
    assert check.alarm
    assert check.columns.index[0] == "version"


def test_the_floor_holds_on_new_batches_for_a_family_that_memorises():
    # Were the reference's counts taken on rows that the family had seen, as they are in a peeled
    # run, every new row would look unlike them and the floor would be above 0 each time.
    def memorise(training):
        seen = training.features.values[training.is_reference, 0]
        return lambda features: np.isin(features.values[:, 0], seen)

    family = mp.Family(name="memoriser", fit=memorise)
    misses = 0
    for seed in range(0, 100, 5):
        reference, *baseline, batch = (day(seed + step, drift=0) for step in range(5))
        monitor = fit(reference=reference, baseline=baseline, families=family)
        misses += monitor.check(batch).differs_lower > 0
    assert misses <= 3


def test_checks_leave_no_trace_and_survive_pickling(monitor):
    first = monitor.check(spoilt())
    monitor.check(spoilt("age", 9.0))
    for again in (monitor, pickle.loads(pickle.dumps(monitor))):
        assert again.check(spoilt()).to_dict() == first.to_dict()


def test_counts_taken_in_parts_add_up(monitor, monkeypatch):
    whole = monitor.check(spoilt())
    monkeypatch.setattr(watch, "_CHUNK_CELLS", 4 * 70)
    in_parts = monitor.check(spoilt())
    pd.testing.assert_frame_equal(in_parts.rows, whole.rows)
    assert in_parts.to_dict() == whole.to_dict()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, lambda rows: rows[:, :1]])
def test_arrays_sparse_tables_and_one_column(form):
    reference, *baseline, batch = np.random.default_rng(0).normal(size=(10, 300, 3))
    monitor = fit(reference=form(reference), baseline=map(form, baseline))
    batch[:40, 0] += 8
    assert monitor.check(form(batch)).alarm


def test_a_short_baseline_says_what_is_proven(monitor):
    short = fit(5)
    assert short.proven_false_alarms == 1 / 6
    assert "At most 1 in 6" in short.summary()
    assert "until the baseline has 19 batches" in short.summary()
    assert short.check(spoilt(n_rows=60)).alarm
    assert "At most 5% of batches" in monitor.summary()


def test_a_wild_batch_in_the_baseline_is_named():
    baseline = {f"day {seed}": day(seed) for seed in range(1, 10)} | {"fire": spoilt(n_rows=150)}
    assert any("Baseline batch fire" in note for note in fit(baseline=baseline).notes)


def test_views(monitor):
    checks = [monitor.check(day(101)), monitor.check(spoilt(), name="$bad$")]
    timeline = monitor.timeline(checks)
    assert timeline["batch"].tolist() == [*range(1, 21), "$bad$"]
    assert timeline["baseline"].tolist() == [True] * 19 + [False] * 2
    assert timeline["alarm"].tolist()[-2:] == [False, True]
    assert 20 in monitor.plot(checks).lines[-1].get_xdata()
    assert checks[1].plot().get_title().startswith("Alarm")
    assert json.loads(json.dumps(checks[1].to_dict(), allow_nan=False))["alarm"] is True


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": day(1)}, "list of batches"),
        ({"baseline": None}, "list of batches"),
        ({"baseline": [day(1), day(2)]}, "at least 3 batches"),
        ({"baseline": [day(1), day(2), day(3, 5)]}, "baseline batch 3 has too few"),
        ({"baseline": [day(1), day(2).drop(columns="age"), day(3)]}, "baseline batch 2.*age"),
        ({"reference": day(0, 50)}, "reference has too few"),
        ({"reference": pd.concat(map(day, range(1, 20)))}, "also in the reference"),
        ({"false_alarms": 5}, "false_alarms is 5"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(mp.InputError, match=message):
        fit(**options)
