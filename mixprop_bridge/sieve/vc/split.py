"""Split each sample into a part that shapes the classes and a part that is counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from mixprop_bridge.data.arrays import Ints, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.pool import Pool, stack
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.streams import Streams


@dataclass(frozen=True, eq=False)
class Split:
    """Rows' positions in a random order, for the reference and then the mixture.

    Attributes:
        pool: The rows that are set aside, and the encoder that was fitted on them alone.
    """

    samples: Samples
    streams: Streams
    aside: tuple[Ints, ...]
    counted: tuple[Ints, ...]
    pool: Pool

    @classmethod
    def of(cls, samples: Samples, seed: int) -> "Split":
        """Set aside a fifth of a small sample, and an ever smaller share of a large one."""
        groups = [samples.reference_groups, samples.mixture_groups]
        shuffled = shuffle([samples.reference, samples.mixture], samples.columns, seed, groups)
        streams = shuffled.streams.within("vc")
        parts = [
            np.split(rows, [max(1, min(len(rows) // 5, 20 * isqrt(len(rows))))])
            for rows in shuffled.rows
        ]
        aside, counted = zip(*parts, strict=True)
        pool = Pool.of(samples, aside[0], aside[1], streams.rng("pool"))
        return cls(samples, streams, aside, counted, pool)

    def mingle(self, rows: Sequence[Ints], *purpose: str | int) -> tuple[Features, Mask]:
        """Return some rows of each sample shuffled together, and which are the reference's."""
        values = stack([self.samples.reference[rows[0]], self.samples.mixture[rows[1]]])
        order = self.streams.rng(*purpose).permutation(values.shape[0])
        return Features(values[order], self.pool.encoder), order < len(rows[0])
