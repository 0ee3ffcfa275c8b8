"""From the user's tables to `Samples`."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Ints, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.samples import Samples

MIN_ROWS = 20


@dataclass(frozen=True)
class Schema:
    """How tables were read, so that later batches can be read the same way."""

    columns: tuple[Column, ...]

    def read(self, table: Any) -> tuple[Values, pd.Index]:
        """Return a table's rows in these columns, and its index. An unseen level is a gap."""
        frame = pd.DataFrame(table).rename(columns=str)
        values = np.empty((len(frame), len(self.columns)))
        for position, column in enumerate(self.columns):
            if column.name not in frame:
                raise InputError(f"Column {column.name!r} is missing. Add it, or ignore it.")
            cells = frame[column.name]
            if column.levels is None:
                values[:, position] = cells.to_numpy(float, na_value=np.nan)
            else:
                values[:, position] = pd.Index(column.levels).get_indexer(cells.astype("string"))
                values[values[:, position] < 0, position] = np.nan
        values[np.isinf(values)] = np.nan
        return values, frame.index


@dataclass(frozen=True, eq=False)
class Aligned:
    """Any number of named tables in the same columns."""

    values: dict[str, Values]
    indexes: dict[str, pd.Index]
    schema: Schema
    notes: tuple[str, ...]


def align(
    tables: Mapping[str, Any], *, ignore: Sequence[Hashable] = (), keep: Sequence[Hashable] = ()
) -> Aligned:
    """Check and repair tables that should share their columns. Messages use the mapping's keys."""
    frames = [pd.DataFrame(table).drop(columns=list(ignore)) for table in tables.values()]
    pooled = pd.concat(frames, ignore_index=True)
    schema = Schema(
        tuple(
            Column(str(name))
            if pd.api.types.is_numeric_dtype(cells)
            else Column(str(name), tuple(sorted(cells.dropna().astype("string").unique())))
            for name, cells in pooled.items()
        )
    )
    read = dict(zip(tables, map(schema.read, frames), strict=True))
    values = {name: rows for name, (rows, _) in read.items()}
    return Aligned(values, {name: index for name, (_, index) in read.items()}, schema, ())


def prepare(
    *,
    mixture: Any,
    reference: Any,
    ignore: Sequence[Hashable] = (),
    keep: Sequence[Hashable] = (),
    groups: Hashable | None = None,
) -> Samples:
    """Check and repair a mixture and its reference."""
    left_out = [*ignore] if groups is None else [*ignore, groups]
    aligned = align({"mixture": mixture, "reference": reference}, ignore=left_out, keep=keep)
    for name, index in aligned.indexes.items():
        if len(index) < MIN_ROWS:
            raise InputError(f"The {name} has {len(index)} rows. Give at least {MIN_ROWS}.")
    return Samples(
        reference=aligned.values["reference"],
        mixture=aligned.values["mixture"],
        columns=aligned.schema.columns,
        index=aligned.indexes["mixture"],
        reference_groups=None if groups is None else _codes(reference[groups]),
        mixture_groups=None if groups is None else _codes(mixture[groups]),
        notes=aligned.notes,
    )


def split_labelled(X: Any, y: Any) -> dict[Hashable, Any]:
    """Split one table by its labels, in the labels' sorted order. Each part keeps its index."""
    frame, labels = pd.DataFrame(X), np.asarray(y)
    return {label: frame[labels == label] for label in np.unique(labels).tolist()}


def _codes(names: pd.Series) -> Ints:
    return pd.factorize(names, sort=True)[0]
