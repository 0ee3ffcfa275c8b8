"""`strata=` beside a plain `estimate`, when one subtype is labelled more often than others."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import mixprop_bridge as mp
from benchmarks.harness import Options, estimate
from benchmarks.suites._classes import coded_table, draw
from benchmarks.tasks import load_tasks

TABLES = ("satimage", "segment", "penbased", "optdigits", "texture", "letter")
KAPPAS = (0.3, 0.6)
FAVOURED = np.array([0.7, 0.2, 0.1])


def plant(
    name: str, kappa: float, seed: int = 0, in_reference: np.ndarray = FAVOURED
) -> tuple[pd.DataFrame, pd.DataFrame, float]:
    """Return a reference with a column "subtype", a mixture, and its true κ.

    Three of the table's classes are the subtypes. They are equally common in the mixture.
    """
    rng = np.random.default_rng([seed, round(100 * kappa), *name.encode()])
    table, classes = coded_table(name)
    classes = rng.permutation(classes.max() + 1)[classes].clip(max=3)
    rows = np.arange(len(table))
    known = draw(classes, rng.permutation(rows)[: len(rows) // 2], in_reference, 400, rng)
    shares = np.r_[np.full(3, kappa / 3), 1 - kappa]
    mixed = draw(classes, np.setdiff1d(rows, known), shares, 1200, rng)
    reference = table.iloc[known].assign(subtype=classes[known].astype(str))
    return reference, table.iloc[mixed], float(np.mean(classes[mixed] < 3))


def is_flagged(result: mp.Estimate) -> bool:
    """Whether the result has the note on a reference that is not typical."""
    return any("strata=" in note for note in result.notes)


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    errors, covered, flagged = {}, {}, []
    for name in TABLES[: 1 if options.quick else None]:
        for kappa in KAPPAS:
            reference, mixture, truth = plant(name, kappa)
            bare = reference.drop(columns="subtype")
            results = {
                "plain": estimate(mixture=mixture, reference=bare),
                "column": estimate(mixture=mixture, reference=reference, strata="subtype"),
                "auto": estimate(mixture=mixture, reference=bare, strata="auto"),
            }
            errors[name, kappa] = {way: abs(it.kappa - truth) for way, it in results.items()}
            covered[name, kappa] = {way: it.upper >= truth for way, it in results.items()}
            flagged.append(is_flagged(results["plain"]))
    table = pd.DataFrame(errors).T.groupby(level=0).mean()
    table.loc["mean"] = table.mean()
    table.loc["ratio to plain (target 0.5)"] = table.loc["mean"] / table.loc["mean", "plain"]
    table.loc["share of bounds that held"] = pd.DataFrame(covered).mean(axis=1)
    yield "Biased labelling by subtype: error in κ", table

    false_notes = [
        is_flagged(estimate(mixture=task.mixture, reference=task.reference))
        for task in load_tasks(options.folder)[: 2 if options.quick else None]
    ]
    yield (
        "The note on a reference that is not typical",
        pd.DataFrame(
            [[len(flagged), sum(flagged), ""], [len(false_notes), sum(false_notes), "at most 1%"]],
            index=["biased", "typical"],
            columns=["tasks", "with the note", "target"],
        ),
    )
