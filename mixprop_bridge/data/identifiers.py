"""Recognise columns that name rows and do not describe them. Only pooled values are looked at."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.special import pdtrc

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.scan import present

NEARLY_ALL = 0.95
FEWEST_IDENTIFIERS = 10

_INDEX_NAME = re.compile(r"\s*(unnamed: ?0(\.\d+)?|__index_level_\d+__|row[._ ]?names?|)\s*", re.I)
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|subject|patient|participant)\W*$)|[a-z]I[dD]$"
)
_FEWEST_MISSING_REPEATS = 7  # independent draws lack that many about once in a thousand times


def is_index_name(name: str) -> bool:
    """Whether this is what pandas, Arrow or R calls a saved index."""
    return bool(_INDEX_NAME.fullmatch(name))


def is_id_name(name: str) -> bool:
    """Whether this reads as the name of an identifier."""
    return bool(_ID_NAME.search(name))


def is_identifier(column: Column, parts: Sequence[Floats]) -> bool:
    """Whether a column of whole numbers or level codes numbers its rows.

    Each table may start its own numbering, so a value may occur once for each table.
    """
    pooled = present(np.concatenate(parts))
    n_tables = len(parts)
    if len(pooled) <= n_tables:
        return False
    least, most = float(pooled.min()), float(pooled.max())
    has_room = n_tables * (most - least + 1) >= NEARLY_ALL * len(pooled)
    if not has_room or max(most, -least) > 2**64 or (np.floor(pooled) < pooled).any():
        return False
    pooled.sort()
    if column.levels is not None or is_id_name(column.name):
        n_distinct = len(pooled) - _repeats(pooled, 1)
        is_unique = n_distinct >= max(NEARLY_ALL * max(map(len, parts)), FEWEST_IDENTIFIERS)
        return is_unique and _repeats(pooled, n_tables) <= len(pooled) / 100
    return any(_lacks_repeats(pooled, times) for times in {1, n_tables})


def _repeats(ordered: Floats, times: int) -> int:
    """Count the cells beyond the first `times` of each value."""
    return int(np.count_nonzero(ordered[times:] == ordered[:-times]))


def _lacks_repeats(ordered: Floats, times: int) -> bool:
    """Whether measurements that lay this close together would have had to repeat more."""
    window = min(10 * times, len(ordered) - 1)
    edges = ordered[::window]
    density = window / (np.diff(edges) + 1)
    expected = window * pdtrc(times - 1, density).sum() / (times + 1)
    return bool(expected >= _FEWEST_MISSING_REPEATS and _repeats(ordered, times) <= expected / 20)
