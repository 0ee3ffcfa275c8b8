"""Hashes by which rows and subjects are known in any partition."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from pandas.util import hash_array

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.data.cells import Words
from mixprop_bridge.data.errors import InputError

Keys: TypeAlias = NDArray[np.uint64]

MOST_KEYS = 20_000_000


def word_keys(words: Words) -> Keys:
    """Return a hash of each row's level, and 0 for a gap."""
    hashes = hash_array(np.array(words.levels, dtype=object), categorize=False)
    return np.append(hashes, np.uint64(0))[words.codes]


def look_up(ordered: Keys, keys: Keys) -> Ints:
    """Return each key's position among sorted ones, of which there is at least one, or −1."""
    places = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == keys, places, -1)


def check_keys(count: int, what: str, remedy: str) -> None:
    """Refuse to hold more keys than a caller's memory can be expected to."""
    if count > MOST_KEYS:
        raise InputError(f"On Dask, the limit is {MOST_KEYS:,} {what}. {remedy}")
