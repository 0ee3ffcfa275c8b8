"""Cheap screens for differences that may be clerical, but cannot be told from real ones."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.hashing import Census, occurrence
from mixprop_bridge.data.limits import MIN_ROWS
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.scan import count_gaps, dense_columns
from mixprop_bridge.data.separation import pooled_counts

SEPARATES = "separates the samples on its own"
ONE_SIDED_GAPS = "has gaps, or a code for gaps, in one sample and hardly any in the other"
SPELLINGS = "has a level that only one sample also spells in another letter case"
REPEATS = "Many rows repeat within a sample and are not in the other"

LOW_KAPPA = 0.2  # above this, no single column can have driven κ to zero

_NEAR_ZERO = 0.04
_N_BINS = 16
_GAP_CODES = (-99999, -9999, -999, -99, -9, 999, 9999, 99999)
_GAP_LEVELS = frozenset(["unknown", "missing", "none", "unk", "-", "-999", "not available"])


@dataclass(frozen=True, eq=False)
class Suspect:
    """A possible clerical cause of a difference.

    Attributes:
        columns: The columns at fault, if any are.
        cleared: The samples without the cause, or None if too little would be left.
    """

    cause: str
    columns: tuple[str, ...]
    cleared: Samples | None


def suspect_columns(samples: Samples, kappa: float) -> Suspect | None:
    """Return the columns that may record how the data was collected, given the estimate of κ."""
    positions, (reference, mixture) = dense_columns([samples.reference, samples.mixture])
    columns = [samples.columns[position] for position in positions]
    causes = {}
    if kappa < LOW_KAPPA:
        for column, first, second in zip(columns, reference.T, mixture.T, strict=True):
            if _least_ratio(column, first, second) < _NEAR_ZERO:
                causes[column.name] = SEPARATES
    for position in _one_sided_gaps(samples):
        causes[samples.columns[position].name] = ONE_SIDED_GAPS
    causes |= _one_sided_codes(columns, reference, mixture)
    causes = {name: causes[name] for name in sorted(causes) if name not in samples.kept}
    if not causes:
        return None
    cleared = samples.without(causes) if len(causes) < len(samples.columns) else None
    return Suspect(", or ".join(sorted(set(causes.values()))), tuple(causes), cleared)


def suspect_repeats(samples: Samples, census: Census | None) -> Suspect | None:
    """Suspect rows that were multiplied. In data with few possible rows, the samples share most."""
    if census is None:
        return None
    counts = (census.in_reference, census.in_mixture)
    n_distinct = min(map(np.count_nonzero, counts))
    if 2 * np.count_nonzero(counts[0] * counts[1]) > n_distinct or n_distinct < MIN_ROWS:
        return None
    if all(
        4 * (own[(own > 1) & (other == 0)] - 1).sum() < own.sum()
        for own, other in (counts, counts[::-1])
    ):
        return None
    once = samples.take(
        reference=occurrence(census.reference) == 0, mixture=occurrence(census.mixture) == 0
    )
    return Suspect(REPEATS, (), once)


def _least_ratio(column: Column, reference: Floats, mixture: Floats) -> float:
    """Return a cautious min over sets A of F(A) / P0(A), among the sets of one column's values."""
    distinct, first, second = pooled_counts(
        (reference, np.ones(len(reference))), (mixture, np.ones(len(mixture)))
    )
    if column.levels is None:
        # A value that the mixture alone has belongs to no bin, unless it lies inside one.
        seen = np.flatnonzero((first > 0) & ~np.isnan(distinct))
        bins = (first[seen].cumsum() - first[seen]) * _N_BINS // len(reference)
        starts = seen[np.flatnonzero(np.diff(bins, prepend=-1))]
        stops = seen[np.flatnonzero(np.diff(bins, append=_N_BINS))] + 1
        first, second = (_sums(counts, starts, stops) for counts in (first, second))
    # A level that is rare in the reference is often missing from the mixture by chance.
    is_common = first * len(mixture) / len(reference) * _NEAR_ZERO >= 0.25
    first, second = first[is_common & (first > 0)], second[is_common & (first > 0)]
    order = np.argsort(second / first, kind="stable")
    found, expected = second[order].cumsum(), first[order].cumsum() * len(mixture) / len(reference)
    return float(((found + 3 * np.sqrt(found) + 0.75) / expected).min(initial=np.inf))


def _sums(counts: Floats, starts: Ints, stops: Ints) -> Floats:
    running = np.append(0, counts.cumsum())
    return np.asarray(running[stops] - running[starts])


def _one_sided_gaps(samples: Samples) -> Ints:
    tables = (samples.reference, samples.mixture)
    sizes = [table.shape[0] for table in tables]
    return np.flatnonzero(_is_one_sided(np.array([count_gaps(table) for table in tables]), sizes))


def _one_sided_codes(columns: list[Column], reference: Floats, mixture: Floats) -> dict[str, str]:
    """Find values such as −999, "unknown" or a second spelling, that one sample alone uses."""
    tables = (reference, mixture)
    ends = np.array([end.reduce(table) for table in tables for end in (np.fmin, np.fmax)])
    causes = {}
    for place, column in enumerate(columns):
        if column.levels is None:
            codes = {end: ONE_SIDED_GAPS for end in ends[:, place].tolist() if end in _GAP_CODES}
        else:
            keys = [level.casefold() for level in column.levels]
            spellings = Counter(keys)
            codes = {code: SPELLINGS for code, key in enumerate(keys) if spellings[key] > 1}
            codes |= {code: ONE_SIDED_GAPS for code, key in enumerate(keys) if key in _GAP_LEVELS}
        for code, cause in list(codes.items())[:_N_BINS]:
            counts = np.array([[np.count_nonzero(table[:, place] == code)] for table in tables])
            if not counts.all() and _is_one_sided(counts, list(map(len, tables))).any():
                causes[column.name] = cause
    return causes


def _is_one_sided(counts: Ints, sizes: list[int]) -> Mask:
    """Whether counts, a row for each sample, are at least ten times rarer in one, beyond chance."""
    shares = np.array(sizes)[:, None] / sum(sizes)
    rates = counts / np.array(sizes)[:, None]
    is_rare = (10 * rates <= rates[::-1]) & (rates[::-1] >= 0.02)
    return np.asarray((is_rare & (bdtr(counts, counts.sum(axis=0), shares) < 1e-4)).any(axis=0))
