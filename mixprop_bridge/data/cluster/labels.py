"""Split a Dask data frame by a column of labels, and leave both parts lazy."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.cluster.partitions import as_frame, refusing_bad_parts
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import find, header_text
from mixprop_bridge.data.labels import read_labels
from mixprop_bridge.data.lazy import is_lazy


def split_lazily(X: Any, y: Any, reference_value: Hashable) -> tuple[Any, Any]:
    """Return the mixture and the reference, without the column of labels."""
    if not is_lazy(X) or not isinstance(y, str):
        raise InputError(
            "With Dask, the labels must be a column of the table. Give its name as y, or give the "
            "two samples to estimate."
        )
    frame = as_frame(X, "table")
    label = frame.columns[find(y, list(map(header_text, frame.columns)), "the table")]
    with refusing_bad_parts("table"):
        # As categories, the partitions' labels may not be of one type.
        cells = frame[label].astype(object).drop_duplicates().compute()
    read_labels(cells.to_frame(), cells.to_numpy()).rows_of(reference_value)
    blank = frame._meta.drop(columns=[label])
    return (
        frame.map_partitions(_side, label, reference_value, False, meta=blank),
        frame.map_partitions(_side, label, reference_value, True, meta=blank),
    )


def _side(part: pd.DataFrame, label: Hashable, value: Hashable, wanted: bool) -> pd.DataFrame:
    is_reference = np.zeros(len(part), dtype=bool)
    if len(part):
        is_reference = read_labels(part[[label]], part[label].to_numpy()).has_label(value)
    return part.drop(columns=[label]).iloc[np.flatnonzero(is_reference == wanted)]
