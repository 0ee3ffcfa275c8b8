"""Rows of both samples, shuffled together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mixprop_bridge.data.arrays import Ints, Mask, Values
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.features import Features
from mixprop_bridge.data.samples import Samples


@dataclass(frozen=True, eq=False)
class Pool:
    """Features and the labels that the engine keeps from the families.

    Attributes:
        rows: Each row's position in its own sample.
    """

    features: Features
    encoder: Encoder
    is_reference: Mask
    rows: Ints

    @classmethod
    def of(
        cls, samples: Samples, reference_rows: Ints, mixture_rows: Ints, rng: np.random.Generator
    ) -> "Pool":
        """Pool the given rows in a random order, so that position says nothing about a label."""
        rows = np.concatenate([reference_rows, mixture_rows])
        order = rng.permutation(len(rows))
        values = stack([samples.reference[reference_rows], samples.mixture[mixture_rows]])[order]
        encoder = Encoder(values, samples.columns)
        return cls(Features(values, encoder), encoder, order < len(reference_rows), rows[order])


def stack(tables: list[Values]) -> Values:
    """Return the rows of several tables as one."""
    if sparse.issparse(tables[0]):
        return sparse.vstack(tables, format="csr")
    return np.concatenate(tables)


def deal(labels: Mask | Ints, n_hands: int, rng: np.random.Generator) -> Ints:
    """Assign rows to hands at random, so that each hand gets an equal share of each label."""
    hands = np.empty(len(labels), dtype=np.intp)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        hands[rows] = rng.permutation(len(rows)) % n_hands
    return hands
