"""How a family declares its classes of sets for `method="vc"`. docs/vc.md has the proof."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.features import Features

if TYPE_CHECKING:
    from mixprop_bridge.host.family import Scorer, Training


@dataclass(frozen=True, kw_only=True)
class VCClass:
    """One class of sets with a known VC dimension. Give either `partition` or `search`.

    The engine splits off a part of each sample, on which the class may depend, and counts the
    rest itself. A plugin is trusted only to learn from its arguments and to return a function that
    works row by row. A partition with too many cells is refused, and a search sees so few of the
    counted rows that ε covers it even if `dimension` is too small.

    Attributes:
        name: What the sets are, such as "8 cells".
        dimension: The VC dimension, or an upper bound on it.
        partition: Learns from the split-off rows, and returns a function that gives each row a
            cell from 0 to `dimension` − 1. The class is every union of cells, and the engine finds
            the best one exactly.
        search: Takes labelled rows, some of them counted, and the split-off rows alone. It returns
            a scorer whose sets {score >= t} lie in the class, and the engine finds the best t.
    """

    name: str
    dimension: int
    partition: "Callable[[Training], Callable[[Features], ArrayLike]] | None" = None
    search: "Callable[[Training, Features], Scorer] | None" = None

    def __post_init__(self) -> None:
        if not isinstance(self.dimension, Integral) or self.dimension < 1:
            raise InputError(f"Class {self.name!r} needs a whole number from 1 as `dimension`.")
        given = [way for way in (self.partition, self.search) if way is not None]
        if len(given) != 1 or not callable(given[0]):
            raise InputError(f"Class {self.name!r} needs one function: `partition` or `search`.")
