"""How the error budget depends on the sample sizes."""

from dataclasses import dataclass

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.sieve.settings import MAX_CONFIDENCE
from mixprop_bridge.sieve.vc.infimum import epsilon

SCHEDULES = ("fixed", "weak", "strong", "growing")


def check_schedule(schedule: str) -> None:
    """Refuse a name that is not in `SCHEDULES`."""
    if not isinstance(schedule, str) or schedule not in SCHEDULES:
        raise InputError(f"schedule is {schedule!r}. Choose from: {', '.join(SCHEDULES)}.")


@dataclass(frozen=True)
class Budget:
    """The counted rows n_i and the error shares δ_i, for the reference and then the mixture.

    Attributes:
        confidence: κ̂ >= κ* with at least this probability.
        single_dimension: If set, each family enters only its largest class within this dimension.
    """

    sizes: tuple[int, int]
    deltas: tuple[float, float]
    confidence: float
    single_dimension: float | None = None

    @classmethod
    def of(cls, schedule: str, n0: int, n1: int, confidence: float) -> "Budget":
        """Apply a schedule. Only "fixed" reads `confidence`."""
        check_schedule(schedule)
        if schedule == "fixed":
            return cls((n0, n1), ((1 - confidence) / 4,) * 2, float(confidence))
        deltas = ((n0 * n1) ** -2.0,) * 2 if schedule == "strong" else (1 / n0, 1 / n1)
        # The cap keeps a tiny risk from being rounded to certainty.
        proven = min(max(1 - 2 * sum(deltas), 0.0), MAX_CONFIDENCE)
        single = min(n0, n1) ** (1 / 3) if schedule == "growing" else None
        return cls((n0, n1), deltas, proven, single)

    def epsilons(self, j: int, dimension: int) -> tuple[float, float]:
        """Return ε0 and ε1 for the j-th class, which spends δ_i / j²."""
        (n0, n1), (delta0, delta1) = self.sizes, self.deltas
        return epsilon(n0, dimension, delta0 / j**2), epsilon(n1, dimension, delta1 / j**2)

    def risk(self, j: int) -> float:
        """Return the most probability with which the j-th class's bound lies below κ*."""
        return sum(self.deltas) / j**2
