"""The guarantee and the input checks on partitions, under Dask's local scheduler."""

import subprocess
import sys

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import mixprop_bridge as mp
from misses import assert_covers
from mixprop_bridge.sieve import study
from mixprop_bridge.sieve.novelty import masking
from parts import MEMORY, cut, estimate, joined, large, lazily
from toys import MEANS, normals

pytestmark = pytest.mark.usefixtures("one_thread")


def test_the_bound_covers_on_sorted_partitions_with_a_family_that_remembers(monkeypatch):
    monkeypatch.setattr(study, "MAX_POOLED", 100)
    monkeypatch.setattr(study, "_LEAST_TO_HOLD_OUT", 50)
    results = [
        estimate(lazily(large(0.5, 240, 300, seed=seed)[0], 2), families=[MEMORY], confidence=0.8)
        for seed in range(50)
    ]
    assert {result.evidence.order.n_mixture for result in results} == {200}
    assert_covers([result.upper for result in results], 0.5, 0.2)
    assert np.mean([result.upper for result in results]) < 0.65


@pytest.mark.parametrize(
    "reshape",
    [rankdata, lambda s: s - s.mean(), lambda s: s.clip(max=np.quantile(s, 0.9))],
    ids=["ranks", "centred", "clipped"],
)
def test_a_scorer_that_looks_at_its_whole_chunk_is_dropped(reshape):
    def fit(training):
        scorer = MEANS.fit(training)
        return lambda features: reshape(scorer(features))

    with pytest.raises(mp.InputError, match="depends on the rows scored with it"):
        estimate(large()[0], families=[mp.Family(name="whole", fit=fit)])


def test_small_input_gives_the_answer_that_it_gives_in_memory():
    samples, _ = normals()
    samples = {
        name: table.assign(site=name + table.index.astype(str)) for name, table in samples.items()
    }
    there, here = (
        estimate(samples, groups="site"),
        mp.estimate(**samples, families=[MEANS], groups="site"),
    )
    assert there.to_dict() == here.to_dict()
    pd.testing.assert_frame_equal(there.rows.compute(), here.rows)
    pd.testing.assert_frame_equal(there.by("x1"), here.by("x1"))
    novel = mp.find_novelties(**lazily(samples), families=[MEANS]).rows.compute()
    pd.testing.assert_frame_equal(novel, mp.find_novelties(**samples, families=[MEANS]).rows)


def test_either_sample_may_be_small_and_in_memory():
    samples, truth = large(n_reference=1000)
    result = mp.estimate(
        mixture=cut(samples["mixture"]), reference=samples["reference"], families=[MEANS]
    )
    assert result.kappa == pytest.approx(0.4, abs=0.04)
    assert ((result.rows["p_reference"].compute() > 0.5) == truth).mean() > 0.97
    samples, truth = large(n_reference=210_000, n_mixture=1000)
    tables = {"mixture": samples["mixture"], "reference": cut(samples["reference"])}
    result = mp.estimate(**tables, families=[MEANS])
    assert result.by(truth)["kappa"].round().tolist() == [0, 1]
    assert result.by("x1")["n_rows"].sum() == 1000


def test_rows_line_up_with_parquet_whose_files_each_number_their_rows(tmp_path):
    samples, truth = large()
    table = samples["mixture"].assign(truth=truth, colour=np.where(truth, "red", "blue"))
    cut(table).to_parquet(tmp_path, write_index=False)
    mixture = dd.read_parquet(tmp_path)
    result = estimate(samples | {"mixture": mixture}, ignore=["truth", "colour"])
    shares = mixture.assign(p=result.rows["p_reference"]).groupby("colour")["p"].mean().compute()
    assert shares["red"] > 0.95 > 0.05 > shares["blue"]
    with pytest.raises(mp.InputError, match="every row into memory"):
        result.by("colour")


def test_categories_may_differ_between_partitions_and_some_may_be_empty():
    samples, truth = large(shift=0)
    kinds = np.where(truth, "a", np.where(np.arange(len(truth)) < 30_000, "b", "c"))
    table = samples["mixture"].assign(kind=kinds)
    parts = [
        part.astype({"kind": "category"}) for part in (table[:0], table[:30_000], table[30_000:])
    ]
    reference = samples["reference"].assign(kind="a")
    result = estimate({"mixture": joined(parts), "reference": reference})
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)
    assert len(result.rows.compute()) == 60_000


@pytest.mark.parametrize(
    "retype",
    [
        lambda kinds: pd.Categorical(kinds, ordered=True),
        lambda kinds: pd.Categorical(kinds.astype(str) if kinds.max() == 2 else kinds),
        lambda kinds: pd.Categorical(kinds if kinds.max() == 2 else kinds * np.nan),
    ],
    ids=["ordered", "text and numbers", "all gaps"],
)
def test_categories_may_differ_in_type_between_partitions(retype):
    samples, truth = large(shift=0)
    table = samples["mixture"].assign(kind=2 - truth)
    parts = [part.assign(kind=retype(part["kind"])) for part in (table[truth], table[~truth])]
    reference = parts[0].iloc[:, 3:].sample(20_000, replace=True).reset_index(drop=True)
    reference = samples["reference"].join(reference)
    result = estimate({"mixture": joined(parts), "reference": reference}, keep="kind")
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)
    assert result.evidence.samples.columns[-1].levels[-1] == "2"


def test_one_labelled_table():
    samples, truth = large()
    table = pd.concat([samples["reference"].assign(y="Case"), samples["mixture"].assign(y="open")])
    result = mp.estimate_from_labels(cut(table), "y", reference_value="case", families=[MEANS])
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)
    assert result.rows.compute().index.equals(samples["mixture"].index)
    with pytest.raises(mp.InputError, match="No row has the label 1"):
        mp.estimate_from_labels(cut(table), "y")
    with pytest.raises(mp.InputError, match="must be a column"):
        mp.estimate_from_labels(cut(table), cut(table)["y"])


def test_labels_in_partitions_that_differ_or_cannot_be_read():
    samples, truth = normals()
    labels = {"mixture": np.nan, "reference": "case"}
    parts = [samples[name].assign(y=y).astype({"y": "category"}) for name, y in labels.items()]
    options = {"reference_value": "case", "families": [MEANS]}
    result = mp.estimate_from_labels(joined(parts), "y", **options)
    assert result.kappa == pytest.approx(truth.mean(), abs=0.05)
    with pytest.raises(mp.InputError, match="Dask could not read the table"):
        mp.estimate_from_labels(joined([*parts, samples["mixture"]]), "y", **options)


def test_a_change_of_units_raises_a_doubt_with_a_second_figure():
    samples, _ = large()
    samples["mixture"] = samples["mixture"].assign(x2=samples["mixture"]["x2"] + 100)
    (doubt,) = estimate(samples).doubts
    assert doubt.columns == ("x2",)
    assert doubt.kappa == pytest.approx(0.4, abs=0.02)


def test_a_repair_that_compares_the_samples_reaches_the_workers():
    samples, _ = large()
    result = estimate(samples | {"reference": samples["reference"].round(1)})
    assert any("rounded to 1 decimal" in note for note in result.notes)
    assert result.kappa == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda row: row.assign(x1="high"), "'x1' should hold numbers"),
        (lambda row: row.drop(columns="x1"), "no column 'x1'"),
    ],
)
def test_a_fault_in_one_small_partition_is_refused(spoil, message):
    samples, _ = large()
    mixture = joined([samples["mixture"][1:], spoil(samples["mixture"][:1])])
    with pytest.raises(mp.InputError, match=message):
        estimate(samples | {"mixture": mixture})


@pytest.mark.parametrize(("each", "message"), [(1, "row identifiers"), (4, "subject's identifier")])
def test_numbering_is_refused_though_a_thin_sample_hides_it(each, message, monkeypatch):
    monkeypatch.setattr(study, "MAX_POOLED", 100)
    samples, _ = normals(n_reference=40, n_mixture=100_000, n_columns=1)
    samples["mixture"]["n"] = np.arange(100_000) // each
    samples["reference"]["n"] = 100_000 + 1000 * (np.arange(40) // each)
    with pytest.raises(mp.InputError, match=message):
        estimate(samples)


@pytest.mark.parametrize("spell", [lambda numbers: numbers, lambda numbers: "u" + numbers.map(str)])
def test_subjects_are_refused_though_their_rows_lie_far_apart(spell, monkeypatch):
    monkeypatch.setattr(study, "_TRAINING_ROWS", 1000)
    samples, _ = normals(n_reference=30_000, n_mixture=60_000)
    for first, n_users, table in zip((0, 20_000), (20_000, 6000), samples.values(), strict=True):
        table["user"] = spell(first + table.index % n_users)
    with pytest.raises(mp.InputError, match="Pass groups='user'"):
        estimate(samples)


@pytest.mark.parametrize("spacing", [1, 7])
@pytest.mark.parametrize("rows_each", [10, 20, 30, 45, 75, 150])
def test_numbered_subjects_are_refused_however_often_each_is_drawn(rows_each, spacing, monkeypatch):
    monkeypatch.setattr(study, "_TRAINING_ROWS", 6000)
    samples, _ = normals(n_reference=30_000, n_mixture=60_000)
    for first, table in zip((0, 60_000), samples.values(), strict=True):
        table["subj"] = (first + table.index) // rows_each * spacing
    with pytest.raises(mp.InputError, match="Pass groups='subj'"):
        estimate(samples)


@pytest.mark.parametrize("n_levels", [1500, 30_000])
def test_a_category_of_many_levels_is_no_identifier_however_the_rows_are_sorted(n_levels):
    samples, truth = normals(n_reference=6000, n_mixture=60_000)
    rng = np.random.default_rng(1)
    for name, table in samples.items():
        table["town"] = [f"t{code}" for code in rng.integers(n_levels, size=len(table))]
        if n_levels < len(samples["reference"]):
            samples[name] = table.sort_values("town", ascending=name == "mixture")
    result = estimate(samples)
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)
    assert not result.notes


def test_partitions_that_change_between_reads_are_refused():
    samples, _ = large()
    restless = cut(samples["mixture"]).map_partitions(lambda part: part.sample(frac=1))
    with pytest.raises(mp.InputError, match="each time that it is computed"):
        estimate(samples | {"mixture": restless})


@pytest.mark.parametrize("option", [{"strata": "auto"}, {"method": "vc"}])
def test_options_that_need_every_row_are_refused(option):
    with pytest.raises(mp.InputError, match="cannot be used on large Dask input"):
        estimate(large()[0], **option)


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y: mp.audit_labels(X, y),
        lambda X, y: mp.audit_labels(np.eye(100), y),
        lambda X, y: mp.estimate_from_scores(mixture=y, reference=y),
        lambda X, y: mp.Monitor(reference=X, baseline=[X] * 3),
        lambda X, y: mp.Monitor(reference=np.eye(100), baseline=X),
        lambda X, y: mp.PUClassifier().fit(X, np.arange(100) % 2),
        lambda X, y: mp.PUClassifier().fit(np.eye(100), y),
        lambda X, y: mp.metrics.corrected_auc(np.arange(100) % 2, y, kappa=0.3),
        lambda X, y: mp.metrics.corrected_auc(y, np.arange(100), kappa=0.3),
    ],
)
def test_other_calls_refuse_dask_and_compute_nothing(call):
    X = da.ones((100, 3)).map_blocks(lambda _: pytest.fail("computed"), meta=np.empty((0, 0)))
    with pytest.raises(mp.InputError, match="is a Dask collection"):
        call(X, X[:, 0])


def test_dask_is_not_imported_for_tables_in_memory(tmp_path):
    for name, table in normals()[0].items():
        table.to_parquet(tmp_path / f"{name}.parquet")
    code = (
        "import sys; from mixprop_bridge.cli import app; app(standalone_mode=False);"
        "assert not {'dask', 'distributed'} & set(sys.modules)"
    )
    arguments = ["estimate", "--mixture", "mixture.parquet", "--reference", "reference.parquet"]
    subprocess.run([sys.executable, "-c", code, *arguments], cwd=tmp_path, check=True)


def test_novelties_caution_against_a_clerical_column(monkeypatch):
    monkeypatch.setattr(masking, "MAX_MASKED", 2000)
    mixture, reference = large(1, n_reference=600)[0].values()
    mixture = cut(mixture.assign(x2=mixture["x2"] + 100))
    result = mp.find_novelties(mixture=mixture, reference=reference, families=[MEANS], n_jobs=1)
    assert "'x2'" in result.notes[0]
    assert result.columns().index[0] == "x2"
