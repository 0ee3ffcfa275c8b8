"""Two checked samples in the same columns."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from mixprop_bridge.data.arrays import Ints, Mask, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.hashing import Census, take_census
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.tables import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Samples:
    """What the engine needs of a reference and a mixture.

    Attributes:
        index: The user's labels for the mixture's rows.
        reference_groups: A code for each row's group, ordered by the group's name. No group has
            rows in both samples.
        reference_strata: Each reference row's stratum, if a column names them.
        notes: What was dropped, repaired or looks suspect.
        kept: The columns that the user vouched for.
        schema: Reads later rows into the same columns.
        source: The mixture as the user gave it, with the columns that were left out.
        as_given: The same rows without the repairs that were chosen by comparing the samples, or
            None if there were none.
    """

    reference: Values
    mixture: Values
    columns: tuple[Column, ...]
    index: pd.Index
    reference_groups: Ints | None = None
    mixture_groups: Ints | None = None
    reference_strata: pd.Series | None = None
    notes: tuple[str, ...] = ()
    kept: frozenset[str] = frozenset()
    schema: Schema | None = field(default=None, repr=False)
    source: Table | None = field(default=None, repr=False)
    as_given: "Samples | None" = field(default=None, repr=False)

    @cached_property
    def census(self) -> Census | None:
        """Which rows are equal, or None if no two are. Several checks share it."""
        return take_census(self.reference, self.mixture)

    def take(self, *, reference: Mask | None = None, mixture: Mask | None = None) -> "Samples":
        """Return some rows of either sample."""
        return replace(
            self,
            reference=_rows(self.reference, reference),
            reference_groups=_rows(self.reference_groups, reference),
            reference_strata=_rows(self.reference_strata, reference),
            mixture=_rows(self.mixture, mixture),
            mixture_groups=_rows(self.mixture_groups, mixture),
            index=_rows(self.index, mixture),
            source=self.source if mixture is None else None,
            as_given=self.as_given and self.as_given.take(reference=reference, mixture=mixture),
        )

    def without(self, names: Collection[str]) -> "Samples":
        """Return the samples with some columns left out."""
        left = [at for at, column in enumerate(self.columns) if column.name not in names]
        return replace(
            self,
            reference=self.reference[:, left],
            mixture=self.mixture[:, left],
            columns=tuple(self.columns[at] for at in left),
            schema=self.schema and self.schema.without(names),
            as_given=self.as_given and self.as_given.without(names),
        )


def _rows(values: Values, rows: Mask | None) -> Values:
    return values if values is None or rows is None else values[rows]
