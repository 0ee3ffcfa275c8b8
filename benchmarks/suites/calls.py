"""Every public call through every interface, as a multiple of one LightGBM fit and prediction.

Each time is the clock's, for one run. The command line's includes start-up and reading Parquet.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import lightgbm
import numpy as np
import pandas as pd
from scipy import sparse

import mixprop_bridge as mp
from benchmarks.harness import FAMILIES, Options, timed
from benchmarks.suites._r import install_r_package, run_r
from mixprop_families.r.session import why_unavailable

_SHAPES = ("numeric", "wide", "sparse", "categorical")
_SAMPLES = "--mixture mixture.parquet --reference reference.parquet"
_COMMANDS = {
    "estimate": f"estimate {_SAMPLES}",
    "find_novelties": f"novelties {_SAMPLES}",
    "audit_labels": "audit labelled.parquet --label y",
    "class_shares": "shares labelled.parquet --label y --mixture mixture.parquet",
    "Monitor": "monitor --reference reference.parquet --batch mixture.parquet "
    + " ".join(f"--baseline {name}.parquet" for name in "abc"),
}


class _Data(NamedTuple):
    """The tables that the calls read. `labelled` has the labels `y`, a fifth of them wrong."""

    reference: Any
    mixture: Any
    labelled: Any
    y: np.ndarray
    baseline: list[Any]


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    _in_python(_data("numeric", 1000))["estimate"]()  # loads the plugins
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if has_r := not why_unavailable():
            install_r_package(folder)
        for n_rows in (1000,) if options.quick else (1000, 10**6):
            columns = {}
            for shape in _SHAPES:
                data = _data(shape, n_rows)
                peer = timed(partial(_peer, data)).wall
                times = {"Python": {c: timed(call).wall for c, call in _in_python(data).items()}}
                # Only the crossing differs from Python, so one shape takes every call.
                calls = list(times["Python"]) if shape == "categorical" else ["estimate"]
                if shape != "sparse":
                    times["command line"] = _on_command_line(data, calls, folder)
                if has_r:
                    times["R"] = _in_r(shape, n_rows, calls, folder)
                ratios = pd.concat({how: pd.Series(each) / peer for how, each in times.items()})
                ratios["peer", "seconds"] = peer
                columns[shape] = ratios
            yield f"{n_rows:,} rows", pd.DataFrame(columns)


def _data(shape: str, n_rows: int) -> _Data:
    rng = np.random.default_rng(0)
    truth = rng.random(n_rows) < 0.6

    def pure(size: int) -> Any:
        return _draw(shape, np.ones(size, dtype=bool), rng)

    return _Data(
        reference=pure(n_rows // 3),
        mixture=_draw(shape, truth[n_rows // 3 :], rng),
        labelled=_draw(shape, truth, rng),
        y=truth & (rng.random(n_rows) < 2 / 3),
        baseline=[pure(min(n_rows // 10, 1000)) for _ in "abc"],
    )


def _draw(shape: str, truth: np.ndarray, rng: np.random.Generator) -> Any:
    size = len(truth)
    signal = rng.normal(size=(size, 4)) + 1.5 * ~truth[:, None]
    if shape == "sparse":
        noise = sparse.random_array((size, 9996), density=0.002, rng=rng)
        return sparse.hstack([sparse.coo_array(signal.clip(0)), noise], format="csr")
    n_noise = {"numeric": 16, "wide": 196, "categorical": 6}[shape]
    noise = rng.standard_normal((size, n_noise), dtype=np.float32)
    rows = pd.DataFrame(np.hstack([signal, noise], dtype=np.float32)).add_prefix("x")
    for n_levels in range(3, 50, 5) if shape == "categorical" else ():
        levels = [f"level {number}" for number in range(n_levels)]
        rows[f"c{n_levels}"] = pd.Categorical.from_codes(rng.integers(n_levels, size=size), levels)
    return rows


def _peer(data: _Data) -> None:
    rows = sparse.csr_matrix(data.labelled) if sparse.issparse(data.labelled) else data.labelled
    lightgbm.LGBMClassifier(verbose=-1).fit(rows, data.y).predict_proba(rows)


def _in_python(data: _Data) -> dict[str, Callable[[], Any]]:
    reference, mixture, labelled, y, baseline = data
    quiet = {"families": FAMILIES, "progress": False}
    scores = np.random.default_rng(1).random(len(y)) ** np.where(y, 1, 2)
    return {
        "estimate": partial(mp.estimate, mixture=mixture, reference=reference, **quiet),
        "find_novelties": partial(mp.find_novelties, mixture=mixture, reference=reference, **quiet),
        "audit_labels": partial(mp.audit_labels, labelled, y, **quiet),
        "class_shares": partial(mp.class_shares, labelled, y, mixture=mixture, **quiet),
        "Monitor": lambda: mp.Monitor(reference=reference, baseline=baseline, **quiet).check(
            mixture
        ),
        "PUClassifier": lambda: (
            mp.PUClassifier(families=FAMILIES).fit(labelled, y).predict(mixture)
        ),
        "estimate_from_scores": partial(
            mp.estimate_from_scores, mixture=scores[~y], reference=scores[y]
        ),
    }


def _on_command_line(data: _Data, calls: list[str], folder: Path) -> dict[str, float]:
    tables = {"reference": data.reference, "mixture": data.mixture}
    tables |= dict(zip("abc", data.baseline, strict=True))
    for name, table in (tables | {"labelled": data.labelled.assign(y=data.y)}).items():
        table.to_parquet(folder / f"{name}.parquet")
    families = [f"--family={name}" for name in FAMILIES]

    def seconds(command: str) -> float:
        words = [sys.executable, "-m", "mixprop_bridge", *command.split(), *families]
        return timed(
            partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
        ).wall

    return {call: seconds(_COMMANDS[call]) for call in calls if call in _COMMANDS}


def _in_r(shape: str, n_rows: int, calls: list[str], folder: Path) -> dict[str, float]:
    script = Path(__file__).with_suffix(".R")
    printed = run_r(folder, "Rscript", str(script), shape, str(n_rows), ",".join(FAMILIES), *calls)
    return dict(zip(calls, map(float, printed.split()), strict=True))
