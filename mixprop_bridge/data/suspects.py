"""Cheap screens for differences that may be clerical, but cannot be told from real ones."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.hashing import Census, occurrence
from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.limits import MIN_ROWS
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.scan import count_gaps, dense_columns, extremes, present
from mixprop_bridge.data.separation import pooled_counts

SEPARATES = "separates the samples on its own"
STRONGEST = "separates the samples more than any other column"
ONE_SIDED_GAPS = "has gaps, or a code for gaps, in one sample and hardly any in the other"
SPELLINGS = "has a level that only one sample also spells in another letter case"
REPEATS = "Many rows repeat within a sample and are not in the other"
REPEATS_CAUTION = f"{REPEATS}. If they are copies, this result does not hold: remove them."

LOW_KAPPA = 0.2  # above this, no single column can have driven κ to zero

_ALL_BUT_ZERO = 0.01
_SEPARATING_RATIO = 0.025
_LONE_LEAD = 0.3  # of the strongest column's ratio over the next
_ROWS_IN_BIN = 25
_MOST_BINS = 16
_MOST_CODES = 16  # tried in one column
_GAP_CODES = (-99999, -9999, -999, -99, -9, 999, 9999, 99999)
_LOW_CODES = (-1, 0)  # these are gaps only where they lie far below a measurement's values
_GAP_LEVELS = frozenset(["unknown", "missing", "none", "unk", "-", "-999", "not available"])


@dataclass(frozen=True, eq=False)
class Suspect:
    """A possible clerical cause of a difference.

    Attributes:
        columns: The columns at fault, if any are.
        cleared: The samples without the cause, or None if too little would be left.
        least_rise: How far κ must rise without the cause for that to be worth telling.
    """

    cause: str
    columns: tuple[str, ...]
    cleared: Samples | None
    least_rise: float = 0.05


def find_suspects(samples: Samples, census: Census | None, kappa: float) -> list[Suspect]:
    """Screen the samples, given the estimate of κ."""
    columns, repeats = _suspect_columns(samples, kappa), _suspect_repeats(samples, census)
    if repeats and columns and columns.cause == STRONGEST:
        # Repeats explain a low κ, so a column that is merely the strongest is not to blame.
        return [repeats]
    return [suspect for suspect in (columns, repeats) if suspect]


def cautions(samples: Samples, kappa: float) -> list[str]:
    """Return notes on plain suspects, for tasks that do not fit again without them."""
    notes = []
    for suspect in find_suspects(samples, samples.census, kappa):
        names = listed(suspect.columns)
        if not suspect.columns:
            notes.append(REPEATS_CAUTION)
        elif suspect.cause != STRONGEST:
            notes.append(
                f"This result may rest on {names}{', each of' * (len(suspect.columns) > 1) or ','} "
                f"which {suspect.cause}. If that comes from how the data was collected, pass "
                f"ignore=[{names}], or bring both samples to the same units and codes. If the "
                f"difference is real, pass keep=[{names}]."
            )
    return notes


def _suspect_columns(samples: Samples, kappa: float) -> Suspect | None:
    """Suspect columns that may record how the data was collected."""
    positions, (reference, mixture) = dense_columns([samples.reference, samples.mixture])
    columns = [samples.columns[position] for position in positions]
    ratios = {
        column.name: _least_ratio(column, first, second)
        for column, first, second in zip(columns, reference.T, mixture.T, strict=True)
        if kappa < LOW_KAPPA and column.name not in samples.kept
    }
    causes = {name: SEPARATES for name, ratio in ratios.items() if ratio < _SEPARATING_RATIO}
    for position in _one_sided_gaps(samples):
        causes[samples.columns[position].name] = ONE_SIDED_GAPS
    causes |= _one_sided_codes(columns, reference, mixture)
    causes = {name: causes[name] for name in sorted(causes) if name not in samples.kept}
    if not causes:
        return _strongest_column(samples, ratios, kappa)
    cleared = samples.without(causes) if len(causes) < len(samples.columns) else None
    return Suspect(", or ".join(sorted(set(causes.values()))), tuple(causes), cleared)


def many_repeat(in_reference: Ints, in_mixture: Ints) -> bool:
    """Whether rows seem multiplied. In data with few possible rows, the samples share most."""
    counts = (in_reference, in_mixture)
    n_distinct = min(map(np.count_nonzero, counts))
    if 2 * np.count_nonzero(counts[0] * counts[1]) > n_distinct or n_distinct < MIN_ROWS:
        return False
    return any(
        4 * (own[(own > 1) & (other == 0)] - 1).sum() >= own.sum()
        for own, other in (counts, counts[::-1])
    )


def _suspect_repeats(samples: Samples, census: Census | None) -> Suspect | None:
    if census is None or not many_repeat(census.in_reference, census.in_mixture):
        return None
    once = samples.take(
        reference=occurrence(census.reference) == 0, mixture=occurrence(census.mixture) == 0
    )
    return Suspect(REPEATS, (), once)


def _strongest_column(samples: Samples, ratios: dict[str, float], kappa: float) -> Suspect | None:
    """Suspect the strongest column if no other comes close, or if κ is all but zero.

    A change of unit can leave a column's own values plausible, and show only beside the others.
    """
    if len(ratios) < 2:
        return None
    strongest, following = sorted(sorted(ratios), key=ratios.__getitem__)[:2]
    # A small reference cannot bring the estimate as close to zero as a large one.
    all_but_zero = max(_ALL_BUT_ZERO, 3 / samples.reference.shape[0])
    if kappa > all_but_zero and ratios[strongest] > min(LOW_KAPPA, ratios[following] - _LONE_LEAD):
        return None
    return Suspect(STRONGEST, (strongest,), samples.without([strongest]), least_rise=0.25)


def _least_ratio(column: Column, reference: Floats, mixture: Floats) -> float:
    """Return a cautious min over sets A of F(A) / P0(A), among the sets of one column's values."""
    distinct, first, second = pooled_counts(
        (reference, np.ones(len(reference))), (mixture, np.ones(len(mixture)))
    )
    scale = len(mixture) / len(reference)
    if column.levels is None:
        first, second = _binned(first[~np.isnan(distinct)], second[~np.isnan(distinct)])
    # What is rare in the reference is often missing from the mixture by chance.
    is_common = first * min(scale, 1) >= 5
    first, second = first[is_common], second[is_common]
    order = np.argsort(second / first, kind="stable")
    found, seen = second[order].cumsum(), first[order].cumsum()
    expected = scale * (seen - 2 * np.sqrt(seen * (1 - seen / len(reference))))
    return float(((found + 3 * np.sqrt(found) + 0.75) / expected).min(initial=np.inf))


def _binned(reference: Floats, mixture: Floats) -> tuple[Floats, Floats]:
    """Merge counts at rising values into bins of the reference, within its range."""
    n_bins = np.clip(reference.sum() // _ROWS_IN_BIN, 1, _MOST_BINS)
    below = reference.cumsum() - reference
    inside = (below + reference > 0) & (below < reference.sum())
    bins = (below[inside] * n_bins // max(reference.sum(), 1)).astype(np.intp)
    first, second = (np.bincount(bins, counts[inside]) for counts in (reference, mixture))
    return first.astype(float), second.astype(float)


def _one_sided_gaps(samples: Samples) -> Ints:
    tables = (samples.reference, samples.mixture)
    sizes = [table.shape[0] for table in tables]
    return np.flatnonzero(_is_one_sided(np.array([count_gaps(table) for table in tables]), sizes))


def _one_sided_codes(columns: list[Column], reference: Floats, mixture: Floats) -> dict[str, str]:
    """Find values such as −999, "unknown" or a second spelling, that one sample alone uses."""
    tables = (reference, mixture)
    ends = np.vstack([extremes(table) for table in tables])
    causes = {}
    for place, column in enumerate(columns):
        if column.levels is None:
            least, most = np.fmin.reduce(ends[:, place]), np.fmax.reduce(ends[:, place])
            # A code may lie among real values, as −999 does in a column that spans thousands.
            codes: dict[float, str] = {
                code: ONE_SIDED_GAPS for code in _GAP_CODES if least <= code <= most
            }
            low, high = sorted(ends[::2, place].tolist())
            if low in _LOW_CODES and low < high and _lies_apart(low, [t[:, place] for t in tables]):
                codes[low] = ONE_SIDED_GAPS
        else:
            keys = [level.casefold() for level in column.levels]
            spellings = Counter(keys)
            codes = {code: SPELLINGS for code, key in enumerate(keys) if spellings[key] > 1}
            codes |= {code: ONE_SIDED_GAPS for code, key in enumerate(keys) if key in _GAP_LEVELS}
        for code, cause in list(codes.items())[:_MOST_CODES]:
            counts = np.array([[np.count_nonzero(table[:, place] == code)] for table in tables])
            is_level_of_both = column.levels is not None and counts.all()
            if not is_level_of_both and _is_one_sided(counts, list(map(len, tables))).any():
                causes[column.name] = cause
    return causes


def _lies_apart(least: float, parts: list[Floats]) -> bool:
    """Whether a column of many values has none near its least."""
    rest = np.unique(present(np.concatenate(parts)))[1:]
    return len(rest) > _ROWS_IN_BIN and rest[0] - least > (np.median(rest) - least) / 5


def _is_one_sided(counts: Ints, sizes: list[int]) -> Mask:
    """Whether counts, a row for each sample, are at least ten times rarer in one, beyond chance."""
    shares = np.array(sizes)[:, None] / sum(sizes)
    rates = counts / np.array(sizes)[:, None]
    is_rare = (10 * rates <= rates[::-1]) & (rates[::-1] >= 0.02)
    return np.asarray((is_rare & (bdtr(counts, counts.sum(axis=0), shares) < 1e-4)).any(axis=0))
