"""What a monitor found in one batch."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.tasks.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class BatchCheck(Result):
    """Whether a batch stands out from ordinary ones, by how much, and where.

    Attributes:
        alarm: Whether `p_value` is at most `false_alarms`.
        p_value: Small if the batch is further from the reference than the baseline's batches.
        differs: An estimate of the share 1 − κ of the batch that is not like the reference.
        differs_lower: A proven floor under that share, at `confidence`. Ordinary shift counts
            towards both, so read them beside `usual_differs`, the baseline's median.
        proven_false_alarms: The most that an ordinary batch's chance of an alarm can be.
        rows: On the batch's index. `unusual` marks rows beyond 99% of the baseline's, and
            `p_value` is the row's conformal p-value against the reference.
        n_unusual: How many rows are marked as unusual.
        columns: Most telling first. `shift` is the share of rows whose value would have to move
            to match the reference, `usual_shift` its median in the baseline, and `shifted` says
            that the column alone is beyond the ordinary. `in_unusual_rows` is the column's share
            of what sets the unusual rows apart.
        counts: The batch's rows in each bin of the score, from ordinary to unusual.
        baseline_counts: The same, with one row for each batch of the baseline.
    """

    name: Hashable
    alarm: bool
    p_value: float
    differs: float
    differs_lower: float
    usual_differs: float
    confidence: float
    false_alarms: float
    proven_false_alarms: float
    n_unusual: int
    columns: pd.DataFrame
    counts: Ints
    baseline_counts: Ints

    @property
    def n_rows(self) -> int:
        """The size of the batch."""
        return int(self.counts.sum())

    def summary(self) -> str:
        from mixprop_bridge.views.text.monitor import summarise_check

        return summarise_check(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from mixprop_bridge.views.plots.monitor import plot_check

        return plot_check(self, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": None if self.name is None else str(self.name),
            "alarm": self.alarm,
            "p_value": self.p_value,
            "differs": self.differs,
            "differs_lower": self.differs_lower,
            "usual_differs": self.usual_differs,
            "n_rows": self.n_rows,
            "n_unusual": self.n_unusual,
            "confidence": self.confidence,
            "false_alarms": self.false_alarms,
            "proven_false_alarms": self.proven_false_alarms,
            "columns": self.columns.to_dict("index"),
            "notes": list(self.notes),
            "run": asdict(self.run),
        }
