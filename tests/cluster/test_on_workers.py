"""The three tasks on a real cluster."""

import json
import os
import signal
from dataclasses import replace

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_info, threadpool_limits

import mixprop_bridge as mp
from mixprop_bridge.data.lazy import is_lazy
from mixprop_bridge.sieve.novelty import masking
from mixprop_families.r.session import why_unavailable
from parts import cut, large, lazily
from toys import MEANS, normals


def on_workers(action):
    """Return a family like MEANS that calls `action` whenever it scores in another process."""
    home, fit_means = os.getpid(), MEANS.fit

    def fit(training):
        scorer = fit_means(training)

        def score(features):
            if os.getpid() != home:
                action()
            return scorer(features)

        return score

    return mp.Family(name="means", fit=fit)


def has_every_view(result, folder):
    json.dumps(result.to_dict())
    assert result.plot().has_data()
    return "60,000" in result.summary() and result.report(folder / "page.html").exists()


def test_default_families_find_the_share_and_the_rows(client, tmp_path):
    samples, truth = large()
    result = mp.estimate(**lazily(samples), n_jobs=1)
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)
    assert result.upper < truth.mean() + 0.03
    assert result.families["error"].isna().all()
    assert (result.n_reference, result.n_mixture) == (20_000, 60_000)
    assert has_every_view(result, tmp_path)
    rows = result.rows.compute()
    assert rows.index.equals(samples["mixture"].index)
    assert ((rows["p_reference"] > 0.5) == truth).mean() > 0.98


@pytest.mark.parametrize("groups", [None, "patient"])
def test_killing_a_worker_leaves_the_answer_unchanged(client, tmp_path, groups):
    def die_at_the_fourth_call():
        for call in range(4):
            try:
                (tmp_path / str(call)).touch(exist_ok=False)
            except FileExistsError:
                continue
            if call == 3:
                os.kill(os.getpid(), signal.SIGKILL)
            return

    samples, _ = large(n_mixture=120_000)
    if groups:
        samples = {
            name: table.assign(patient=name + (table.index // 2).astype(str))
            for name, table in samples.items()
        }
    tables = lazily(samples, 8) | {"groups": groups}
    before = set(client.run(os.getpid).values())
    calm = mp.estimate(**tables, families=[on_workers(lambda: None)])
    shaken = mp.estimate(**tables, families=[on_workers(die_at_the_fourth_call)])
    client.wait_for_workers(2)
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert shaken.to_dict() == calm.to_dict()
    pd.testing.assert_frame_equal(shaken.rows.compute(), calm.rows.compute())


def test_the_scheduler_makes_no_difference_and_blas_has_one_thread(cluster):
    def allow_two_threads():
        threadpool_limits(2, "blas")
        with threadpool_limits(None):  # Until a block ends, only this thread may set limits.
            pass

    def check_blas():
        assert {lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"} == {1}

    tables, family = lazily(large()[0]), on_workers(check_blas)
    with Client(cluster) as client:
        client.run(allow_two_threads)
        there = mp.estimate(**tables, families=[family])
    assert there.to_dict() == mp.estimate(**tables, families=[family]).to_dict()


def test_copies_are_set_aside_on_the_workers(client, tmp_path):
    samples, truth = large(n_reference=6000, n_mixture=54_000)
    samples["mixture"] = pd.concat([samples["mixture"], samples["reference"]])
    result = mp.estimate(**lazily(samples), families=[MEANS])
    assert result.kappa == pytest.approx(0.1 + 0.9 * truth.mean(), abs=0.015)
    assert has_every_view(result, tmp_path)
    assert (result.rows["p_reference"].compute().iloc[54_000:] == 1).all()


def test_a_family_that_fails_on_the_workers_is_named_and_the_rest_go_on(client):
    def fail():
        raise ImportError("not installed here")

    samples, truth = large()
    # Of two equally good families, the one that takes more rows is sent to the workers.
    failing = replace(on_workers(fail), max_rows=10**6)
    result = mp.estimate(**lazily(samples), families=[failing, LogisticRegression()])
    assert "Family means failed: ImportError: not installed here" in result.notes
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)


@pytest.mark.skipif(bool(why_unavailable()), reason="needs R")
def test_an_r_family_scores_on_the_workers(client):
    samples, truth = large()
    result = mp.estimate(**lazily(samples), families=["r.glm"])
    assert result.families["error"].isna().all()
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)
    assert ((result.rows["p_reference"].compute() > 0.5) == truth).mean() > 0.98


def test_novelties_keep_their_rate(client, tmp_path, monkeypatch):
    monkeypatch.setattr(masking, "MAX_MASKED", 4000)
    samples, ordinary = large(0.97, n_reference=4000)
    result = mp.find_novelties(**lazily(samples), families=[MEANS], n_jobs=1)
    assert is_lazy(result.rows)
    assert has_every_view(result, tmp_path)
    rows = result.rows.compute()
    assert rows.index.equals(samples["mixture"].index)
    assert (rows["novel"].sum(), len(rows)) == (result.n_novel, result.n_mixture)
    assert rows["novel"][~ordinary].mean() > 0.95
    assert ordinary[rows["novel"]].mean() < 0.13
    assert rows["rank"].min() == 1
    assert rows["rank"][rows["novel"]].max() <= result.n_novel


@pytest.mark.parametrize("kappa", [1, 0.9])
def test_a_monitor_gives_what_it_gives_in_memory(client, tmp_path, kappa):
    baseline = [normals(1, seed=seed)[0]["mixture"] for seed in range(1, 6)]
    monitor = mp.Monitor(reference=normals()[0]["reference"], baseline=baseline, families=[MEANS])
    batch = large(kappa)[0]["mixture"]
    there, here = monitor.check(cut(batch)), monitor.check(batch)
    assert there.alarm == (kappa < 1)
    assert has_every_view(there, tmp_path)
    assert there.to_dict() | {"columns": 0} == here.to_dict() | {"columns": 0}
    pd.testing.assert_frame_equal(there.columns, here.columns, atol=0.02, check_like=True)
    pd.testing.assert_frame_equal(there.rows.compute(), here.rows)


def test_arrays_may_be_cut_both_ways(client):
    samples, truth = large()
    arrays = {name: da.from_array(table.to_numpy(), (16_000, 2)) for name, table in samples.items()}
    result = mp.estimate(**arrays, families=[MEANS])
    rows = result.rows.compute()
    assert result.kappa == pytest.approx(truth.mean(), abs=0.015)
    assert np.array_equal(rows.index, np.arange(60_000))
