"""Every kind of table in memory is read as the same numbers, and is left as it was."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

import mixprop_bridge as mp
from mixprop_bridge.data import limits
from mixprop_bridge.data.labels import read_labels
from mixprop_bridge.data.prepare import align, prepare, split_labelled
from toys import MEANS, normals

MIXED = pd.DataFrame(
    {
        "size": [0.5, np.nan, 2.5, -1.0],
        "count": [3, 1, 3, 2],
        "flag": [True, False, False, True],
        "colour": ["red", "blue", None, "red"],
    }
)
MIXED_VALUES = [[0.5, 3, 1, 1], [np.nan, 1, 0, 0], [2.5, 3, 0, np.nan], [-1, 2, 1, 1]]


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype(object).map(lambda cell: f" {cell} " if pd.notna(cell) else "?"),
        lambda frame: frame.astype({"colour": pd.CategoricalDtype(["red", "unused", "blue"])}),
        lambda frame: frame.set_axis(pd.MultiIndex.from_tuples([("a", 1)] * 4)),
        lambda frame: frame.to_dict("list"),
        lambda frame: frame.to_dict("records"),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: frame.to_records(index=False),
        pa.Table.from_pandas,
        pa.RecordBatch.from_pandas,
        pl.from_pandas,
        lambda frame: pl.from_pandas(frame).cast({"colour": pl.Categorical}),
    ],
)
def test_mixed_types_are_read_alike(convert):
    aligned = align({"table": convert(MIXED)})
    np.testing.assert_array_equal(aligned.values["table"], MIXED_VALUES)
    assert [column.levels for column in aligned.schema.columns] == [None] * 3 + [("blue", "red")]


@pytest.mark.parametrize("convert", [list, np.array, pd.Series, pl.Series, pa.array])
def test_a_flat_sequence_is_one_column(convert):
    values = align({"table": convert([0.5, 1.5, 0.25])}).values["table"]
    np.testing.assert_array_equal(values, [[0.5], [1.5], [0.25]])


def test_masked_cells_are_gaps():
    table = np.ma.masked_equal([[1.5, -999], [2.5, 3.5]], -999)
    np.testing.assert_array_equal(align({"t": table}).values["t"], [[1.5, np.nan], [2.5, 3.5]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, pd.DataFrame])
def test_clean_floats_are_not_copied(dtype, convert):
    rows = np.random.default_rng(0).normal(size=(200, 4)).astype(dtype)
    mixture = convert(rows[:100])
    samples = prepare(mixture=mixture, reference=convert(rows[100:]))
    assert np.shares_memory(samples.mixture, np.asarray(mixture))
    assert not samples.mixture.flags.writeable
    assert rows.flags.writeable
    assert not samples.notes


def test_repairs_leave_the_users_tables_alone():
    tables, _ = normals()
    tables["mixture"].iloc[0, 0] = np.inf
    tables["reference"] = tables["reference"].round(1).rename(columns=str.upper)
    before = {name: table.copy() for name, table in tables.items()}
    mp.estimate(**tables, families=MEANS)
    for name, table in tables.items():
        pd.testing.assert_frame_equal(table, before[name])


def test_an_untidy_sparse_matrix_is_read_and_left_alone():
    data, indices = np.array([1.0, 2.0, 0.0, 4.0, np.inf]), np.array([1, 1, 0, 1, 0])
    matrix = sparse.csr_matrix((data.copy(), indices.copy(), [0, 3, 5]), shape=(2, 2))
    values = align({"table": matrix}).values["table"]
    np.testing.assert_array_equal(values.toarray(), [[0, 3], [np.nan, 4]])
    np.testing.assert_array_equal(matrix.data, data)
    np.testing.assert_array_equal(matrix.indices, indices)


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_ten_thousand_sparse_columns_stay_sparse(convert, monkeypatch):
    tables, truth = normals(n_columns=1)
    noise = sparse.random_array((900, 9_999), density=1e-3, rng=0)
    rows = sparse.hstack([noise, pd.concat(tables.values()).to_numpy()], format="csr")
    toarray = sparse.csr_array.toarray

    def never_whole(matrix, *args, **kwargs):
        assert matrix.shape[1] < 10_000
        return toarray(matrix, *args, **kwargs)

    monkeypatch.setattr(sparse.csr_array, "toarray", never_whole)
    result = mp.estimate(mixture=convert(rows[:600]), reference=convert(rows[600:]), families=MEANS)
    assert sparse.issparse(result.evidence.samples.mixture)
    assert result.kappa == pytest.approx(truth.mean(), abs=0.08)
    assert result.columns().index[0] == "9999"


def test_a_category_of_five_thousand_levels_is_used():
    tables, truth = normals(n_reference=6000, n_mixture=9000)
    rng = np.random.default_rng(0)
    for table in tables.values():
        table["town"] = [f"town {code}" for code in rng.permutation(len(table)) % 5000]
    result = mp.estimate(**tables, families=MEANS)
    assert len(result.evidence.samples.columns[-1].levels) == 5000
    assert result.kappa == pytest.approx(truth.mean(), abs=0.03)
    assert not result.notes


def test_limits_are_refused_before_any_cell_is_read():
    with pytest.raises(mp.InputError, match="100,001 columns"):
        align({"table": np.broadcast_to(1.0, (30, limits.MAX_COLUMNS + 1))})
    with pytest.raises(mp.InputError, match="cells and the limit"):
        align({"table": np.broadcast_to(1.0, (limits.MAX_CELLS // 100 + 1, 100))})
    with pytest.raises(mp.InputError, match="2,000,001 columns"):
        align({"table": sparse.csr_array((30, limits.MAX_SPARSE_COLUMNS + 1))})
    towns = np.arange(2 * limits.MAX_LEVELS + 2) // 2
    with pytest.raises(mp.InputError, match="'town' has 100,001 levels"):
        align({"table": {"town": [f"t{town}" for town in towns]}})


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (None, "not a table"),
        (3.5, "not a table"),
        (np.zeros((3, 2, 2)), "not a table"),
        ([[1, 2], [3]], "rows differ in length"),
        ([], "too few rows"),
        (np.array([[1j], [2j]]), "complex"),
        ({"tags": [["a"], ["b"]]}, "'tags'"),
        (pa.table({"tags": [["a"], ["b"]]}).to_pandas(types_mapper=pd.ArrowDtype), "'tags'"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "several columns named 'a'"),
    ],
)
def test_what_is_no_table_is_refused(table, cause):
    with pytest.raises(mp.InputError, match=cause):
        align({"table": table})


def test_a_pickled_schema_reads_a_later_batch_the_same_way():
    schema = align({"table": MIXED.assign(day=pd.Timestamp("2024-01-01"))}).schema
    batch = pd.DataFrame(
        {"Colour": [" RED", "green"], "FLAG": ["true", "0"], "count": 7, "size ": ["?", "inf"]},
        index=["p", "q"],
    )
    values, index = pickle.loads(pickle.dumps(schema)).read(batch)
    np.testing.assert_array_equal(values, [[np.nan, 7, 1, 1], [np.nan, 7, 0, np.nan]])
    assert list(index) == ["p", "q"]
    with pytest.raises(mp.InputError, match="no column 'count'"):
        schema.read(batch.drop(columns="count"))
    with pytest.raises(mp.InputError, match="'count' should hold numbers"):
        schema.read(batch.assign(count="seven"))
    with pytest.raises(mp.InputError, match="2 columns without names"):
        schema.read(np.ones((3, 2)))


def test_labels_keep_positions_under_a_repeating_index():
    table = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "y": ["b", "a ", "a", None]}, index=[7] * 4)
    labelled = read_labels(table, "Y")
    assert labelled.classes == ("a", "b")
    assert labelled.codes.tolist() == [1, 0, 0, -1]
    assert labelled.table.names == ("x",)
    with pytest.raises(mp.InputError, match="no label"):
        labelled.refuse_gaps()
    parts = split_labelled(table[["x"]], [10, 2, 2, 10])
    assert [(label, part["x"].tolist()) for label, part in parts.items()] == [
        (2, [2.5, 3.5]),
        (10, [1.5, 4.5]),
    ]
