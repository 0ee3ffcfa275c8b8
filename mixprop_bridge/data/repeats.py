"""Find a reference whose rows were entered more than once."""

import numpy as np

from mixprop_bridge.data.arrays import Ints, Values
from mixprop_bridge.data.hashing import row_hashes

_MANY = 0.1


def without_repeats(reference: Values, others: list[Values]) -> tuple[Values, list[str]]:
    """Keep one of each reference row, if many repeat and yet the other tables seldom match them.

    Rows that repeat by chance match across tables too. Those that do not would make held-back
    reference rows look more ordinary than any fresh row can.
    """
    hashes = [row_hashes(reference)]
    if len(np.unique(hashes[0])) == len(hashes[0]):
        return reference, []
    hashes += map(row_hashes, others)
    _, first, kinds = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    own, other = (
        np.bincount(part, minlength=len(first)) for part in np.split(kinds, [len(hashes[0])])
    )
    if not are_repeated(own, other):
        return reference, []
    kept = np.sort(first[own > 0])
    note = f"Dropped {own.sum() - len(kept):,} reference rows that repeat other reference rows."
    return reference[kept], [note]


def are_repeated(in_reference: Ints, in_others: Ints) -> bool:
    """Decide for `without_repeats`, from how often each distinct row occurs."""
    repeating = in_reference[in_reference > 1].sum() / in_reference.sum()
    matching = in_others[in_reference > 0].sum() / max(1, in_others.sum())
    return bool(repeating > _MANY and matching < _MANY * repeating)
