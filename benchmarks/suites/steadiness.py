"""How far the bound moves with the seed, with noise columns and with useless families."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import mixprop_bridge as mp
from benchmarks.harness import FAMILIES, Options, estimate
from benchmarks.tasks import Task, load_tasks

_N_NOISE_COLUMNS = 1000
_N_USELESS = 20


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    demo, seeds = mp.datasets.breast_cancer(), range(3 if options.quick else 20)
    results = [estimate(mixture=demo.mixture, reference=demo.reference, rng=s) for s in seeds]
    figures = pd.DataFrame({"kappa": r.kappa, "upper": r.upper} for r in results)
    yield f"The demo over {len(seeds)} seeds", figures.agg(["mean", "std", np.ptp]).T

    tasks = [task for task in load_tasks(options.folder) if len(task.mixture) <= 5000]
    runs = pd.DataFrame(map(_bounds, tasks[2 :: 60 if options.quick else 6]))
    truth = runs.pop("κ").mean()
    table = pd.DataFrame({"upper": runs.mean(), "upper − κ": runs.mean() - truth})
    yield f"Mean bound on {len(runs)} tasks", table.join(table / table.iloc[0], rsuffix=", ratio")


def _bounds(task: Task) -> dict[str, float]:
    rng = np.random.default_rng(task.id)
    plain = {"mixture": task.mixture, "reference": task.reference}
    noisy = {name: _with_noise(table, rng) for name, table in plain.items()}
    crowd = [*FAMILIES, *map(_useless, range(_N_USELESS))]
    return {
        "κ": task.kappa,
        "as it is": estimate(**plain).upper,
        f"{_N_NOISE_COLUMNS:,} noise columns": estimate(**noisy).upper,
        f"{_N_USELESS} useless families": estimate(**plain, families=crowd).upper,
    }


def _with_noise(table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    noise = pd.DataFrame(rng.normal(size=(len(table), _N_NOISE_COLUMNS)), index=table.index)
    return table.join(noise.add_prefix("noise "))


def _useless(number: int) -> mp.Family:
    def fit(training: mp.Training) -> mp.Scorer:
        direction = training.rng.normal(0, 1e4, training.features.matrix.shape[1])
        return lambda features: np.sin(features.matrix @ direction)

    return mp.Family(name=f"useless{number}", fit=fit)
