"""How soon the command line answers, and how fast files are read."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import mixprop_bridge as mp
from benchmarks.harness import Options, timed

SHAPES = ((1_000, 20), (1_000_000, 20), (200, 10_000))


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    repeats = 2 if options.quick else 10
    ours = _start_up(["-m", "mixprop_bridge", "--help"], repeats)
    bare = _start_up(["-c", "import typer"], repeats)
    row = {"mixprop --help": ours, "import typer": bare, "ratio": ours / bare, "target": 3}
    yield "Start-up, in seconds", pd.DataFrame([row])
    shapes = SHAPES[:1] if options.quick else SHAPES
    yield "Reading a CSV file, in CPU seconds", pd.DataFrame([_reading(*s) for s in shapes])


def _start_up(arguments: list[str], repeats: int) -> float:
    start = partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)
    return min(timed(start).wall for _ in range(repeats))


def _reading(n_rows: int, n_columns: int) -> dict[str, float]:
    columns = np.random.default_rng(0).normal(size=(n_columns, n_rows)).round(5)
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        pyarrow.csv.write_csv(pa.table({f"x{n}": cells for n, cells in enumerate(columns)}), path)
        ours, peer = (timed(partial(read, path)).cpu for read in (mp.read_table, pd.read_csv))
    times = {"read_table": ours, "pandas.read_csv": peer, "ratio": ours / peer}
    return {"rows": n_rows, "columns": n_columns, **times}
