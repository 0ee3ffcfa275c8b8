"""What the tasks with several classes ask of their labels."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.labels import Labelled, read_labels

MAX_CLASSES = 100
FEWEST_ROWS = 5


def read_classes(X: Any, y: Any) -> Labelled:
    """Pair a table with its labels, and refuse labels from which no classes can be learnt."""
    labelled = read_labels(X, y)
    labelled.refuse_gaps()
    if len(labelled.classes) > MAX_CLASSES:
        raise InputError(
            f"The labels have {len(labelled.classes):,} different values and the limit is "
            f"{MAX_CLASSES}. Merge the rare classes, or cut a measurement into bands."
        )
    if np.count_nonzero(np.bincount(labelled.codes) >= FEWEST_ROWS) < 2:
        raise InputError(
            f"Fewer than two classes have {FEWEST_ROWS} rows or more. Give more labelled rows. For "
            "one class against unlabelled rows, use `estimate`."
        )
    if twins := labelled.twins():
        note = (
            f"The labels {listed(twins)} were taken as different classes, though some differ only "
            "in spelling. If those are one class, spell them alike."
        )
        return replace(labelled, notes=(*labelled.notes, note))
    return labelled


def by_label(table: pd.DataFrame) -> dict[Hashable, Any]:
    """Return a table whose index is the classes, with text for keys as JSON needs."""
    return table.rename(index=str, columns=str).to_dict("index")
