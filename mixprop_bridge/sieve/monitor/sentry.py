"""A frozen scorer, reference rows that it never saw, and the counts of ordinary batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.hashing import row_hashes
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.bound import upper_bound
from mixprop_bridge.sieve.monitor.alarm import as_unusual, moved_shares
from mixprop_bridge.sieve.monitor.cells import Cells
from mixprop_bridge.sieve.monitor.watch import Census, Watch
from mixprop_bridge.sieve.panel import open_panel
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.streams import Streams
from mixprop_bridge.sieve.tally import Tally

MAX_TEACHING = 20_000
MAX_HELD_BACK = 50_000
UNUSUAL_SHARE = 0.01

_ROWS_COMPARED = 2000


@dataclass(frozen=True, eq=False)
class Sentry:
    """All that is kept to check a batch.

    Attributes:
        reference: The counts of the held-back reference rows.
        baseline: The counts of each ordinary batch.
    """

    watch: Watch
    reference: Census
    baseline: tuple[Census, ...]
    streams: Streams
    notes: list[str]

    def differs(self, batch: Census, delta: float, shifted: Mask) -> tuple[float, float]:
        """Return an estimate of 1 − κ, and a floor that fails with probability at most `delta`."""
        tally = Tally.from_counts(self.reference.scores, batch.scores)
        upper = upper_bound(tally, delta, self.streams.rng("bound", *batch.scores.tolist()))
        # The score misses rows that are too ordinary, as when a column sticks at its median.
        moved = moved_shares(batch, self.reference).max(where=shifted, initial=0)
        # And an excess of unusual rows differs even if the rest are more ordinary than usual.
        seen, usual = (
            np.average(self.unusual_bins, weights=rows.scores) for rows in (batch, self.reference)
        )
        return float(max(1 - point_estimate(tally), 1 - upper, moved, seen - usual)), 1 - upper

    def n_unusual(self, batch: Census) -> int:
        """How many of a batch's rows are in the unusual bins."""
        return int(batch.scores[self.unusual_bins].sum())

    @property
    def p_values(self) -> Floats:
        """For each bin of the score, a row's conformal p-value against the reference."""
        return np.asarray((1 + as_unusual(self.reference.scores)) / (1 + self.reference.n_rows))

    @cached_property
    def unusual_bins(self) -> Mask:
        """The bins at the unusual end that hold at most `UNUSUAL_SHARE` of the baseline's rows."""
        counts: Ints = np.sum([batch.scores for batch in self.baseline], axis=0)
        return np.asarray(as_unusual(counts) <= UNUSUAL_SHARE * counts.sum())


def post_sentry(
    reference: Values,
    baseline: Sequence[Values],
    columns: Sequence[Column],
    families: Sequence[Family],
    settings: Settings,
) -> Sentry:
    """Teach a scorer on three quarters of the reference, then count the rest and the baseline."""
    shuffled = shuffle([reference], columns, settings.seed, n_jobs=settings.n_jobs)
    (rows,) = shuffled.rows
    teaching_rows, held_rows = np.split(rows, [min(3 * len(rows) // 4, MAX_TEACHING)])
    teaching, held_back = reference[teaching_rows], reference[held_rows[:MAX_HELD_BACK]]
    cells = Cells(teaching, columns)
    _refuse_overlap(teaching, held_back, baseline)
    with open_panel(families, shuffled.streams, settings) as panel:
        watch = Watch(panel, cells, teaching)
        counts = [watch.survey(table, panel.workers)[1] for table in (held_back, *baseline)]
    notes = panel.notes
    if len(cells.columns) < len(columns):
        notes = [*notes, f"Only the {len(cells.columns)} fullest columns are watched."]
    return Sentry(watch, counts[0], tuple(counts[1:]), shuffled.streams, notes)


def _refuse_overlap(teaching: Values, held_back: Values, baseline: Sequence[Values]) -> None:
    """Rows that the scorer has learnt look too ordinary, and every new batch would then alarm."""

    def copied(values: Values) -> float:
        return float(np.isin(row_hashes(values[:_ROWS_COMPARED]), known).mean())

    known = row_hashes(teaching)
    share = np.mean([copied(batch) for batch in baseline])
    if share > 2 * copied(held_back) + 0.05 + 3 / held_back.shape[0]:
        raise InputError(
            f"At least {share:.0%} of the baseline's rows are also in the reference, so new "
            "batches would raise false alarms. Take the reference from other batches."
        )
