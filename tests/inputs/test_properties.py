"""What must hold for every table. Hypothesis is derandomised, so each run tries the same ones."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mixprop_bridge as mp
from toys import MEANS, normals

SEEDS = st.integers(0, 2**16)
LEVELS = ["blue", "green", "red"]


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, database=None, deadline=None)


def messy(seed, size=150):
    """Return samples with gaps, a category, an identifier, and a reference that was rounded."""
    rng = np.random.default_rng(seed)
    tables = {
        side: table.assign(
            colour=rng.choice(LEVELS, len(table)),
            visits=rng.poisson(3, len(table)),
            x2=table["x2"].mask(rng.random(len(table)) < 0.1),
            serial=np.arange(len(table)),
        )
        for side, table in normals(n_reference=size, n_mixture=2 * size, seed=seed)[0].items()
    }
    return tables | {"reference": tables["reference"].round({"x1": 2})}


def answer(tables, change=lambda table: table):
    changed = {side: change(table) for side, table in tables.items()}
    return mp.estimate(**changed, families=MEANS, n_jobs=1)


def assert_same(first, second, tolerance=1e-6):
    assert (first.kappa, first.upper) == pytest.approx((second.kappa, second.upper), abs=tolerance)


@seeded(3)
@given(SEEDS)
def test_row_order_changes_nothing(seed):
    tables = messy(seed)
    first, second = answer(tables), answer(tables, lambda t: t.sample(frac=1, random_state=seed))
    assert_same(first, second, 0)
    assert first.notes == second.notes
    pd.testing.assert_frame_equal(first.rows, second.rows.sort_index())


@seeded(3)
@given(SEEDS)
def test_column_order_changes_nothing(seed):
    tables, rng = messy(seed), np.random.default_rng(seed)
    shuffled = answer(tables, lambda table: table.sample(frac=1, axis=1, random_state=rng))
    assert_same(answer(tables), shuffled, 1e-3)


@seeded(3)
@given(SEEDS, st.sampled_from([1e-6, 2.54, 1e9]), st.sampled_from([0, 32]))
def test_another_unit_in_both_samples_changes_only_noise(seed, factor, offset):
    tables = messy(seed, 1500)
    converted = answer(tables, lambda table: table.assign(x0=factor * (table["x0"] + offset)))
    assert_same(answer(tables), converted, 0.1)
    assert not converted.doubts


@seeded(3)
@given(SEEDS, st.permutations(["α", "two words", "=1+1"]))
def test_renamed_categories_change_only_noise(seed, names):
    tables = messy(seed, 1500)
    renamed = answer(tables, lambda table: table.replace(LEVELS, names))
    assert_same(answer(tables), renamed, 0.1)


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "parquet"])
@seeded(2)
@given(seed=SEEDS)
def test_a_file_round_trip_changes_nothing(tmp_path_factory, suffix, seed):
    tables, folder = messy(seed), tmp_path_factory.mktemp("round trip")
    paths = {side: folder / f"{side}.{suffix}" for side in tables}
    for side, table in tables.items():
        (table.to_parquet if suffix == "parquet" else table.to_csv)(paths[side])
    assert_same(answer(tables), answer(paths))


CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(2**70), 2**70),
    st.floats(),
    st.floats(width=32).map(np.float32),
    st.decimals(allow_nan=False),
    st.text(max_size=3),
    st.binary(max_size=2),
    st.sampled_from(["?", "1", "1e999", "+.5", "True", "2024-01-01", "12:00", pd.NA, pd.NaT, [1]]),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, datetime.UTC])),
    st.timedeltas(datetime.timedelta(-999), datetime.timedelta(999)),
)
POOLS = st.one_of(
    st.lists(CELLS, min_size=1, max_size=4),
    st.lists(st.floats(), min_size=1, max_size=30),
    st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1, max_size=30),
)


@seeded(100)
@given(st.lists(st.tuples(POOLS, st.none() | POOLS), min_size=1, max_size=3), st.booleans(), SEEDS)
def test_any_table_gives_a_result_or_an_input_error(pools, keep, seed):
    rng = np.random.default_rng(seed)

    def table(is_reference):
        size = rng.integers(19, 60)
        chosen = [other if is_reference and other else own for own, other in pools]
        return {
            f"c{number}": [pool[at] for at in rng.integers(len(pool), size=size)]
            for number, pool in enumerate(chosen)
        }

    try:
        result = mp.estimate(
            mixture=table(False), reference=table(True), families=MEANS, keep=["c0"] * keep
        )
    except mp.InputError:
        return
    assert 0 <= result.kappa <= result.upper <= 1
    assert result.rows["p_reference"].between(0, 1).all()
    assert result.columns()["distance"].between(0, 1).all()
    assert "proven bound" in result.summary()
