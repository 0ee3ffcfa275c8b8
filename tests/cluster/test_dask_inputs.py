"""The guarantee and the input checks on partitions, under Dask's local scheduler."""

import subprocess
import sys

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import mixprop_bridge as mp
from misses import assert_covers
from mixprop_bridge.data.lazy import is_lazy
from mixprop_bridge.sieve import study
from mixprop_bridge.sieve.novelty import masking
from parts import cut, joined, large, lazily
from toys import MEANS, normals


@pytest.fixture(autouse=True)
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def estimate(samples, **options):
    tables = {name: table if is_lazy(table) else cut(table) for name, table in samples.items()}
    return mp.estimate(**tables, **{"families": [MEANS], "n_jobs": 1} | options)


def _fit_memory(training):
    """Scores by the means, but is certain of any row that it has seen."""
    scorer = MEANS.fit(training)
    labels = dict(zip(training.features.values[:, 1], 2 * training.is_reference - 1, strict=True))
    return lambda rows: scorer(rows) + [99 * labels.get(cell, 0) for cell in rows.values[:, 1]]


def test_the_bound_covers_on_sorted_partitions_with_a_family_that_remembers(monkeypatch):
    monkeypatch.setattr(study, "MAX_POOLED", 100)
    monkeypatch.setattr(study, "_LEAST_TO_HOLD_OUT", 50)
    family = mp.Family(name="memory", fit=_fit_memory)
    results = [
        estimate(lazily(large(0.5, 240, 300, seed=seed)[0], 2), families=[family], confidence=0.8)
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


def test_copies_are_found_though_the_sample_has_too_few_of_them():
    samples, _ = large(n_mixture=600_000)
    samples["mixture"] = pd.concat([samples["mixture"], samples["reference"][:200]])
    with pytest.raises(mp.InputError, match="also in the mixture"):
        estimate(samples)


def test_repeated_rows_are_noticed(monkeypatch):
    monkeypatch.setattr(masking, "MAX_MASKED", 2000)
    samples, _ = large(n_reference=1000)
    samples["reference"] = pd.concat([samples["reference"]] * 3)
    assert estimate(samples).notes[0].startswith("Many rows repeat")
    with pytest.raises(mp.InputError, match="Remove the repeats"):
        mp.find_novelties(**lazily(samples), families=[MEANS], n_jobs=1)


@pytest.mark.parametrize(("each", "message"), [(1, "row identifiers"), (4, "subject's identifier")])
def test_numbering_is_refused_though_a_thin_sample_hides_it(each, message, monkeypatch):
    monkeypatch.setattr(study, "MAX_POOLED", 100)
    samples, _ = normals(n_reference=40, n_mixture=100_000, n_columns=1)
    samples["mixture"]["n"] = np.arange(100_000) // each
    samples["reference"]["n"] = 100_000 + 1000 * (np.arange(40) // each)
    with pytest.raises(mp.InputError, match=message):
        estimate(samples)


def test_partitions_that_change_between_reads_are_refused():
    samples, _ = large()
    restless = cut(samples["mixture"]).map_partitions(lambda part: part.sample(frac=1))
    with pytest.raises(mp.InputError, match="each time that it is computed"):
        estimate(samples | {"mixture": restless})


@pytest.mark.parametrize("option", [{"groups": "x1"}, {"strata": "auto"}, {"method": "vc"}])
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


def test_novelties_refuse_copies_and_caution_against_a_clerical_column(monkeypatch):
    monkeypatch.setattr(masking, "MAX_MASKED", 2000)
    mixture, reference = large(1, n_reference=600)[0].values()
    options = {"reference": reference, "families": [MEANS], "n_jobs": 1}
    with pytest.raises(mp.InputError, match="also in the mixture"):
        mp.find_novelties(mixture=cut(pd.concat([mixture, reference])), **options)
    result = mp.find_novelties(mixture=cut(mixture.assign(x2=mixture["x2"] + 100)), **options)
    assert "'x2'" in result.notes[0]
