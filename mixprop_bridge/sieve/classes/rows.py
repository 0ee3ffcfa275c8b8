"""Rows that each carry one of several labels."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Ints, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.sieve.pool import deal

MAX_LEARNT = 20_000
MAX_COUNTED = 60_000


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassRows:
    """Rows and their labels.

    Attributes:
        labels: Classes are numbered from 0. The label `n_classes` marks a row of the mixture.
        order: The rows that may be learnt from and counted, shuffled.
        is_open: Whether the mixture may hold rows of no class, which families then look for.
    """

    values: Values
    columns: tuple[Column, ...]
    labels: Ints
    n_classes: int
    order: Ints
    is_open: bool = False

    def thin(self, rows: Ints, size: int = MAX_LEARNT) -> Ints:
        """Keep the first `size` of `rows`, taking the cut from the commonest labels."""
        labels = self.labels[rows]
        turns = np.empty(len(rows), dtype=np.intp)
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            turns[members] = np.arange(len(members))
        return rows[np.sort(np.argsort(turns, kind="stable")[:size])]


@dataclass(frozen=True, eq=False)
class Split:
    """A third of the rows teach families, a sixth tune their blend, and half are only counted."""

    teach: Ints
    tune: Ints
    count: Ints

    @classmethod
    def of(cls, rows: Ints, samples: Ints, rng: np.random.Generator) -> "Split":
        """Split `rows`, with an equal share of each sample in each part."""
        hands = deal(samples, 6, rng)
        return cls(rows[hands % 4 == 0], rows[hands == 2], rows[hands % 2 == 1])
