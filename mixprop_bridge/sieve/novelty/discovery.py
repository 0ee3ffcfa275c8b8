"""From counts along an order to a list with a proven false discovery rate.

docs/novelties.md has the proof.
"""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.sieve.tally import Tally


@dataclass(frozen=True, eq=False)
class Ladder:
    """Every list that an order offers: list i holds the mixture rows from block i onwards.

    Attributes:
        tally: The held-back reference rows and the mixture, in blocks along the order.
        n_ordinary: How many rows at the reference-like end are never listed, and tell the null
            share instead. It must be chosen without their labels, and fall at the end of a block.
    """

    tally: Tally
    n_ordinary: int

    @property
    def listed(self) -> Floats:
        """The length R of each list."""
        return np.asarray(self.tally.mixture[-1] - self.tally.mixture[:-1])

    @property
    def rows_per_decoy(self) -> float:
        """How many ordinary mixture rows each held-back reference row stands for."""
        decoys, mixture = self.tally.reference[self._first], self.tally.mixture[self._first]
        return float((1 + mixture) / decoys) if decoys else np.inf

    @property
    def false_shares(self) -> Floats:
        """Each list's estimated share of false discoveries, from the U decoys among its rows."""
        decoys = self.tally.reference[-1] - self.tally.reference[:-1]
        shares = self.rows_per_decoy * (1 + decoys) / self.listed.clip(1)
        shares[: self._first] = np.inf
        return np.asarray(shares.clip(max=1))

    @property
    def q_values(self) -> Floats:
        """For each block the least false discovery rate at which its rows are listed."""
        return np.minimum.accumulate(self.false_shares)

    def n_listed(self, fdr: float) -> int:
        """The length of the longest list at this false discovery rate."""
        return int(self.listed.max(where=self.q_values <= fdr, initial=0))

    @property
    def _first(self) -> int:
        return int(np.searchsorted(self.tally.reference + self.tally.mixture, self.n_ordinary))


def binned_q_values(reference: Ints, mixture: Ints, n_ordinary_bins: int) -> tuple[Ladder, Floats]:
    """Return the ladder and each bin's q-value, from counts in bins of falling score.

    The values never rise, so the rows with a q-value up to some rate are those below a threshold.
    """
    both = reference + mixture
    ladder = Ladder(Tally.from_counts(reference, mixture), int(both[:n_ordinary_bins].sum()))
    return ladder, np.r_[1.0, ladder.q_values][np.cumsum(both > 0)]
