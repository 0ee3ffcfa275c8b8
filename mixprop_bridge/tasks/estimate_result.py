"""The result of the main job."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.labels import one_for_each_row
from mixprop_bridge.data.lazy import is_lazy
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.separation import separation
from mixprop_bridge.sieve.tally import Tally
from mixprop_bridge.tasks.doubts import Doubt
from mixprop_bridge.tasks.residual import empirical_roc, residual_weights
from mixprop_bridge.tasks.result import Result
from mixprop_bridge.tasks.subgroups import shares_by

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """What the figures were read from, kept for plots and follow-up questions.

    Attributes:
        order: The counted rows along the order that gave the blend's bound.
        held_out: The rows along the held-out scores that gave the estimate.
        samples: The checked rows, or None if only scores were given. Of large Dask input they are
            a random sample, as are the scores.
        in_mixture: If both samples came from one table, which of its rows are the mixture.
    """

    order: Tally
    held_out: Tally
    reference_scores: Floats
    mixture_scores: Floats
    samples: Samples | None = field(default=None, repr=False)
    in_mixture: Mask | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Estimate(Result):
    """What share of the mixture is like the reference, and which rows.

    Attributes:
        kappa: The best estimate of the share. It is never above `upper`.
        upper: A proven bound: P(κ > upper) <= 1 − confidence, at any sample size.
        families: One row for the blend and one for each family. The least of its column `upper`
            is `upper`.
        rows: On the mixture's index. `p_reference` estimates the probability that the row came
            from the reference's distribution.
        capped: Whether the estimate lay above the bound and was lowered to it.
        n_reference: The size of the reference, or None for a known distribution.
        one_table: Whether both samples came from one labelled table.
        n_groups: With `groups=`, the mixture's number of groups. κ is then a share of these.
        n_copies: The mixture's rows that are copies of reference rows. They count towards κ, but
            not in `evidence`'s scores.
        proven: False if copies could not be told from chance matches, so `upper` is approximate.
        doubts: Differences that may be only clerical, each with the figures without it.
        schedule: For `method="vc"`, the schedule of its error budget.
        levels: For `method="vc"`, each class of sets with its dimension, penalties and bound.
        strata: With `strata=`, each one's size in the reference, and its share and bound.
    """

    kappa: float
    upper: float
    confidence: float
    method: str
    max_bias: float
    families: pd.DataFrame
    capped: bool
    n_reference: int | None
    n_mixture: int
    one_table: bool = False
    n_groups: int | None = None
    n_copies: int = 0
    proven: bool = True
    doubts: tuple[Doubt, ...] = ()
    schedule: str | None = None
    levels: pd.DataFrame | None = None
    strata: pd.DataFrame | None = None
    evidence: Evidence

    def by(self, column: Any) -> pd.DataFrame:
        """Estimate the share in each subgroup of the mixture. These figures have no bound.

        Args:
            column: The name of any of the mixture's columns, even an ignored one, or a value for
                each row in order. Floats with many values are cut into fifths.

        Returns:
            For each subgroup `n_rows`, how many of them are like the reference (`n_like`), and
            that share (`kappa`).
        """
        p_reference, in_mixture = self._p_reference("by()"), self.evidence.in_mixture
        if isinstance(column, Hashable) and not isinstance(column, tuple | range):
            source = self._samples("by(name)").source
            if source is None:
                raise InputError("This result has no named columns. Give a value for each row.")
            subgroups = source.column(column)
        elif in_mixture is not None and len(column) == len(in_mixture):
            subgroups = one_for_each_row(column, len(in_mixture), "subgroups")[in_mixture]
        else:
            subgroups = one_for_each_row(column, len(p_reference), "subgroups")
        return shares_by(p_reference, subgroups)

    def columns(self) -> pd.DataFrame:
        """Return which columns separate the samples, each taken alone, the most telling first.

        `distance` is the largest difference between the samples' shares of some set of the
        column's values, from 0 to 1. `reference` and `mixture` give a typical value in each.
        """
        samples = self._samples("columns()")
        return separation(samples.reference, samples.mixture, samples.columns)

    def roc(self) -> pd.DataFrame:
        """Return the held-out ROC curve, with the lines whose slopes are `kappa` and `upper`."""
        copied = self.n_copies / self.n_mixture
        slopes = ((share - copied) / (1 - copied) for share in (self.kappa, self.upper))
        return empirical_roc(self.evidence.held_out, *slopes)

    def residual_weights(self) -> "pd.Series[float]":
        """Return weights on the mixture's rows under which they represent the other class."""
        return residual_weights(self._p_reference("residual_weights()"))

    def summary(self) -> str:
        from mixprop_bridge.views.text.estimate import summarise

        return summarise(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from mixprop_bridge.views.plots.estimate import plot_ratio

        return plot_ratio(self, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        levels = self.levels
        return {
            "kappa": self.kappa,
            "upper": self.upper,
            "confidence": self.confidence,
            "method": self.method,
            "max_bias": self.max_bias,
            "capped": self.capped,
            "n_reference": self.n_reference,
            "n_mixture": self.n_mixture,
            "n_groups": self.n_groups,
            "n_copies": self.n_copies,
            "proven": self.proven,
            "doubts": [asdict(doubt) | {"columns": list(doubt.columns)} for doubt in self.doubts],
            "families": _plain(self.families).to_dict("index"),
            "schedule": self.schedule,
            "levels": None if levels is None else _plain(levels.reset_index()).to_dict("records"),
            "strata": None if self.strata is None else _plain(self.strata).to_dict("index"),
            "notes": list(self.notes),
            "run": asdict(self.run),
        }

    def _p_reference(self, question: str) -> "pd.Series[float]":
        column: Any = self.rows["p_reference"]
        if is_lazy(column) and len(self._samples(question).index) < self.n_mixture:
            raise InputError(
                f"{question} would bring every row into memory. Work on the lazy rows instead, as "
                'in mixture.assign(p=result.rows["p_reference"]).groupby(column)["p"].mean().'
            )
        return pd.Series(column.compute() if is_lazy(column) else column)

    def _samples(self, question: str) -> Samples:
        if self.evidence.samples is None:
            raise InputError(f"{question} needs the columns, and this result came from scores.")
        return self.evidence.samples


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """Return Python's own numbers, with None for a gap."""
    return table.astype(object).where(table.notna(), None)
