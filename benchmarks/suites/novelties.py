"""Lists of novel rows beside AdaDetect's and an isolation forest's, when a tenth are novel."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from scipy.stats import false_discovery_control
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import mixprop_bridge as mp
from benchmarks.harness import FAMILIES, Options, timed
from benchmarks.tasks import Task, keel_table, load_tasks

FDR = 0.1
TABLES = ("letter", "penbased", "satimage", "optdigits", "segment", "texture")
N_NOVEL_CLASSES = 2


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    names, n_draws = (TABLES[-2:], 1) if options.quick else (TABLES, 4)
    unseen = [unseen_classes(name, seed) for name in names for seed in range(n_draws)]
    yield "Novel rows: two classes that the reference lacks", _compare(unseen)
    if not options.quick:
        tasks = [task for task in load_tasks(options.folder) if abs(task.kappa - 0.9) < 0.02]
        yield "Novel rows: the other class of a two-class table", _compare(tasks)


def unseen_classes(name: str, seed: int) -> Task:
    """Hide rows of some classes among the others'."""
    table, classes = keel_table(name)
    rng = np.random.default_rng(seed)
    is_own = ~classes.isin(rng.permutation(np.unique(classes))[:N_NOVEL_CLASSES]).to_numpy()
    own, other = (rng.permutation(np.flatnonzero(rows)) for rows in (is_own, ~is_own))
    size = min(len(own) // 3, 1000)
    mixed = rng.permutation(np.r_[own[size:][: 9 * (size // 5)], other[: size // 5]])
    return Task(seed, "unseen", name, 0.9, table.iloc[own[:size]], table.iloc[mixed], is_own[mixed])


def _compare(tasks: list[Task]) -> pd.DataFrame:
    runs = pd.DataFrame([record for task in tasks for record in _measure(task)])
    by_table = runs.groupby(["method", "table"], sort=False).mean()
    table = by_table["found"].unstack(sort=False).T
    peers = table.columns.drop("ours")
    table["best peer"] = table[peers].max(axis=1)
    means = by_table.groupby("method", sort=False).mean()
    table.loc["share found, mean"] = table.mean()
    table.loc["ours / peer (target 2)"] = table.iloc[-1]["ours"] / table.iloc[-1]
    table.loc[f"realised FDR (target {FDR})"] = means["false"]
    table.loc["CPU seconds"] = means["cpu"]
    return table


def _measure(task: Task) -> Iterator[dict[str, object]]:
    pooled = pd.get_dummies(pd.concat([task.reference, task.mixture])).to_numpy(float)
    rows = StandardScaler().fit_transform(pooled)
    n_teaching = len(task.reference) // 2
    n_decoys = len(task.reference) - n_teaching
    is_masked = np.arange(len(rows)) >= n_teaching
    masked = rows[is_masked]

    def ours() -> np.ndarray:
        result = mp.find_novelties(
            mixture=task.mixture, reference=task.reference, n_jobs=1, families=FAMILIES
        )
        return result.rows["novel"].to_numpy()

    def adadetect(model) -> np.ndarray:
        model.fit(rows, is_masked)
        if hasattr(model, "decision_function"):
            return _conformal_list(model.decision_function(masked), n_decoys)
        return _conformal_list(model.predict_proba(masked)[:, 1], n_decoys)

    def isolation() -> np.ndarray:
        model = IsolationForest(n_estimators=200, random_state=0).fit(rows[~is_masked])
        return _conformal_list(-model.score_samples(masked), n_decoys)

    forest = RandomForestClassifier(100, max_depth=10, random_state=0)
    boosted = LGBMClassifier(
        num_leaves=12, learning_rate=0.05, extra_trees=True, n_jobs=1, verbose=-1
    )
    methods = {
        "ours": ours,
        "AdaDetect, forest": lambda: adadetect(forest),
        "AdaDetect, boosting": lambda: adadetect(boosted),
        "AdaDetect, SVM": lambda: adadetect(SVC(class_weight="balanced")),
        "isolation forest": isolation,
    }
    for name, method in methods.items():
        listed, cpu, _ = timed(method)
        yield {
            "table": task.dataset,
            "method": name,
            "found": listed[~task.from_reference].mean(),
            "false": (listed & task.from_reference).sum() / max(1, listed.sum()),
            "cpu": cpu,
        }


def _conformal_list(novelty: np.ndarray, n_decoys: int) -> np.ndarray:
    """Benjamini–Hochberg with Storey's correction, on conformal p-values."""
    decoys, mixture = np.split(novelty, [n_decoys])
    p_values = (1 + n_decoys - np.searchsorted(np.sort(decoys), mixture)) / (1 + n_decoys)
    null_share = (1 + (p_values > 0.5).sum()) / (0.5 * len(p_values))
    return false_discovery_control(p_values) * null_share <= FDR
