"""Find the reference's own rows in the mixture. docs/inputs.md has the argument."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, softmax

from mixprop_bridge.data.arrays import Ints, Mask
from mixprop_bridge.data.hashing import Census, occurrence
from mixprop_bridge.data.limits import MIN_ROWS

FALSE_ALARMS = 1e-6


@dataclass(frozen=True, eq=False)
class Copies:
    """Which rows of the mixture to take out, the note that says so, and whether that is a guess.

    `rows` covers the rows in memory. `count` and `n_mixture` are of the whole mixture.
    """

    rows: Mask
    count: int
    n_mixture: int
    note: str
    is_certain: bool = True

    @property
    def note_for_novelties(self) -> str:
        ordinary = f"{self.count:,} copies of reference rows were taken as ordinary."
        return ordinary if self.count else self.note


def find_copies(census: Census | None) -> Copies | None:
    """Return the copies, or None unless more rows match across the samples than chance allows."""
    if census is None or not cross_too_often(census.in_reference, census.in_mixture):
        return None
    return choose_copies(census, len(census.mixture))


def choose_copies(census: Census, n_mixture: int) -> Copies:
    """Say which rows are the copies. The census may lack mixture rows that match none."""
    in_reference, in_mixture = census.in_reference, census.in_mixture

    # Rows that repeat also match by chance. Taking out every match would leave a hole there, and
    # a low bound, so they go at the rate at which the other rows were copied.
    is_single = in_reference == 1
    rate = (in_mixture[is_single] > 0).mean()
    expected = np.where(is_single, 1, np.floor(rate * in_reference + 0.5))
    rows = occurrence(census.mixture) < expected[census.mixture]
    count = int(rows.sum())
    found = f"{count:,} rows of the mixture are copies of reference rows"
    if n_mixture - count < MIN_ROWS:
        note = f"{found}: nearly all. Was one table given twice?"
        return Copies(np.zeros_like(rows), 0, n_mixture, note)
    note = f"{found}. They were set aside, and their share was added back."
    is_certain = bool(rate == 1 or is_single[census.reference].all())
    if not is_certain:
        note += (
            " Some rows also repeat by chance, so which are copies is an estimate, and any bound "
            "is approximate. Samples that share no rows would give a proven one."
        )
    return Copies(rows, count, n_mixture, note, is_certain)


def cross_too_often(in_reference: Ints, in_mixture: Ints) -> bool:
    """Whether distinct rows with these counts match across the samples beyond chance."""
    pairs = np.bincount(in_reference[in_reference + in_mixture == 2], minlength=3)
    return chance_of_crossing(*pairs.tolist()) <= FALSE_ALARMS


def chance_of_crossing(in_mixture: int, across: int, in_reference: int) -> float:
    """Return how likely independent samples are, at most, to have so many pairs lie across them.

    The pairs are those of rows that occur exactly twice. With rates a and b in the two samples
    they fall in the ratio a² : 2ab : b², and rates that vary only make crossing rarer. This is the
    exact one-sided test of that ratio, given how many of the paired rows each sample has.
    """
    first, second = 2 * in_reference + across, 2 * in_mixture + across
    crossing = np.arange(across % 2, min(first, second) + 1, 2)
    counts = np.array([crossing, (first - crossing) / 2, (second - crossing) / 2])
    chances = softmax(crossing * np.log(2) - gammaln(counts + 1).sum(axis=0))
    return float(chances[crossing >= across].sum())
