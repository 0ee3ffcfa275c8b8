"""Which stratum each row of the reference is in."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from mixprop_bridge.data.cells import Words
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.tables import Table

MAX_STRATA = 30
_MOST_CODES = 12  # a numeric column with more values than this is a measurement


def read_strata(reference: Table, name: Hashable) -> pd.Series:
    """Return a column as categories, or as floats if it is a measurement to cut into bands."""
    cells = reference.column(name)
    if cells.dtype.kind in "iuf" and cells.nunique() > _MOST_CODES:
        return pd.Series(cells.to_numpy(float, na_value=np.nan)).replace([np.inf, -np.inf], np.nan)
    words = Words.of(cells, f"Column {name!r} of the reference")
    strata = pd.Series([*words.levels, None], dtype="category").iloc[words.codes]
    if not 1 <= (n_strata := strata.nunique()) <= MAX_STRATA:
        raise InputError(
            f"Column {name!r} names {n_strata:,} strata in the reference. Give from 1 to "
            f'{MAX_STRATA} by merging rare ones, or a column of numbers, or strata="auto".'
        )
    return strata.reset_index(drop=True)
