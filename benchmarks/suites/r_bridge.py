"""What crossing between Python and R costs. Each time is the least of a few, after a warm-up."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mixprop_bridge as mp
from benchmarks.harness import Options, Timing, timed
from benchmarks.suites._r import install_r_package, run_r
from mixprop_bridge.data.encoding import Encoder
from mixprop_families.r.plugin import built_in_code
from mixprop_families.r.script import Script
from mixprop_families.r.session import why_unavailable

_NAMES = [f"x{number}" for number in range(1, 21)]
_IDLE = "fit <- function(x, is_reference) NULL; score <- function(model, x) NULL"


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    if reason := why_unavailable():
        yield "R was skipped", pd.DataFrame({"reason": [reason]})
        return
    shrink, repeats = (20, 1) if options.quick else (1, 3)
    with tempfile.TemporaryDirectory() as folder:
        bench = _Bench(Path(folder), repeats)
        install_r_package(bench.folder)
        n_rows = 100_000 // shrink
        yield f"An R family on {n_rows:,} × 20, to plain Rscript", _families(bench, n_rows)
        n_rows = 1_000_000 // shrink
        yield f"A table of {n_rows:,} × 20 crossing, to pandas2ri", _crossing(bench, n_rows)
        shapes = [(4_000, 20), (1_000_000, 20), (1_000_000, 200)][: 1 if options.quick else None]
        rows = {f"{n // shrink:,} × {p}": _whole_call(bench, n // shrink, p) for n, p in shapes}
        yield "mixprop(), to estimate() on the same doubles", pd.DataFrame(rows).T


@dataclass(frozen=True)
class _Bench:
    folder: Path
    repeats: int

    def in_r(self, job: str, values: Any, is_reference: Any, code: str = "") -> Timing:
        table, script = self.folder / "table", self.folder / "script.R"
        np.column_stack([is_reference, values]).astype(float).tofile(table)
        script.write_text(code)
        arguments = [Path(__file__).with_suffix(".R"), job, table, values.shape[1], self.repeats]
        printed = run_r(self.folder, "Rscript", *map(str, [*arguments, script]))
        return Timing(None, *map(float, printed.split()))

    def in_python(self, job: Callable[[], Any]) -> Timing:
        job()
        times = [timed(job)[1:] for _ in range(self.repeats)]
        return Timing(None, *np.min(times, axis=0))


def _table(n_rows: int, width: int = len(_NAMES)) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    is_reference = rng.random(n_rows) < 0.5
    values = rng.normal(size=(n_rows, width))
    values[~is_reference & (rng.random(n_rows) < 0.6), :4] += 1.5
    return values, is_reference


def _training(values: Any, is_reference: Any) -> mp.Training:
    columns = list(map(mp.Column, _NAMES))
    features = mp.Features(values, Encoder(values[:5000], columns))
    return mp.Training(features=features, is_reference=is_reference, rng=np.random.default_rng(0))


def _row(ours: Timing, peer: Timing, target: float) -> dict[str, float]:
    return {
        "seconds": ours.wall,
        "peer's seconds": peer.wall,
        "ratio": ours.wall / peer.wall,
        "ratio of CPU": ours.cpu / peer.cpu,
        "target": target,
    }


def _families(bench: _Bench, n_rows: int) -> pd.DataFrame:
    """Fit on every row, whatever `max_rows` says, and score them."""
    values, is_reference = _table(n_rows)
    training = _training(values, is_reference)
    rows = {}
    for model, sent in {"glm": training.features.matrix, "rpart": values}.items():
        script = Script(model, built_in_code(model))
        ours = bench.in_python(partial(_fit_and_score, script, training))
        peer = bench.in_r("fit", sent, is_reference, built_in_code(model))
        rows[f"r.{model}"] = _row(ours, peer, 1.2)
    return pd.DataFrame(rows).T


def _fit_and_score(script: Script, training: mp.Training) -> None:
    script.fit(training)(training.features)


def _crossing(bench: _Bench, n_rows: int) -> pd.DataFrame:
    values, is_reference = _table(n_rows)
    frame = pd.DataFrame(values, columns=_NAMES)
    to_r = bench.in_python(partial(Script("idle", _IDLE).fit, _training(values, is_reference)))
    to_python = bench.in_r("cross", values, is_reference)

    from rpy2.robjects import default_converter, pandas2ri

    with (default_converter + pandas2ri.converter).context() as converter:
        peer_to_r = timed(partial(converter.py2rpy, frame))  # Once only: it is slow.
        peer_to_python = bench.in_python(partial(converter.rpy2py, peer_to_r.value))
    rows = {
        "Python to R": _row(to_r, peer_to_r, 0.1),
        "R to Python": _row(to_python, peer_to_python, 0.1),
    }
    return pd.DataFrame(rows).T


def _whole_call(bench: _Bench, n_rows: int, width: int) -> dict[str, float]:
    values, is_reference = _table(n_rows, width)
    names = [f"x{number + 1}" for number in range(width)]
    samples = {
        "mixture": pd.DataFrame(values[~is_reference], columns=names),
        "reference": pd.DataFrame(values[is_reference], columns=names),
    }
    peer = bench.in_python(partial(mp.estimate, **samples, progress=False))
    return _row(bench.in_r("estimate", values, is_reference), peer, 1.2)
