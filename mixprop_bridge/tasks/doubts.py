"""Second figures, for differences between the samples that may be only clerical."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil

from mixprop_bridge.data.hashing import Census
from mixprop_bridge.data.headers import listed
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.suspects import find_suspects
from mixprop_bridge.tasks.outcome import Outcome


@dataclass(frozen=True)
class Doubt:
    """A possible clerical cause of a low κ, which only the user can confirm.

    Attributes:
        columns: The columns at fault. With none, the cause is repeated rows.
        kappa: The estimate without the cause, or None if no column would be left.
        upper: The bound without the cause.
    """

    cause: str
    columns: tuple[str, ...]
    kappa: float | None
    upper: float | None

    def tell(self, kappa: float, upper: float) -> str:
        """Name the cause and the remedy, with the figures that include it and those that do not."""
        if self.kappa is None or self.upper is None:
            return (
                f"κ is {kappa:.2f}, but every column {self.cause}. Check that both samples were "
                "recorded the same way, in the same units."
            )
        with_it, without = f"κ is {_figures(kappa, upper)}", _figures(self.kappa, self.upper)
        if not self.columns:
            return (
                f"{with_it} with repeated rows and {without} with each counted once. {self.cause}. "
                "If they are copies, the first bound does not hold: remove them."
            )
        names, is_one = listed(self.columns), len(self.columns) == 1
        them, each, they = ("it", "It", "it records") if is_one else ("them", "Each", "they record")
        return (
            f"{with_it} with {names} and {without} without {them}. {each} {self.cause}. If {they} "
            f"how the data was collected, pass ignore=[{names}], or bring both samples to the same "
            f"units and codes. If the difference is real, pass keep=[{names}]."
        )


def _figures(kappa: float, upper: float) -> str:
    return f"{kappa:.2f} (at most {ceil(100 * upper) / 100:.2f})"


def find_doubts(
    samples: Samples, census: Census | None, outcome: Outcome, refit: Callable[[Samples], Outcome]
) -> tuple[Doubt, ...]:
    """Refit without each suspect, and report those that matter. No suspect means no refit."""
    doubts = []
    for suspect in find_suspects(samples, census, outcome.kappa):
        if suspect.cleared is None:
            doubts.append(Doubt(suspect.cause, suspect.columns, None, None))
            continue
        second = refit(suspect.cleared)
        rise = second.kappa - outcome.kappa
        # Repeated rows void the bound even where they leave the estimate alone.
        if rise > suspect.least_rise or not suspect.columns:
            doubts.append(Doubt(suspect.cause, suspect.columns, second.kappa, second.upper))
    return tuple(doubts)
