"""How two samples lie along an order. The bound and the estimate need nothing else."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Tally:
    """Running counts at the end of each block of tied rows, from most to least reference-like.

    Both arrays start at 0. A reference that is a known distribution has `is_exact` set, and its
    running count is a probability.
    """

    reference: Floats
    mixture: Floats
    is_exact: bool = False

    @classmethod
    def from_counts(cls, reference: Ints, mixture: Ints) -> "Tally":
        """Build a tally from each block's counts."""
        filled = (reference + mixture) > 0
        return cls(*(np.r_[0.0, np.cumsum(counts[filled])] for counts in (reference, mixture)))

    @classmethod
    def from_scores(cls, scores: Floats, is_reference: Mask) -> "Tally":
        """Build a tally from scores, where higher is more like the reference."""
        levels, blocks = np.unique(-scores, return_inverse=True)
        return cls.from_counts(
            np.bincount(blocks[is_reference], minlength=len(levels)),
            np.bincount(blocks[~is_reference], minlength=len(levels)),
        )

    @classmethod
    def from_tail_probabilities(cls, tails: Floats) -> "Tally":
        """Build a tally from the reference's exact probability of scoring above each row."""
        levels, counts = np.unique(tails, return_counts=True)
        steps = np.repeat(np.r_[0.0, np.cumsum(counts)], 2)
        return cls(np.r_[0.0, np.repeat(levels, 2), 1.0], steps, is_exact=True)

    @property
    def n_reference(self) -> float:
        """The size n0 of the reference, infinite for a known distribution."""
        return np.inf if self.is_exact else float(self.reference[-1])

    @property
    def n_mixture(self) -> int:
        """The size n1 of the mixture."""
        return int(self.mixture[-1])

    @property
    def curve(self) -> tuple[Floats, Floats]:
        """The share u of the reference and the share F(u) of the mixture above each cut."""
        return self.reference / self.reference[-1], self.mixture / self.mixture[-1]

    @property
    def excess(self) -> float:
        """How far the mixture lies above the reference, in standard errors of the rank-sum test."""
        shares, mixture = self.curve
        error = np.sqrt((1 / self.n_reference + 1 / self.n_mixture) / 12)
        return float((np.trapezoid(mixture, shares) - 0.5) / error)

    def mixture_above(self, ranks: Floats, rng: np.random.Generator | None = None) -> Floats:
        """Return a(j): how many mixture rows lie above the j-th best reference row.

        `ranks` must increase. With `rng`, ties break at random; without, a(j) is the mean over all
        ways to break them.
        """
        ends = np.searchsorted(self.reference, ranks)
        before = self.mixture[ends - 1]
        tied_mixture = self.mixture[ends] - before
        tied_reference = self.reference[ends] - self.reference[ends - 1]
        within = ranks - self.reference[ends - 1]
        if rng is None:
            return np.asarray(before + tied_mixture * within / (tied_reference + 1))
        for end in np.unique(ends[tied_mixture > 0]):
            here = np.flatnonzero(ends == end)
            # The tied reference rows cut the block into gaps that the tied mixture rows fall into.
            gaps = rng.dirichlet(np.diff(np.r_[0, within[here], tied_reference[here[0]] + 1]))
            before[here] += np.cumsum(rng.multinomial(int(tied_mixture[here[0]]), gaps))[:-1]
        return before
