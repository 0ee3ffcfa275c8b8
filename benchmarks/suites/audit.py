"""`audit_labels` beside cleanlab, on real tables in which labels were flipped at random."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

import mixprop_bridge as mp
from benchmarks.harness import FAMILIES, Options
from benchmarks.suites._classes import coded_table, good_learner, one_hot

TABLES = ("wdbc", "phoneme", "splice", "vehicle", "satimage", "segment", "penbased")
NOISES = ("none", "even", "cyclic")
N_ROWS = 1200


def plant(name: str, noise: str, seed: int = 0) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Return rows, their true classes and their labels.

    Even noise moves a fifth of each class to any other. Cyclic noise moves from 5% to 35% of each
    class to the next.
    """
    rng = np.random.default_rng([seed, *name.encode()])
    table, classes = coded_table(name)
    rows = rng.permutation(len(table))[:N_ROWS]
    truth, n_classes = classes[rows], classes.max() + 1
    uneven = rng.permutation(np.linspace(0.05, 0.35, n_classes))[truth]
    flipped = rng.random(len(rows)) < {"none": 0, "even": 0.2, "cyclic": uneven}[noise]
    steps = rng.integers(1, n_classes, len(rows)) if noise == "even" else 1
    return table.iloc[rows], truth, (truth + flipped * steps) % n_classes


def by_cleanlab(table: pd.DataFrame, labels: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the number of wrong labels, the flip rates, and a suspicion of each row."""
    from cleanlab import count, rank

    chances = cross_val_predict(good_learner(), one_hot(table), labels, method="predict_proba")
    joint = count.compute_confident_joint(labels, chances)
    noise_matrix = count.estimate_latent(joint, labels)[1]
    suspicion = -rank.get_label_quality_scores(labels, chances)
    return count.num_label_issues(labels, chances), noise_matrix.T, suspicion


def errors(
    truth: np.ndarray, labels: np.ndarray, n_wrong: float, rates: np.ndarray, suspicion: np.ndarray
) -> dict[str, float]:
    """The error in flip rates is the share of a class that is misplaced, on average."""
    wrong = truth != labels
    planted = pd.crosstab(truth, labels, normalize="index").to_numpy()
    return {
        "error in wrong share": abs(n_wrong - wrong.sum()) / len(labels),
        "error in flip rates": np.abs(rates - planted).sum(axis=1).mean() / 2,
        "average precision": average_precision_score(wrong, suspicion) if wrong.any() else np.nan,
    }


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    ours, theirs, ceilings = {}, {}, {}
    for name in TABLES[: 1 if options.quick else None]:
        for noise in NOISES:
            table, truth, labels = plant(name, noise)
            audit = mp.audit_labels(table, labels, families=FAMILIES)
            found = audit.n_wrong, audit.flip_rates.to_numpy(), audit.rows["p_wrong"]
            ours[name, noise] = errors(truth, labels, *found)
            theirs[name, noise] = errors(truth, labels, *by_cleanlab(table, labels))
            ceilings[name, noise] = {
                "planted": np.mean(truth != labels),
                "estimate": audit.n_wrong / len(labels),
                "ceiling": audit.at_most / len(labels),
            }
    means = pd.DataFrame(
        {"ours": pd.DataFrame(ours).mean(axis=1), "cleanlab": pd.DataFrame(theirs).mean(axis=1)}
    )
    means["ratio"] = means["ours"] / means["cleanlab"]
    yield "Label audit", means.assign(target=["at most 0.5", "at most 0.5", "at least 1"])
    yield "Label audit: the share of wrong labels", pd.DataFrame(ceilings).T
