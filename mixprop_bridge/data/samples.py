"""Two checked samples in the same columns."""

from dataclasses import dataclass

import pandas as pd

from mixprop_bridge.data.arrays import Ints, Values
from mixprop_bridge.data.encoding import Column


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples:
    """What the engine needs of a reference and a mixture.

    Attributes:
        index: The user's labels for the mixture's rows.
        reference_groups: A code for each row's group, ordered by the group's name. No group has
            rows in both samples.
        notes: What was dropped, repaired or looks suspect.
    """

    reference: Values
    mixture: Values
    columns: tuple[Column, ...]
    index: pd.Index
    reference_groups: Ints | None = None
    mixture_groups: Ints | None = None
    notes: tuple[str, ...] = ()
