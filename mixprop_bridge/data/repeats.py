"""Find rows that were entered more than once."""

import numpy as np

from mixprop_bridge.data.arrays import Ints, Values
from mixprop_bridge.data.hashing import all_differ, plainly_distinct, row_hashes
from mixprop_bridge.data.limits import MIN_ROWS, check_size
from mixprop_bridge.data.scan import dense_columns

DROPPED = "Dropped {:,} reference rows that repeat other reference rows."

_MANY = 0.1


def without_repeats(reference: Values, others: list[Values]) -> tuple[Values, list[str]]:
    """Keep one of each reference row, if many repeat and yet the other tables seldom match them.

    Rows that repeat by chance match across tables too. Those that do not would make held-back
    reference rows look more ordinary than any fresh row can.
    """
    if plainly_distinct([reference]) or all_differ(known := row_hashes(reference)):
        return reference, []
    hashes = [known, *map(row_hashes, others)]
    _, first, kinds = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    own, other = (
        np.bincount(part, minlength=len(first)) for part in np.split(kinds, [len(hashes[0])])
    )
    if not are_repeated(own, other):
        return reference, []
    kept = np.sort(first[own > 0])
    check_size("reference", len(kept), unit="distinct row")
    return reference[kept], [DROPPED.format(own.sum() - len(kept))]


def are_repeated(in_reference: Ints, in_others: Ints) -> bool:
    """Decide for `without_repeats`, from how often each distinct row occurs."""
    repeating = in_reference[in_reference > 1].sum() / in_reference.sum()
    matching = in_others[in_reference > 0].sum() / max(1, in_others.sum())
    # A handful of distinct rows is what coarse columns give, so there any match shows chance.
    most_matching = _MANY * repeating if np.count_nonzero(in_reference) >= MIN_ROWS else 0
    return bool(repeating > _MANY and matching <= most_matching)


def repeats_caution(values: Values) -> list[str]:
    """Return a note if a lone table's rows often repeat, though a column is too fine for chance."""
    if plainly_distinct([values]):
        return []
    _, first = np.unique(row_hashes(values), return_index=True)
    n_repeats = values.shape[0] - len(first)
    if 4 * n_repeats < values.shape[0] or len(first) < MIN_ROWS:
        return []
    _, (distinct,) = dense_columns([values[first]])
    if all(2 * len(np.unique(column)) < len(first) for column in distinct.T):
        return []
    return [
        f"{n_repeats:,} rows repeat other rows. If they are copies, they vouch for each other's "
        "labels and this result does not hold: remove them."
    ]
