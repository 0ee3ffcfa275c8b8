"""Time, memory and error on many rows of two normals that lie three standard deviations apart."""

import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.harness import Options, estimate, timed

_N_COLUMNS = 20
_KAPPA = 0.4


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    middle = 120_000 if options.quick else 10**6
    estimate(**_samples(1000))  # loads the plugins, which is start-up and not work
    sizes = [middle] if options.quick else [middle // 10, middle, middle * 10]
    yield "Growth with the rows", pd.DataFrame({size: _measure(size) for size in sizes}).T
    yield f"{middle:,} × {_N_COLUMNS}, to 5-fold histogram boosting", _against_peer(middle)


def _samples(n_rows: int, seed: int = 0) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    reference = rng.normal(size=(n_rows // 4, _N_COLUMNS))
    mixture = rng.normal(size=(n_rows - len(reference), _N_COLUMNS))
    mixture[: round((1 - _KAPPA) * len(mixture))] += 3 / np.sqrt(_N_COLUMNS)
    return {"mixture": mixture, "reference": reference}


def _measure(n_rows: int) -> dict[str, float]:
    samples = _samples(n_rows)
    timing = timed(partial(estimate, **samples))
    tracemalloc.start()
    estimate(**samples)
    added = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "error": abs(timing.value.kappa - _KAPPA),
        "upper − κ": timing.value.upper - _KAPPA,
        "seconds": timing.wall,
        "cpu seconds": timing.cpu,
        "(input + peak allocated) / input": 1 + added / (8 * n_rows * _N_COLUMNS),
    }


def _against_peer(n_rows: int) -> pd.DataFrame:
    samples = _samples(n_rows, seed=1)
    one, two = (timed(partial(estimate, **samples, n_jobs=n_jobs)) for n_jobs in (1, 2))
    rows = np.concatenate([samples["reference"], samples["mixture"]])
    is_reference = np.arange(n_rows) < len(samples["reference"])
    model, folds = (
        HistGradientBoostingClassifier(),
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    peer = timed(
        partial(cross_val_predict, model, rows, is_reference, cv=folds, method="predict_proba")
    )
    figures = {
        "clock time / peer's": (two.wall / peer.wall, "≤ 0.333"),
        "cpu time / peer's": (two.cpu / peer.cpu, "≤ 0.333"),
        "error": (abs(two.value.kappa - _KAPPA), "< 0.004"),
        "speed of two threads / one": (one.wall / two.wall, "≥ 1.6"),
        "largest difference between their rows": (
            (one.value.rows - two.value.rows).abs().max().item(),
            "0",
        ),
    }
    return pd.DataFrame(figures.values(), index=list(figures), columns=["measured", "target"])
