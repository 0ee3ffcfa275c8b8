"""The error of the estimate, the slack of the bound and the CPU time, on real tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.harness import Options, estimate, timed
from benchmarks.tasks import Task, load_tasks

_SEEDS = (0, 1, 2)
_PEER_EVERY = 3  # the forest is slow, and its time hardly varies within a table


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    tasks = load_tasks(options.folder)[:: 40 if options.quick else 1]
    _ours(tasks[0], seed=0)  # loads the plugins, which is start-up and not work
    ours = pd.DataFrame([_ours(task, seed) for task in tasks for seed in _SEEDS])
    peer = pd.DataFrame([_peer(task) for task in tasks[::_PEER_EVERY]])
    runs = ours.merge(peer, on="task", how="left")
    runs["paired cpu"] = runs["cpu"].where(runs["forest cpu"].notna())
    for by in ("suite", ["suite", "dataset"]):
        means = runs.groupby(by).mean(numeric_only=True)
        means["cpu / forest"] = means["paired cpu"] / means["forest cpu"]
        columns = ["error", "bias", "upper − κ", "missed", "cpu", "cpu / forest"]
        yield f"Accuracy over {len(_SEEDS)} seeds, by {np.atleast_1d(by)[-1]}", means[columns]


def _ours(task: Task, seed: int) -> dict:
    timing = timed(lambda: estimate(mixture=task.mixture, reference=task.reference, rng=seed))
    result = timing.value
    return {
        "task": task.id,
        "suite": task.suite,
        "dataset": task.dataset,
        "error": abs(result.kappa - task.kappa),
        "bias": result.kappa - task.kappa,
        "upper − κ": result.upper - task.kappa,
        "missed": result.upper < task.kappa,
        "cpu": timing.cpu,
    }


def _peer(task: Task) -> dict:
    """Time the cross-fitted forest that BBE and DEDPUL both start from."""
    rows = pd.get_dummies(pd.concat([task.reference, task.mixture])).to_numpy(float)
    is_reference = np.arange(len(rows)) < len(task.reference)
    forest = RandomForestClassifier(200, min_samples_leaf=5, class_weight="balanced")
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    timing = timed(
        lambda: cross_val_predict(forest, rows, is_reference, cv=folds, method="predict_proba")
    )
    return {"task": task.id, "forest cpu": timing.cpu}
