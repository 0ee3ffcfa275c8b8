"""`class_shares` beside QuaPy, on batches whose class shares differ from the labelled rows'."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

import mixprop_bridge as mp
from benchmarks.harness import FAMILIES, Options
from benchmarks.suites._classes import coded_table, draw, good_learner, one_hot

TABLES = ("splice", "contraceptive", "vehicle", "satimage", "segment", "penbased")
N_ROWS = 700
N_BATCHES = 2


class Case(NamedTuple):
    """Rows of a table. Its classes are renumbered so that an unseen one comes last."""

    table: pd.DataFrame
    classes: np.ndarray
    labelled: np.ndarray
    batch: np.ndarray

    @property
    def truth(self) -> np.ndarray:
        """The batch's share of each known class, and then of the unseen one."""
        n_known = self.classes[self.labelled].max() + 1
        return np.bincount(self.classes[self.batch], minlength=n_known + 1) / len(self.batch)


def plant(name: str, has_unseen: bool, seed: int) -> Case:
    """Draw the known classes' shares from a Dirichlet(2), and an unseen one's from 10% to 30%."""
    rng = np.random.default_rng([seed, *name.encode()])
    table, classes = coded_table(name)
    n_known = classes.max() + 1 - has_unseen
    classes = rng.permutation(classes.max() + 1)[classes]
    labelled, rest = np.split(rng.permutation(len(table)), [min(N_ROWS, len(table) // 2)])
    unseen = has_unseen * rng.uniform(0.1, 0.3)
    shares = np.r_[(1 - unseen) * rng.dirichlet(np.full(n_known, 2)), unseen]
    batch = draw(classes, rest, shares, N_ROWS, rng)
    return Case(table, classes, labelled[classes[labelled] < n_known], batch)


def by_quapy(case: Case) -> dict[str, np.ndarray]:
    """Return each method's shares. They use the same fits of the learner, and know no unseen."""
    from quapy.method.aggregative import EMQ, PACC, KDEyML

    matrix = one_hot(case.table)
    methods = {"EMQ": EMQ, "PACC": PACC, "KDEy": KDEyML}
    first = PACC(good_learner())
    held_out = first.classifier_fit_predict(matrix[case.labelled], case.classes[case.labelled])
    chances = first.classify(matrix[case.batch])
    shares = {}
    for name, method in methods.items():
        quantifier = method(first.classifier, fit_classifier=False, val_split=None)
        quantifier.classifier_fit_predict(matrix[case.labelled], case.classes[case.labelled])
        quantifier.aggregation_fit(*held_out)
        shares[name] = np.r_[quantifier.aggregate(chances), 0]
    return shares


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    for has_unseen, title, target in ((False, "all known", 1), (True, "one unseen", 0.5)):
        errors, unseen = {}, {}
        for name in TABLES[: 1 if options.quick else None]:
            for seed in range(1 if options.quick else N_BATCHES):
                case = plant(name, has_unseen, seed)
                X, y = case.table.iloc[case.labelled], case.classes[case.labelled]
                batch = case.table.iloc[case.batch]
                found = mp.class_shares(X, y, mixture=batch, families=FAMILIES)
                shares = {"ours": np.r_[found.shares, found.unseen]}
                if not has_unseen:
                    told = mp.class_shares(X, y, mixture=batch, all_known=True, families=FAMILIES)
                    shares["ours, all_known"] = np.r_[told.shares, 0]
                errors[name, seed] = {
                    method: np.abs(guess - case.truth).sum() / 2
                    for method, guess in (shares | by_quapy(case)).items()
                }
                unseen[name, seed] = [case.truth[-1], found.unseen, found.unseen_lower]
        table = pd.DataFrame(errors).T.groupby(level=0).mean()
        table.loc["mean"] = table.mean()
        best = table.loc["mean", ["EMQ", "PACC", "KDEy"]].min()
        table.loc[f"ratio to the best peer (target {target})"] = table.loc["mean"] / best
        yield f"Class shares, {title}: the share of the batch that is misplaced", table
    yield "The unseen share", pd.DataFrame(unseen, index=["planted", "estimate", "floor"]).T
