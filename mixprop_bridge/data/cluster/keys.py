"""Keys by which rows and subjects are known in any partition."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.hashing import cell_bits
from mixprop_bridge.data.tables import Table

Keys: TypeAlias = NDArray[np.uint64]

MOST_KEYS = 20_000_000

_LARGEST_EXACT = 2**53


def cell_keys(table: Table, position: int) -> Keys:
    """Return a key for each cell of a column, or 0 for a gap. A number's is that of its text."""
    if table.is_number[position]:
        numbers = np.asarray(table.at(position).astype(float))
        if not (np.abs(numbers) >= _LARGEST_EXACT).any():
            return np.where(np.isnan(numbers), 0, ~cell_bits(numbers))
    words = table.words(position)
    hashes = hash_array(np.array(words.levels, dtype=object), categorize=False)
    keys = np.where(np.abs(words.numerals) < _LARGEST_EXACT, ~cell_bits(words.numerals), hashes)
    return np.append(keys, np.uint64(0))[words.codes]


def look_up(ordered: Keys, keys: Keys) -> Ints:
    """Return each key's position among sorted ones, of which there is at least one, or −1."""
    places = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == keys, places, -1)


def check_keys(count: int, what: str, remedy: str) -> None:
    """Refuse to hold more keys than a caller's memory can be expected to."""
    if count > MOST_KEYS:
        raise InputError(f"On Dask, the limit is {MOST_KEYS:,} {what}. {remedy}")
