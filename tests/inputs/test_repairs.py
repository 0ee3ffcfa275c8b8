"""Clerical differences are repaired and noted, or refused with the column's name and a remedy."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mixprop_bridge as mp
from mixprop_bridge.data.prepare import align, prepare
from mixprop_bridge.sieve.engine import run_sieve
from mixprop_bridge.sieve.settings import Settings
from toys import MEANS, normals

N_MIXTURE, N_ROWS = 600, 900
ROWS = np.arange(N_ROWS)
IN_REFERENCE = ROWS >= N_MIXTURE
DAYS = pd.date_range("2021-03-01", periods=N_ROWS, freq="7h")
DRAWS = np.random.default_rng(0).integers(1000, size=N_ROWS)
SUBJECTS = ROWS // 10


def with_column(name, cells):
    tables, _ = normals()
    cells = pd.Series(cells)
    parts = {"mixture": cells[:N_MIXTURE], "reference": cells[N_MIXTURE:]}
    return {side: table.assign(**{name: parts[side].array}) for side, table in tables.items()}


def assert_same(samples, clean):
    np.testing.assert_array_equal(samples.mixture, clean.mixture)
    np.testing.assert_array_equal(samples.reference, clean.reference)
    assert samples.columns == clean.columns


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", ROWS),
        ("n", ROWS % N_MIXTURE),
        ("n", ROWS + 100_000 * IN_REFERENCE),
        ("n", np.sort(np.random.default_rng(0).choice(9000, N_ROWS, replace=False))),
        ("n", ["?", *map(str, ROWS[1:])]),
        ("n", np.r_[ROWS[:-1], 5]),
        ("customer_id", ROWS**2 * 1000),
        ("Unnamed: 0", DRAWS),
        ("key", [f"row {row}" for row in ROWS]),
        ("key", [f"row {row % N_MIXTURE}" for row in ROWS]),
        ("when", DAYS),
        ("when", DAYS.tz_localize("UTC")),
        ("when", DAYS.date),
        ("when", DAYS.time),
        ("when", DAYS.to_period("M")),
        ("when", pd.Series(DAYS.date, dtype="date32[pyarrow]")),
        ("when", DAYS.strftime("%d/%m/%Y")),
        ("when", DAYS.strftime("%b %d, %Y")),
        ("when", DAYS.strftime("%Y-%m-%dT%H:%M:%SZ")),
        ("when", DAYS.to_period("Q")),
        *(
            ("when", DAYS.strftime(form))
            for form in ("%b %Y", "%m/%Y", "%Y-W%W", "%d.%m.%y", "%a, %d %b %Y", "%F %H:00 EST")
        ),
        ("blank", [np.nan] * N_ROWS),
        ("blank", [None, "NA", " "] * 300),
    ],
)
def test_a_useless_column_is_dropped_unless_it_is_kept(name, cells):
    tables, clean = with_column(name, cells), prepare(**normals()[0])
    samples = prepare(**tables)
    assert_same(samples, clean)
    assert any(note.startswith(f"Dropped {name!r}") for note in samples.notes)
    assert prepare(**tables, keep=name).columns[-1].name == name
    for side in tables:
        assert_same(prepare(**tables | {side: tables[side].drop(columns=name)}), clean)


@pytest.mark.parametrize(
    "cells",
    [DRAWS, DRAWS % 7, DRAWS * 977 + ROWS % 13, ROWS + 0.5, pd.to_timedelta(DRAWS, unit="s")],
)
def test_a_measurement_is_not_taken_for_an_identifier(cells):
    samples = prepare(**with_column("amount", cells))
    assert samples.columns[-1] == mp.Column("amount")
    assert not samples.notes


def test_an_identifier_is_dropped_from_a_sparse_matrix():
    tables = with_column("n", ROWS)
    samples = prepare(**{side: sparse.csr_array(rows.to_numpy()) for side, rows in tables.items()})
    assert [column.name for column in samples.columns] == ["0", "1", "2"]


def test_kept_dates_are_seconds_whether_typed_or_text():
    tables = {"typed": {"when": DAYS[:3]}, "text": {"when": DAYS[:3].strftime("%Y-%m-%d %H:%M")}}
    for values in align(tables, keep="when").values.values():
        assert values.ravel().tolist() == [day.timestamp() for day in DAYS[:3]]


COLOURS = np.array(["blue", "green", "red"])[DRAWS % 3]
GRADES = np.array(["1", "2", "3+"])[DRAWS % 3]


@pytest.mark.parametrize(
    ("clean", "spoil"),
    [
        (COLOURS, str.upper),
        (COLOURS, " {}\u00a0".format),
        (COLOURS, str.encode),
        (np.char.add("dark ", COLOURS), lambda colour: colour.replace(" ", "\u00a0 ")),
        (GRADES, lambda grade: float(grade) if grade.isdigit() else grade),
        (DRAWS % 3, str),
        (DRAWS % 2 == 0, lambda flag: str(flag).upper()),
        (np.where(DRAWS % 5, DRAWS / 7, np.nan), lambda x: "?" if np.isnan(x) else repr(x)),
        (np.where(DRAWS % 5, DRAWS / 7, np.nan), lambda x: "refused" if np.isnan(x) else x),
        (np.where(DRAWS % 5, DRAWS / 7, np.nan), lambda x: -np.inf if np.isnan(x) else x),
        (np.where(DRAWS % 5, COLOURS, None), lambda x: x if isinstance(x, str) else "N/A"),
    ],
)
@pytest.mark.parametrize("side", ["mixture", "reference"])
def test_another_spelling_gives_the_clean_rows(clean, spoil, side):
    tables = with_column("c", clean)
    samples = prepare(**tables | {side: tables[side].assign(c=tables[side]["c"].map(spoil))})
    assert_same(samples, prepare(**tables))
    assert samples.notes or spoil is str.encode


def test_numbers_are_read_however_they_are_dressed():
    cells = ["−1.2", "(1.2)", "1.2-", "-$1.2", "12%", "12 €", "１２．０", "+1.2e1"]
    values = align({"table": {"c": cells}}).values["table"]
    assert values.ravel().tolist() == [-1.2] * 4 + [12] * 4


def test_both_encodings_of_an_accent_are_one_spelling():
    tables = {"one": {"Größe": ["Köln", "Bonn"]}, "two": {"Gro\u0308ße": ["Ko\u0308ln", "Bonn"]}}
    assert align(tables).schema.columns == (mp.Column("Größe", ("Bonn", "Köln")),)


def test_case_is_kept_where_it_tells_levels_apart():
    samples = prepare(**with_column("genotype", np.array(["AA", "Aa", "aa"])[DRAWS % 3]))
    assert samples.columns[-1].levels == ("AA", "Aa", "aa")


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cells: cells.astype("float32"),
        lambda cells: cells.astype("float32").astype("float64"),
        lambda cells: cells.map(lambda x: float(f"{x:.15g}")),
        lambda cells: cells.round(1),
        lambda cells: cells.round(1).astype("float32"),
        lambda cells: cells.round(),
    ],
)
@pytest.mark.parametrize("side", ["mixture", "reference"])
def test_both_samples_get_the_coarser_precision(spoil, side):
    tables = with_column("c", DRAWS % 9 / 7)
    samples = prepare(**tables | {side: tables[side].assign(c=spoil(tables[side]["c"]))})
    assert set(samples.mixture[:, -1]) == set(samples.reference[:, -1])
    assert samples.notes[0].startswith("In 'c', all values were")


def test_keep_overrules_rounding():
    tables, _ = normals()
    samples = prepare(**tables | {"reference": tables["reference"].round(1)}, keep="x0")
    np.testing.assert_array_equal(samples.mixture, tables["mixture"].round({"x1": 1, "x2": 1}))


def test_a_repair_that_compares_the_samples_never_lowers_the_bound():
    for seed in range(8):
        tables, _ = normals(seed=seed)
        tables["reference"] = tables["reference"].round(2)
        as_given = prepare(**tables).as_given
        np.testing.assert_array_equal(as_given.mixture, tables["mixture"])
        unrepaired = run_sieve(as_given, [MEANS], Settings())
        assert mp.estimate(**tables, families=MEANS).upper >= unrepaired.upper


def test_columns_are_matched_by_name_or_else_by_position():
    tables, _ = normals()
    clean = prepare(**tables)
    renamed = tables["reference"].set_axis([" X 0", "x_1", "X.2"], axis=1).iloc[:, ::-1]
    for reference in (renamed, tables["reference"].to_numpy()):
        samples = prepare(mixture=tables["mixture"], reference=reference)
        assert_same(samples, clean)
        assert len(samples.notes) == 1


def test_repairs_serve_any_number_of_tables():
    cells = DRAWS[:60] / 7
    tables = {
        "monday": {"id": ROWS[:60], "x": cells, "c": COLOURS[:60]},
        "tuesday": {"C": np.char.upper(COLOURS[:60]), "X": cells.round(1), "ID": ROWS[:60]},
        "friday": {"x": cells.astype(str), "c": COLOURS[:60], "id": ROWS[:60]},
    }
    for values in align(tables).values.values():
        np.testing.assert_array_equal(values, np.c_[cells.round(1), DRAWS[:60] % 3])


@pytest.mark.parametrize(
    ("name", "cells", "remedy"),
    [
        ("status", IN_REFERENCE, r"ignore=\['status'\]"),
        ("status", np.where(IN_REFERENCE, "case", COLOURS), r"ignore=\['status'\]"),
        ("dose", np.where(IN_REFERENCE, np.nan, DRAWS), r"empty in the reference.*ignore="),
        ("dose", np.where(IN_REFERENCE, DRAWS, np.nan), r"empty in the mixture.*ignore="),
        ("who", SUBJECTS, "groups='who'"),
        ("who", ROWS // 2, "groups='who'"),
        ("who", np.sort(DRAWS % 200), "groups='who'"),
        ("who", np.random.default_rng(0).permutation(10_000)[SUBJECTS], "groups='who'"),
        ("who", [f"p{subject}" for subject in SUBJECTS], "groups='who'"),
        ("mass", [f"{draw / 10} kg" for draw in DRAWS], "plain numbers"),
        ("price", [f"{draw * 7.5:,}" for draw in DRAWS], "plain numbers"),
        ("sample_weight", DRAWS / 7, "no weighted form"),
    ],
)
def test_a_giveaway_is_refused_until_the_user_decides(name, cells, remedy):
    tables = with_column(name, cells)
    with pytest.raises(mp.InputError, match=f"'{name}'.*{remedy}"):
        prepare(**tables)
    assert_same(prepare(**tables, ignore=[name]), prepare(**normals()[0]))
    assert prepare(**tables, keep=[name]).columns[-1].name == name


def test_other_refusals_name_their_cause():
    tables, _ = normals()
    mixture = tables["mixture"]
    cases = {
        "mixture has no column 'x1'": {"mixture": mixture.rename(columns={"x1": "y"})},
        "reference has no column 'extra'": {"mixture": mixture.assign(extra=0.5)},
        "2 columns without names": {"mixture": mixture.to_numpy()[:, :2]},
        "too few rows: 1 row": {"mixture": mixture[:1]},
        "too few rows: 19 rows": {"mixture": mixture[:19]},
        "Every column is constant": {side: table * 0 + 1 for side, table in tables.items()},
        "Did you mean 'x1'": {"ignore": "x11"},
        "no column to compare": {"ignore": list(mixture)},
        "both ignore= and keep=": {"ignore": "x1", "keep": "X1"},
        "name of one column": {"groups": SUBJECTS},
    }
    for cause, change in cases.items():
        with pytest.raises(mp.InputError, match=cause):
            prepare(**tables | change)


def test_a_subject_in_both_samples_leaves_the_reference():
    tables = with_column("who", np.where(SUBJECTS == 89, 0, SUBJECTS))
    tables["reference"]["who"] = tables["reference"]["who"].map("{}.0 ".format)
    samples = prepare(**tables, groups="WHO")
    assert (len(samples.mixture), len(samples.reference)) == (600, 290)
    assert not set(samples.reference_groups) & set(samples.mixture_groups)
    assert "10 rows were left out of the reference" in samples.notes[-1]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (np.where(ROWS == 3, np.nan, SUBJECTS), "gaps in the mixture"),
        (SUBJECTS % 60, "distinct names"),
        (ROWS // 100, "too few groups"),
    ],
)
def test_groups_that_cannot_be_trusted_are_refused(cells, cause):
    with pytest.raises(mp.InputError, match=cause):
        prepare(**with_column("who", cells), groups="who")


def with_visits(name, *, effects):
    """Return samples that both number 30 units from 0, with ten alike rows for each."""
    rng = np.random.default_rng(0)
    units = np.arange(300) // 10
    return {
        side: pd.DataFrame(effect[units] + rng.normal(size=(300, 3)) / 2).assign(**{name: units})
        for side, effect in zip(("mixture", "reference"), effects, strict=True)
    }


OWN, OTHER = np.random.default_rng(1).normal(size=(2, 30, 3))


@pytest.mark.parametrize(
    ("name", "effects"),
    [("ID", (OWN, OTHER)), ("subject", (OWN, OTHER)), ("PatientID", (OWN, OWN))],
)
def test_subjects_whose_numbers_are_in_both_samples_are_refused(name, effects):
    with pytest.raises(mp.InputError, match=f"groups='{name}'.*distinct names"):
        prepare(**with_visits(name, effects=effects))
    assert prepare(**with_visits(name, effects=effects), keep=name).columns[-1].name == name


@pytest.mark.parametrize("effects", [(OWN, OWN), (0 * OWN, 0 * OWN)])
def test_a_category_that_is_named_like_an_identifier_is_used(effects):
    tables = with_visits("shop_id", effects=effects)
    samples = prepare(**{side: table.assign(year=2013) for side, table in tables.items()})
    assert mp.Column("shop_id") in samples.columns
