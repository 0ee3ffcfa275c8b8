"""Parquet that is larger than the workers' memory, through two workers on this machine."""

import resource
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster

from benchmarks.harness import Options, estimate, timed

SIZES = (5_000_000, 50_000_000)
QUICK_SIZES = (1_000_000,)
N_COLUMNS = 20
ROWS_IN_FILE = 200_000
KAPPA = 0.3
WORKER_BYTES = 1.5e9


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    rows = [_measure(size) for size in (QUICK_SIZES if options.quick else SIZES)]
    yield f"Parquet of {N_COLUMNS} columns on two Dask workers, κ = {KAPPA}", pd.DataFrame(rows)


def _measure(n_rows: int) -> dict[str, float]:
    if shutil.disk_usage(gettempdir()).free < 9 * n_rows * N_COLUMNS:
        raise OSError(f"{gettempdir()} has no room for {n_rows:,} rows. Set TMPDIR.")
    with (
        TemporaryDirectory() as folder,
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit=WORKER_BYTES,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=folder,
        ) as cluster,
        Client(cluster) as client,
    ):
        tables = {
            "reference": _write(Path(folder, "reference"), n_rows // 5, 1),
            "mixture": _write(Path(folder, "mixture"), n_rows - n_rows // 5, KAPPA),
        }
        workers = set(client.run(_process_id).values())
        result, _, seconds = timed(partial(estimate, **tables, progress=False))
        peak = max(client.run(_peak_bytes).values())
        # The peer only reads: it is the least that any pass over these files can cost.
        reading = sum(timed(table.sum().compute).wall for table in tables.values())
        return {
            "rows": n_rows,
            "GB on disk": sum(f.stat().st_size for f in Path(folder).rglob("*.parquet")) / 1e9,
            "kappa": result.kappa,
            "upper": result.upper,
            "seconds": seconds,
            "ratio to Dask's sum()": seconds / reading,
            "worker's peak GB": peak / 1e9,
            "target GB": WORKER_BYTES / 1e9,
            "workers lost": len(workers - set(client.run(_process_id).values())),
        }


def _write(folder: Path, n_rows: int, kappa: float) -> dd.DataFrame:
    """Write normals, of which all but a share `kappa` are three standard deviations off."""
    folder.mkdir()
    rng = np.random.default_rng(n_rows)
    for start in range(0, n_rows, ROWS_IN_FILE):
        cells = rng.standard_normal((N_COLUMNS, min(ROWS_IN_FILE, n_rows - start))).T
        cells[rng.random(len(cells)) >= kappa] += 3 / np.sqrt(N_COLUMNS)
        table = pd.DataFrame(cells, copy=False).add_prefix("x")
        table.to_parquet(folder / f"{start}.parquet", compression=None, use_dictionary=False)
    return dd.read_parquet(folder)


def _process_id() -> int:
    return psutil.Process().pid


def _peak_bytes() -> int:
    # On Linux, getrusage would report the peak of the process that started the worker.
    if sys.platform == "linux":
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
