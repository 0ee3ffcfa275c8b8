"""One random row of each subject, wherever the subject's rows lie."""

from collections.abc import Hashable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from mixprop_bridge.data.cluster.keys import Keys, cell_keys, check_keys
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.groups import read_subjects, shared_subjects
from mixprop_bridge.data.headers import find, header_text
from mixprop_bridge.data.tables import Table


class Chosen(NamedTuple):
    """The rows that stand for their subjects.

    Attributes:
        n_reference: How many rows the reference's subjects have in all.
    """

    reference: Partitions
    mixture: Partitions
    n_reference: int
    notes: list[str]


def choose_rows(
    reference: Partitions, mixture: Partitions, name: Hashable, rng: np.random.Generator
) -> Chosen:
    """Let every row draw a lot, and keep each subject's lowest."""
    known, mixed = (
        table.fold(partial(_draw_lots, name, int(rng.integers(2**63))), _lowest)
        for table in (reference, mixture)
    )
    subjects = [table["subject"].to_numpy() for table in (known, mixed)]
    is_shared, notes = shared_subjects(name, subjects[0], known["n_rows"].to_numpy(), subjects[1])
    known = known[~is_shared]
    return Chosen(
        reference.subset(known["row"].to_numpy(), keep=True),
        mixture.subset(mixed["row"].to_numpy(), keep=True),
        int(known["n_rows"].sum()),
        notes,
    )


def subject_keys(part: Table, name: Hashable) -> Keys:
    """Return the key of each row's subject."""
    keys = cell_keys(part, find(header_text(name), part.names, f"the {part.title}"))
    if not keys.all():
        read_subjects(part, name)  # which refuses the gaps
    return keys


def _draw_lots(name: Hashable, seed: int, part: Table, start: int) -> pd.DataFrame:
    lots = np.random.default_rng([seed, start]).random(len(part))
    rows = {"subject": subject_keys(part, name), "lot": lots, "row": start + np.arange(len(part))}
    return _lowest([pd.DataFrame(rows).assign(n_rows=1)])


def _lowest(parts: list[pd.DataFrame]) -> pd.DataFrame:
    rows = pd.concat(parts, ignore_index=True)
    subjects = rows.groupby("subject", sort=False)
    check_keys(subjects.ngroups, "groups in a sample", "Give the rows of a random part of them.")
    return rows.iloc[subjects["lot"].idxmin()].assign(n_rows=subjects["n_rows"].sum().to_numpy())
