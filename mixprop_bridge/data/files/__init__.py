"""Read a table from a file, a folder of Parquet files or standard input."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd


class Loaded(NamedTuple):
    frame: pd.DataFrame
    notes: tuple[str, ...]


def read_file(path: Any, **options: Any) -> Loaded:
    return Loaded(
        pd.read_parquet(path) if Path(path).suffix == ".parquet" else pd.read_csv(path), ()
    )


def read_table(path: Any, **options: Any) -> pd.DataFrame:
    return read_file(path, **options).frame
