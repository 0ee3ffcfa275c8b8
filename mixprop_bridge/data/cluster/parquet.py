"""A folder of Parquet files as a Dask data frame."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import dask
import dask.dataframe as dd
import pandas as pd
import pyarrow as pa
from pyarrow.dataset import Dataset

_CELLS_IN_PARTITION = 2**22
_PARTITIONS_AT_ONCE = 4


def read_lazily(dataset: Dataset, *, with_names: bool = False) -> Any:
    """Return the rows, numbered from 1 through all the files. Dask's reader would restart in each.

    With `with_names`, a named index that was saved in the files comes back as columns.
    """
    pieces, sizes = zip(*_pieces(dataset), strict=True)
    starts = list(accumulate(sizes[:-1], initial=1))
    blank = _numbered(dataset.schema.empty_table(), 1, with_names)
    return dd.from_map(
        _read, pieces, starts, args=[dataset.schema, with_names], meta=blank, enforce_metadata=False
    )


def each_partition(*frames: Any) -> Iterator[tuple[pd.DataFrame, ...]]:
    """Yield the matching partitions of some frames in order, holding only a few at a time."""
    matched = list(zip(*(frame.to_delayed() for frame in frames), strict=True))
    for start in range(0, len(matched), _PARTITIONS_AT_ONCE):
        yield from dask.compute(*matched[start : start + _PARTITIONS_AT_ONCE])


def _pieces(dataset: Dataset) -> Iterator[tuple[Any, int]]:
    """Cut each file between its row groups, and yield each piece with its number of rows."""
    for file in dataset.get_fragments():
        groups: list[int] = []
        size = 0
        for group in file.row_groups:
            if groups and (size + group.num_rows) * len(dataset.schema) > _CELLS_IN_PARTITION:
                yield file.subset(row_group_ids=groups), size
                groups, size = [], 0
            groups.append(group.id)
            size += group.num_rows
        yield file.subset(row_group_ids=groups), size


def _read(piece: Any, start: int, schema: pa.Schema, with_names: bool) -> pd.DataFrame:
    return _numbered(piece.to_table(schema=schema, use_threads=False), start, with_names)


def _numbered(table: pa.Table, start: int, with_names: bool) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas(date_as_object=False, use_threads=False)
    names = [name for name in frame.index.names if name not in (None, "__null_dask_index__")]
    if names and with_names:
        frame = frame.reset_index(names)
    return frame.set_axis(pd.RangeIndex(start, start + len(frame)))
