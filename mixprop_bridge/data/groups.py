"""Which subject each row belongs to."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np

from mixprop_bridge.data.arrays import Ints, Mask
from mixprop_bridge.data.cells import Words
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.limits import MIN_ROWS, check_size
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.tables import Table


def with_groups(samples: Samples, name: Hashable, reference: Table, mixture: Table) -> Samples:
    """Code the subjects in column `name`. One that is in both samples leaves the reference.

    Leaving the mixture instead would lower κ, which is a share of the mixture.
    """
    words = [read_subjects(table, name) for table in (reference, mixture)]
    everyone = sorted({level for part in words for level in part.levels})
    code_of = {subject: code for code, subject in enumerate(everyone)}
    in_reference, in_mixture = (_codes(part, code_of) for part in words)
    own, n_rows = np.unique(in_reference, return_counts=True)
    shared, notes = shared_subjects(name, own, n_rows, np.unique(in_mixture))
    if notes:
        is_own = ~np.isin(in_reference, own[shared])
        in_reference = in_reference[is_own]
        samples = replace(samples.take(reference=is_own), notes=(*samples.notes, *notes))
    grouped = partial(replace, reference_groups=in_reference, mixture_groups=in_mixture)
    return grouped(samples, as_given=samples.as_given and grouped(samples.as_given))


def shared_subjects(
    name: Hashable, reference: Ints, n_rows: Ints, mixture: Ints
) -> tuple[Mask, list[str]]:
    """Mark the reference's subjects that are in the mixture too, and refuse if too few are left.

    Each sample's subjects are listed once, the reference's with their numbers of rows.
    """
    check_size("reference", len(reference), unit="group")
    check_size("mixture", len(mixture), unit="group")
    is_shared = np.isin(reference, mixture, assume_unique=True)
    if not is_shared.any():
        return is_shared, []
    cause = f"{is_shared.sum():,} groups of {name!r} are in both samples"
    if np.count_nonzero(~is_shared) < MIN_ROWS:
        raise InputError(
            f"{cause}, which leaves the reference fewer than {MIN_ROWS} of its own. If each "
            "sample numbers its subjects from the start, give them distinct names. Otherwise "
            "put each subject in one sample."
        )
    note = f"{cause}. Their {n_rows[is_shared].sum():,} rows were left out of the reference."
    return is_shared, [note]


def read_subjects(table: Table, name: Hashable) -> Words:
    """Return the column that names the subjects, which may have no gaps."""
    words = Words.of(table.column(name), f"Column {name!r} of the {table.title}")
    if n_gaps := np.count_nonzero(words.codes < 0):
        raise InputError(
            f"Column {name!r}, which names the groups, has {n_gaps:,} gaps in the {table.title}. "
            "Give each such row its own name if it is a subject of its own, or else remove it."
        )
    return words


def _codes(words: Words, code_of: dict[str, int]) -> Ints:
    return np.array([code_of[level] for level in words.levels])[words.codes]
