"""Find a reference whose rows were entered more than once."""

import numpy as np

from mixprop_bridge.data.arrays import Values
from mixprop_bridge.data.hashing import row_hashes

_MANY = 0.1


def without_repeats(reference: Values, others: list[Values]) -> tuple[Values, list[str]]:
    """Keep one of each reference row, if many repeat and yet the other tables seldom match them.

    Rows that repeat by chance match across tables too. Those that do not would make held-back
    reference rows look more ordinary than any fresh row can.
    """
    distinct, first, counts = np.unique(row_hashes(reference), True, return_counts=True)
    repeating = counts[counts > 1].sum() / counts.sum()
    if repeating <= _MANY:
        return reference, []
    matching = np.isin(np.concatenate([row_hashes(table) for table in others]), distinct).mean()
    if matching >= _MANY * repeating:
        return reference, []
    note = f"Dropped {counts.sum() - len(first):,} reference rows that repeat other reference rows."
    return reference[np.sort(first)], [note]
