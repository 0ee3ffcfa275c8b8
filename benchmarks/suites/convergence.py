"""Bounds, estimate and corrected risks against the truth, as both samples grow."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

import mixprop_bridge as mp
from benchmarks.harness import FAMILIES, Options, estimate, timed
from mixprop_bridge.views.plots import style

KAPPA = 0.4
REPEATS = {10**3: 5, 10**4: 3, 10**5: 1, 10**6: 1}
QUICK_REPEATS = {10**3: 1, 10**4: 1}


@dataclass(frozen=True)
class Problem:
    """Two distributions on a line, with κ* = κ. The Bayes rule calls x < `cut` the reference."""

    reference: Any
    other: Any
    cut: float

    def draw(self, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return n rows of the reference and n of the mixture, and y = 1 for the reference."""
        x = self.reference.rvs(size=2 * n, random_state=rng).astype(float)
        is_other = np.r_[np.zeros(n, bool), rng.random(n) > KAPPA]
        x[is_other] = self.other.rvs(size=is_other.sum(), random_state=rng)
        return x[:, None], np.repeat([1, 0], n)

    def bayes_rule(self, x: np.ndarray) -> np.ndarray:
        return (x[:, 0] < self.cut).astype(int)

    def risk(self, predict: Any) -> float:
        """Return a rule's error on the mixture's true classes, by quadrature."""
        shares = (np.arange(20_000)[:, None] + 0.5) / 20_000
        r0 = 1 - predict(self.reference.ppf(shares)).mean()
        r1 = predict(self.other.ppf(shares)).mean()
        return float(KAPPA * r0 + (1 - KAPPA) * r1)


PROBLEMS = {
    "normals": Problem(stats.norm(0), stats.norm(3), 1.5 + np.log(KAPPA / (1 - KAPPA)) / 3),
    "three values": Problem(
        stats.rv_discrete(values=([0, 1, 2], [0.4, 0.5, 0.1])),
        stats.rv_discrete(values=([0, 1, 2], [0.0, 0.2, 0.8])),
        1.5,
    ),
}

# For each panel: the column that holds the truth, and how to draw each column that should reach it.
PANELS = {
    "κ*": {
        "VC bound": (style.INK, "s:"),
        "exact bound": (style.BOUND, "v--"),
        "kappa": (style.REFERENCE, "o-"),
    },
    "true R1": {"uncorrected R1": (style.OTHER, "v--"), "corrected R1": (style.REFERENCE, "o-")},
    "Bayes risk": {"classifier's risk": (style.REFERENCE, "o-")},
}


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    repeats = QUICK_REPEATS if options.quick else REPEATS
    tables = {}
    for name, problem in PROBLEMS.items():
        runs = [_measure(problem, n, seed) for n in repeats for seed in range(repeats[n])]
        tables[name] = pd.DataFrame(runs).groupby("n").mean().assign(runs=list(repeats.values()))
        yield f"Convergence on {name}: means, with n rows in each sample", tables[name]
    _plot(tables, options.plots / "convergence.png")


def _measure(problem: Problem, n: int, seed: int) -> dict[str, float]:
    x, y = problem.draw(n, np.random.default_rng([n, seed]))
    samples = {"reference": x[:n], "mixture": x[n:], "progress": False}
    exact = estimate(**samples)
    sieve = timed(lambda: estimate(**samples, method="vc"))
    predicted = problem.bayes_rule(x)
    return {
        "n": n,
        "κ*": KAPPA,
        "VC bound": sieve.value.upper,
        "exact bound": exact.upper,
        "kappa": exact.kappa,
        "true R1": problem.other.cdf(problem.cut),
        "corrected R1": mp.metrics.corrected_r1(y, predicted, kappa=exact.kappa),
        "uncorrected R1": predicted[n:].mean(),
        "Bayes risk": problem.risk(problem.bayes_rule),
        "classifier's risk": problem.risk(mp.PUClassifier(families=FAMILIES).fit(x, y).predict),
        "VC seconds": sieve.wall,
    }


def _plot(tables: dict[str, pd.DataFrame], path: Path) -> None:
    figure = Figure(figsize=(10, 5.6), layout="constrained")
    grid = figure.subplots(len(tables), len(PANELS), sharex=True)
    for row, (name, table) in zip(grid, tables.items(), strict=True):
        for ax, (truth, lines) in zip(map(style.axes, row), PANELS.items(), strict=True):
            for column, (colour, dashes) in lines.items():
                ax.semilogx(table[column], dashes, color=colour, label=column, markersize=4)
            ax.axhline(table[truth].iloc[0], color=style.MUTED, label=truth, zorder=0)
            ax.ticklabel_format(axis="y", useOffset=False)
        row[0].set_ylabel(name)
    for top, bottom in zip(grid[0], grid[-1], strict=True):
        top.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        bottom.set_xlabel("rows in each sample")
    figure.savefig(path, dpi=130)
