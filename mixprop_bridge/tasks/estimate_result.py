"""The result of the main job."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.tally import Tally
from mixprop_bridge.tasks.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """What the figures were read from, kept for plots and follow-up questions.

    Attributes:
        order: The counted rows along the order that gave the blend's bound.
        held_out: The rows along the held-out scores that gave the estimate.
        samples: The checked rows, or None if only scores were given.
    """

    order: Tally
    held_out: Tally
    reference_scores: Floats
    mixture_scores: Floats
    samples: Samples | None = field(default=None, repr=False)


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
    evidence: Evidence

    def summary(self) -> str:
        from mixprop_bridge.views.text.estimate import summarise

        return summarise(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from mixprop_bridge.views.plots.estimate import plot_ratio

        return plot_ratio(self, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        families = self.families.astype(object).where(self.families.notna(), None)
        return {
            "kappa": self.kappa,
            "upper": self.upper,
            "confidence": self.confidence,
            "method": self.method,
            "max_bias": self.max_bias,
            "capped": self.capped,
            "n_reference": self.n_reference,
            "n_mixture": self.n_mixture,
            "families": families.to_dict("index"),
            "notes": list(self.notes),
            "run": asdict(self.run),
        }
