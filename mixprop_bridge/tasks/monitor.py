"""Fit once, then ask of each new batch: is it further from the reference than is ordinary?"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Mask, Values
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import is_lazy, refuse_lazy
from mixprop_bridge.data.limits import MIN_ROWS, check_size
from mixprop_bridge.data.prepare import align
from mixprop_bridge.data.repeats import without_repeats
from mixprop_bridge.data.tables import as_table
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.monitor.alarm import judge, moved_shares, proven_rate
from mixprop_bridge.sieve.monitor.sentry import post_sentry
from mixprop_bridge.sieve.monitor.watch import Census
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.sieve.workers import Workers, serial_blas
from mixprop_bridge.tasks.batch_check import BatchCheck
from mixprop_bridge.tasks.novelty import check_rate
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.result import Run
from mixprop_bridge.tasks.survey import Survey, survey

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["BatchCheck", "Monitor"]

MIN_BATCHES = 3
MIN_REFERENCE_ROWS = 100

_FAR_OUT = 0.001
_TIMELINE = ("n_rows", "differs", "differs_lower", "p_value", "alarm")


class Monitor:
    """Raises an alarm when a batch has new kinds of rows, or a column moves more than is ordinary.

    It is fitted when it is made, keeps nothing from a check, and pickles.

    Args:
        reference: Ordinary rows, of every ordinary kind.
        baseline: Ordinary batches that share no rows with the reference, as a list or a mapping
            from names. They show how much shift to put up with.
        false_alarms: The share of ordinary batches that may raise an alarm. It is proven with at
            least 1/false_alarms − 1 batches in the baseline, and rests on a model with fewer.
        confidence: The least probability with which a check's `differs_lower` holds.

    The other arguments are those of `estimate`.

    Attributes:
        proven_false_alarms: The most that a batch's chance of an alarm can be, if it is
            exchangeable with the baseline's batches.
        notes: What was dropped, repaired or looks suspect.
    """

    def __init__(
        self,
        *,
        reference: Any,
        baseline: Iterable[Any] | Mapping[Any, Any],
        false_alarms: float = 0.05,
        confidence: float = 0.95,
        families: FamilyRequest = None,
        ignore: Sequence[Hashable] = (),
        keep: Sequence[Hashable] = (),
        rng: RandomSource = 0,
        n_jobs: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self._settings = Settings(seed=seed_from(rng), confidence=confidence, n_jobs=n_jobs)
        check_rate("false_alarms", false_alarms)
        batches = _named(baseline)
        # The baseline has no say in the columns, for it must be treated just as later batches are.
        aligned = align({"reference": reference}, ignore=ignore, keep=keep)
        self._schema, rows = aligned.schema, aligned.values["reference"]
        tables = [self._read(f"baseline batch {name}", batch)[0] for name, batch in batches.items()]
        rows, repairs = without_repeats(rows, tables)
        check_size("reference", rows.shape[0], MIN_REFERENCE_ROWS)
        selection = resolve(families)
        with showing_progress(self._settings, progress) as settings:
            sentry = post_sentry(rows, tables, self._schema.columns, selection.families, settings)

        self.false_alarms = float(false_alarms)
        self.proven_false_alarms = proven_rate(false_alarms, len(batches))
        self.n_reference: int = rows.shape[0]
        self.notes = [*aligned.notes, *repairs, *selection.notes, *sentry.notes]
        self.run = Run.of(self._settings, selection.families)
        self._sentry = sentry
        self._usual_shift = np.median(
            [moved_shares(batch, sentry.reference) for batch in sentry.baseline], axis=0
        )
        verdicts = judge(sentry.baseline, sentry.reference)
        self._baseline = [
            {"batch": name, "baseline": True, "n_rows": batch.n_rows}
            | self._figures(batch, p_value, by_column <= false_alarms)
            for name, batch, p_value, by_column in zip(
                batches, sentry.baseline, verdicts.p_values, verdicts.column_p_values, strict=True
            )
        ]
        self.usual_differs = float(np.median([batch["differs"] for batch in self._baseline]))
        self.notes += [
            f"Baseline batch {name} stands far out from the others, and so hides smaller changes. "
            "Leave it out if you know that it was not ordinary."
            for name, p_value in zip(batches, verdicts.p_values, strict=True)
            if p_value < _FAR_OUT
        ]

    @property
    def n_baseline(self) -> int:
        """How many batches the baseline has."""
        return len(self._baseline)

    @serial_blas()
    def check(self, batch: Any, *, name: Hashable = None) -> BatchCheck:
        """Compare one batch with the baseline. `name` labels it in the summary and the timeline.

        A Dask data frame or array is counted on the workers, and its `rows` are lazy.
        """
        sentry = self._sentry
        census, blame, rows = self._survey("batch" if name is None else f"batch {name}", batch)
        verdicts = judge([*sentry.baseline, census], sentry.reference)
        shifted = verdicts.column_p_values[-1] <= self.false_alarms
        columns = pd.DataFrame(
            {
                "shift": moved_shares(census, sentry.reference),
                "usual_shift": self._usual_shift,
                "shifted": shifted,
                "in_unusual_rows": blame,
            },
            index=pd.Index([column.name for column in sentry.watch.cells.columns], name="column"),
        )
        telling = np.where(shifted, 1 + columns["shift"], columns["in_unusual_rows"])
        return BatchCheck(
            name=name,
            **self._figures(census, verdicts.p_values[-1], shifted),
            usual_differs=self.usual_differs,
            confidence=float(self._settings.confidence),
            false_alarms=self.false_alarms,
            proven_false_alarms=self.proven_false_alarms,
            rows=rows,
            n_unusual=sentry.n_unusual(census),
            columns=columns.iloc[np.argsort(-telling, kind="stable")],
            counts=census.scores,
            baseline_counts=np.array([batch.scores for batch in sentry.baseline]),
            notes=list(self.notes),
            run=self.run,
        )

    def timeline(self, checks: Iterable[BatchCheck] = ()) -> pd.DataFrame:
        """Return one row for each batch of the baseline, judged by the others, and each check."""
        checked = [
            {"batch": number if check.name is None else check.name, "baseline": False}
            | {name: getattr(check, name) for name in _TIMELINE}
            for number, check in enumerate(checks, start=self.n_baseline + 1)
        ]
        return pd.DataFrame([*self._baseline, *checked])

    def plot(self, checks: Iterable[BatchCheck] = (), ax: "Axes | None" = None) -> "Axes":
        """Draw the timeline."""
        from mixprop_bridge.views.plots.monitor import plot_timeline

        return plot_timeline(self.timeline(checks), ax=ax)

    def summary(self) -> str:
        """Return what the monitor was fitted on, and what is proven of its alarms."""
        from mixprop_bridge.views.text.monitor import summarise_monitor

        return summarise_monitor(self)

    def __repr__(self) -> str:
        return self.summary()

    def _survey(self, title: str, batch: Any) -> Survey:
        if is_lazy(batch):
            from mixprop_bridge.tasks.cluster.monitor import survey_on_dask

            return survey_on_dask(self._sentry, self._schema, batch, title)
        return survey(self._sentry, *self._read(title, batch), Workers(self._settings.n_jobs))

    def _read(self, title: str, batch: Any) -> tuple[Values, pd.Index]:
        table = as_table(batch, title)
        check_size(title, len(table), MIN_ROWS)
        return self._schema.read(table, title)

    def _figures(self, batch: Census, p_value: float, shifted: Mask) -> dict[str, Any]:
        differs, lower = self._sentry.differs(batch, self._settings.delta, shifted)
        return {
            "differs": differs,
            "differs_lower": lower,
            "p_value": float(p_value),
            "alarm": bool(p_value <= self.false_alarms),
        }


def _named(baseline: Iterable[Any] | Mapping[Any, Any]) -> dict[Hashable, Any]:
    refuse_lazy(baseline, "baseline")
    is_one_table = len(getattr(baseline, "shape", ())) in (1, 2) or isinstance(baseline, str)
    if is_one_table or not isinstance(baseline, Iterable):
        raise InputError(
            "baseline must be a list of batches, or a mapping from their names. To split one "
            'table, use dict(list(table.groupby("day"))).'
        )
    batches = dict(baseline if isinstance(baseline, Mapping) else enumerate(baseline, start=1))
    if len(batches) < MIN_BATCHES:
        raise InputError(
            f"The baseline needs at least {MIN_BATCHES} batches to show ordinary shift, and has "
            f"{len(batches)}. To compare just two samples, use estimate or find_novelties."
        )
    return batches
