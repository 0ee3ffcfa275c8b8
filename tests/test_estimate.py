"""The main call, its one-table form, and what the result says."""

import inspect
import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mixprop_bridge as mp
from mixprop_bridge.data.separation import separation
from toys import MEANS, normals

TABLES, TRUTH = normals()


@pytest.fixture(scope="module")
def result():
    return mp.estimate(**TABLES, families=MEANS)


def one_table(reference_label, other_label):
    table = pd.concat(TABLES.values())
    return table, [other_label] * 600 + [reference_label] * 300


def test_the_share_and_the_rows_are_found(result):
    assert result.kappa == pytest.approx(TRUTH.mean(), abs=0.06)
    assert result.kappa <= result.upper == result.families["upper"].min() < 0.55
    assert ((result.rows["p_reference"] > 0.5) == TRUTH).mean() > 0.95
    assert not result.notes


def test_rows_line_up_with_an_index_that_repeats(result):
    index = pd.MultiIndex.from_arrays([["a", "b"] * 300, [1] * 600])
    mixture = TABLES["mixture"].set_axis(index)
    rows = mp.estimate(mixture=mixture, reference=TABLES["reference"], families=MEANS).rows
    pd.testing.assert_frame_equal(rows, result.rows.set_axis(index))


@pytest.mark.parametrize(
    ("labels", "value"),
    [
        ((1, 0), 1),
        ((1, -1), 1),
        ((True, False), 1),
        ((1.0, np.nan), "1"),
        ((0, 1), False),
        ((" Case", "control"), "case"),
        (("case", None), "case"),
    ],
)
def test_any_coding_of_labels_gives_the_two_sample_answer(result, labels, value):
    X, y = one_table(*labels)
    y = pd.Series(y, index=np.arange(900) + 50)
    found = mp.estimate_from_labels(X, y, reference_value=value, families=MEANS)
    assert (found.kappa, found.upper) == (result.kappa, result.upper)
    pd.testing.assert_frame_equal(found.rows, result.rows)


def test_labels_may_be_a_column_and_the_table_sparse(result):
    X, y = one_table(1, 0)
    assert mp.estimate_from_labels(X.assign(y=y), "y", families=MEANS).kappa == result.kappa
    found = mp.estimate_from_labels(sparse.coo_array(X.to_numpy()[::-1]), y[::-1], families=MEANS)
    assert list(found.rows.index) == list(range(300, 900))


def test_bad_labels_are_refused():
    X, y = one_table("case", "control")
    unique = X.set_axis(np.arange(900) + 1)
    cases = {
        "one of the labels: 'case', 'control'": (X, y),
        "one for each row": (X, y[1:]),
        "mixture has too few rows: 0": (X, [1] * 900),
        "looks like the label": (X.assign(status=y), np.array(y) == "case"),
        "another order": (unique, pd.Series(y, unique.index)[::-1]),
    }
    for cause, arguments in cases.items():
        with pytest.raises(mp.InputError, match=cause):
            mp.estimate_from_labels(*arguments)


def test_the_one_table_form_passes_on_every_option(monkeypatch, result):
    options = dict(list(inspect.signature(mp.estimate).parameters.items())[2:])
    assert dict(list(inspect.signature(mp.estimate_from_labels).parameters.items())[3:]) == options
    passed, marks = {}, {name: object() for name in options}
    monkeypatch.setattr(
        inspect.getmodule(mp.estimate), "estimate", lambda **given: passed.update(given) or result
    )
    mp.estimate_from_labels(*one_table(1, 0), **marks)
    assert marks.items() <= passed.items()


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"max_bias": 0.5}, "max_bias"),
        ({"max_bias": np.nan}, "max_bias"),
        ({"confidence": 95}, "confidence"),
        ({"method": "fast"}, "method"),
        ({"schedule": "weak"}, "Only the VC sieve"),
        ({"method": "vc", "strata": "auto"}, "no form for strata"),
        ({"sample_weight": np.ones(600)}, "no weighted form"),
    ],
)
def test_bad_options_are_refused(option, cause):
    with pytest.raises(mp.InputError, match=cause):
        mp.estimate(**TABLES, **option)


def test_max_bias_multiplies_the_bound_alone(result):
    biased = mp.estimate(**TABLES, families=MEANS, max_bias=1.5)
    assert (biased.kappa, biased.upper) == (result.kappa, 1.5 * result.upper)
    assert biased.upper == biased.families["upper"].min()
    assert "up to 1.5 times" in biased.summary()
    assert mp.estimate(**TABLES, families=MEANS, max_bias=10).upper == 1


def test_the_summary_gives_counts_and_says_what_is_proven(result):
    known = replace(result, kappa=0.25, upper=0.3001, capped=False, notes=["A note."])
    lines = known.summary().splitlines()
    assert lines[0] == "About 150 of 600 rows (25%) are like the reference (an estimate)."
    assert lines[1] == "At most 181 (31%) are, with 95% confidence (a proven bound)."
    assert lines[2].startswith("The bound holds if rows are independent")
    assert lines[3:] == ["Note: A note."]
    assert "450 of all 900 rows (50%)" in replace(known, one_table=True).summary()
    assert "no evidence of a difference" in replace(known, upper=1.0).summary()
    assert "lowered to it" in replace(known, capped=True).summary()


def test_with_groups_the_summary_counts_groups():
    tables = {
        side: table.assign(who=[f"{side} {row}" for row in table.index]).loc[table.index.repeat(2)]
        for side, table in TABLES.items()
    }
    found = mp.estimate(**tables, groups="who", families=MEANS)
    assert "of 600 groups" in found.summary()
    assert len(found.rows) == 1200
    assert not found.notes


@pytest.mark.parametrize(
    ("options", "key"),
    [({}, "families"), ({"method": "vc"}, "levels"), ({"strata": "s"}, "strata")],
)
def test_a_result_survives_json_and_pickling(options, key):
    reference = TABLES["reference"].assign(s=["a", "b"] * 150) if key == "strata" else None
    tables = TABLES if reference is None else TABLES | {"reference": reference}
    found = mp.estimate(**tables, families=MEANS, **options)
    plain = found.to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    assert (plain["kappa"], plain["upper"]) == (found.kappa, found.upper)
    assert len(plain[key]) == len(getattr(found, key)) > 0
    assert pickle.loads(pickle.dumps(found)).summary() == found.summary()
    assert ("an estimate" in found.summary()) == (key != "levels")


def test_by_gives_each_subgroups_share():
    rng = np.random.default_rng(0)
    site = np.where(rng.random(600) < np.where(TRUTH, 0.8, 0.2), "north", "south")
    mixture = TABLES["mixture"].assign(site=site).set_axis([0] * 600)
    found = mp.estimate(**TABLES | {"mixture": mixture}, ignore="site", families=MEANS)
    table = found.by("site")
    np.testing.assert_allclose(table["kappa"], pd.Series(TRUTH).groupby(site).mean(), atol=0.1)
    assert table["n_like"].sum() == pytest.approx(600 * found.kappa, rel=0.02)
    np.testing.assert_array_equal(found.by(site), table)
    assert found.by("x0")["n_rows"].tolist() == [120] * 5
    assert found.by([None, "a"] * 300)["n_rows"].tolist() == [300, 300]
    for wrong in ("sight", site[1:]):
        with pytest.raises(mp.InputError):
            found.by(wrong)


def test_by_names_its_bands_by_round_edges(result):
    bands = result.by(np.linspace(6.981, 11.981, 600)).index
    assert [str(band) for band in bands[:2]] == ["(6.98, 7.981]", "(7.981, 8.981]"]


def test_by_takes_a_value_for_every_row_of_one_table():
    found = mp.estimate_from_labels(*one_table(1, 0), families=MEANS)
    assert found.by(["a"] * 100 + ["b"] * 800)["n_rows"].tolist() == [100, 500]


def test_columns_puts_the_telling_one_first(result):
    distances = result.columns()["distance"]
    assert distances.index[0] == "x0"
    assert distances["x0"] == pytest.approx(1 - TRUTH.mean(), abs=0.05)
    assert distances.iloc[1] < 0.2


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_separation_has_known_values(convert):
    columns = [mp.Column("spread"), mp.Column("gappy"), mp.Column("colour", ("blue", "red"))]
    reference = convert(np.array([[0.0, 1, 0]] * 4))
    mixture = convert(np.array([[-1, 1, 0], [-1, 1, 1], [1, 1, 1], [1, np.nan, 1]]))
    table = separation(reference, mixture, columns)
    assert table["distance"].to_dict() == {"spread": 1, "colour": 0.75, "gappy": 0.25}
    assert table.loc["colour"].tolist()[1:] == ["blue", "red"]
    last = separation(reference, mixture, columns, np.arange(4) == 3)
    assert last.loc["gappy"].tolist() == [1, "1", "(gap)"]


def test_the_roc_curve_and_the_residual_follow_the_estimate(result):
    assert result.roc()["estimate"].iloc[0] == pytest.approx(1 - result.kappa)
    assert result.residual_weights() @ TABLES["mixture"]["x0"] == pytest.approx(6, abs=0.6)
