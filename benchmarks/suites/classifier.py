"""The classifier against pulearn's, the calibration of `p_reference`, and the corrected AUC.

A quarter of each mixture is held back. Every method learns from the reference and the other three
quarters, and is scored on the hidden labels of both parts. Its excess error is its error less that
of the same learner, trained on the true labels, on the quarter held back.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pulearn
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

import mixprop_bridge as mp
from benchmarks.harness import FAMILIES, Options, estimate
from benchmarks.tasks import Task, load_tasks

_N_TASKS = 22
_N_BINS = 10
_OURS = "PUClassifier"


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    everything = load_tasks(options.folder)
    tasks = _spread(everything, 1 if options.quick else _N_TASKS)
    errors = pd.concat(map(_errors, tasks)).groupby("method", sort=False).mean()
    for rows in ("new", "training"):
        excess = errors[f"error, {rows} rows"] - errors["error, true labels"]
        errors[f"excess, {rows} rows"] = excess
    yield f"Classifier: mean error on the hidden labels of {len(tasks)} tasks", errors

    excess = errors.filter(like="excess")
    # The others take no base learner, so a small excess may only mean that they learn little.
    best_peer = excess.filter(regex="forest|LightGBM", axis=0).min()
    tasks = tasks if options.quick else everything
    estimates = [_estimate(task) for task in tasks]
    each = pd.DataFrame([figures for figures, _ in estimates]).mean()
    pooled = _calibration_error(
        np.concatenate([probabilities for _, probabilities in estimates]),
        np.concatenate([task.from_reference for task in tasks]),
    )
    ratios = excess.loc[_OURS] / best_peer
    measured = {
        **{f"{name}, over pulearn's least": (ratio, 0.5) for name, ratio in ratios.items()},
        "calibration error of p_reference, mean over tasks": (each["calibration"], 0.03),
        "calibration error of p_reference, rows pooled": (pooled, 0.03),
        "error of corrected AUC": (each["corrected"], 0.02),
        "error of corrected AUC, smooth=False": (each["formula"], np.nan),
        "error of corrected AUC, told the true κ": (each["true κ"], np.nan),
        "error of uncorrected AUC": (each["uncorrected"], np.nan),
    }
    title = f"Classifier: targets (calibration and AUC on {len(tasks)} tasks)"
    yield title, pd.DataFrame(measured, index=["measured", "target (at most)"]).T


def _spread(tasks: list[Task], count: int) -> list[Task]:
    return [tasks[int((number + 0.5) * len(tasks) / count)] for number in range(count)]


def _errors(task: Task) -> pd.DataFrame:
    table = pd.concat([task.reference, task.mixture], ignore_index=True)
    numbers = StandardScaler().fit_transform(pd.get_dummies(table, dtype=float))
    labels = (table.index < len(task.reference)).astype(int)
    truth = np.r_[np.ones(len(task.reference), dtype=int), task.from_reference]
    is_new = (labels == 0) & (table.index % 4 == 0)
    train = ~is_new

    def wrong(model: Any, X: Any, y: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            return (model.fit(X[train], y[train]).predict(X) > 0) != truth

    # With κ = 0 the labels are taken as true. The prior is the mixture's, as for the noisy fit.
    clean = mp.PUClassifier(kappa=0, prior=task.kappa, families=FAMILIES, n_jobs=1)
    outcomes = {
        _OURS: (
            wrong(mp.PUClassifier(families=FAMILIES, n_jobs=1), table, labels),
            wrong(clean, table, truth),
        )
    }
    supervised: dict[Callable[[], Any], np.ndarray] = {}
    for name, (peer, learner) in _peers(labels[train], task.kappa).items():
        if learner not in supervised:
            supervised[learner] = wrong(learner(), numbers, truth)
        outcomes[name] = wrong(peer, numbers, labels), supervised[learner]
    return pd.DataFrame(
        {
            "method": name,
            "error, new rows": noisy[is_new].mean(),
            "error, training rows": noisy[train & (labels == 0)].mean(),
            "error, true labels": given_truth[is_new].mean(),
        }
        for name, (noisy, given_truth) in outcomes.items()
    )


def _forest() -> Any:
    return RandomForestClassifier(100, min_samples_leaf=5, random_state=0)


def _boosted() -> Any:
    return LGBMClassifier(n_estimators=60, num_leaves=15, random_state=0, n_jobs=1, verbose=-1)


def _peers(labels: np.ndarray, kappa: float) -> dict[str, tuple[Any, Callable[[], Any]]]:
    """Each of pulearn's classifiers, and the learner that stands for it on true labels."""
    n0, n1 = int(labels.sum()), int((labels == 0).sum())
    peers: dict[str, tuple[Any, Callable[[], Any]]] = {}
    for name, learner in {"forest": _forest, "LightGBM": _boosted}.items():
        plain = pulearn.ElkanotoPuClassifier(learner(), 0.2, random_state=0)
        weighted = pulearn.WeightedElkanotoPuClassifier(learner(), n0, n1, 0.2, random_state=0)
        bagged = pulearn.BaggingPuClassifier(
            learner().set_params(n_estimators=30),
            n_estimators=5,
            max_samples=min(n0, n1),
            oob_score=False,
            random_state=0,
        )
        peers[f"Elkanoto, {name}"] = plain, learner
        peers[f"WeightedElkanoto, {name}"] = weighted, learner
        peers[f"BaggingPu, {name}"] = bagged, learner
    risk_minimiser = pulearn.NNPUClassifier(kappa, max_iter=300, learning_rate=0.5, random_state=0)
    peers["NNPU, told the true κ"] = risk_minimiser, LogisticRegression
    for name in ("PositiveNaiveBayes", "WeightedNaiveBayes", "PositiveTAN", "WeightedTAN"):
        bayes = getattr(pulearn, f"{name}Classifier")
        peers[name] = bayes(), bayes
    return peers


def _estimate(task: Task) -> tuple[dict[str, float], np.ndarray]:
    """Return one task's errors, and `p_reference`. The AUC is that of the held-out scores."""
    result = estimate(mixture=task.mixture, reference=task.reference, n_jobs=1)
    probabilities = result.rows["p_reference"].to_numpy()
    reference, mixture = result.evidence.reference_scores, result.evidence.mixture_scores
    labels, scores = np.repeat([1, 0], [len(reference), len(mixture)]), np.r_[reference, mixture]
    true_auc = roc_auc_score(task.from_reference, mixture)
    kappa = min(result.kappa, 0.999)
    ways = {
        "corrected": {"kappa": kappa},
        "formula": {"kappa": kappa, "smooth": False},
        "true κ": {"kappa": task.kappa},
        "uncorrected": {"kappa": 0},
    }
    figures = {
        name: abs(mp.metrics.corrected_auc(labels, scores, **options) - true_auc)
        for name, options in ways.items()
    }
    figures["calibration"] = _calibration_error(probabilities, task.from_reference)
    return figures, probabilities


def _calibration_error(probabilities: np.ndarray, truth: np.ndarray) -> float:
    """The expected calibration error, over bins of equal width."""
    bins = np.minimum(probabilities * _N_BINS, _N_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth))
