"""The command line on folders of Parquet files."""

import json
import socket

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from mixprop_bridge.cli import app
from mixprop_bridge.cli import cluster as options
from mixprop_bridge.sieve.novelty import masking
from parts import cut, large
from toys import normals


@pytest.fixture(autouse=True)
def truth(tmp_path, monkeypatch):
    """Write the samples as folders. The mixture's rows have names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(masking, "MAX_MASKED", 4000)
    samples, truth = large(n_reference=4000)
    samples["mixture"].index = pd.Index([f"={n}" for n in range(len(truth))], name="name")
    cut(samples["mixture"]).to_parquet("mixture")
    cut(samples["reference"]).to_parquet("reference")
    return truth


def run(command, status=0):
    result = CliRunner().invoke(
        app, [*command.split(), "--family=linear", "--json"], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.stderr if status else json.loads(result.stdout)


def test_a_scheduler_and_local_threads_give_one_answer(cluster, truth, monkeypatch):
    command = "estimate --mixture mixture --reference reference"
    before = cluster.scheduler.n_tasks
    there = run(f"{command} --scheduler {cluster.scheduler_address} --rows rows.csv")
    assert cluster.scheduler.n_tasks > before
    monkeypatch.setattr(options, "MOST_CELLS_IN_MEMORY", 1000)
    assert run(f"{command} --rows rows.parquet") == there
    assert there["kappa"] == pytest.approx(truth.mean(), abs=0.025)
    for rows, first in (pd.read_csv("rows.csv"), "'=0"), (pd.read_parquet("rows.parquet"), "=0"):
        assert list(rows) == ["row", "name", "x0", "x1", "x2", "p_reference"]
        assert rows["name"][0] == first
        assert np.array_equal(rows["row"], 1 + np.arange(len(truth)))
        assert ((rows["p_reference"] > 0.5) == truth).mean() > 0.98


@pytest.mark.parametrize("step", [1, 100])
def test_one_table_in_a_folder_for_each_label(cluster, truth, step):
    tables = pd.read_parquet("mixture").assign(y=0), pd.read_parquet("reference").assign(y=1)
    pd.concat(tables)[::step].to_parquet(
        "all", partition_cols="y", index=False, max_rows_per_group=9000
    )
    run(f"estimate all --label y --scheduler {cluster.scheduler_address} --rows rows.parquet")
    rows = pd.read_parquet("rows.parquet")
    assert rows["p_reference"].isna().equals(rows["y"] == 1)
    assert ((rows["p_reference"].dropna() > 0.5) == (rows["x0"][rows["y"] == 0] < 3)).mean() > 0.95


def test_novelties_and_a_monitor(cluster, tmp_path, truth):
    on_cluster = (
        f"--reference reference --scheduler {cluster.scheduler_address} --rows rows.parquet"
    )
    answer = run(f"novelties --mixture mixture {on_cluster}")
    assert pd.read_parquet("rows.parquet")["novel"].sum() == answer["n_novel"] > 30_000

    for folder in ("usual", "new"):
        (tmp_path / folder).mkdir()
    for seed in range(1, 5):
        normals(1, seed=seed)[0]["mixture"].to_csv(f"usual/{seed}.csv", index=False)
    (tmp_path / "usual/4.csv").rename("new/a.csv")
    (tmp_path / "mixture").rename("new/b")
    answer = run(f"monitor --baseline usual --batch new {on_cluster}")
    assert [batch["alarm"] for batch in answer["batches"]] == [False, True]
    counted = pd.read_parquet("rows.parquet").groupby("batch")["unusual"].agg(["size", "sum"])
    assert counted.to_numpy().tolist() == [[b["n_rows"], b["n_unusual"]] for b in answer["batches"]]


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(options, "_PATIENCE_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        command = f"estimate --mixture mixture --reference reference --scheduler {address}"
        assert f"No Dask scheduler answers at {address}" in run(command, status=2)
