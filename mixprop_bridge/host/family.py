"""The records that a plugin and the engine exchange."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from mixprop_bridge.data.arrays import Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.vc_class import VCClass

Scorer: TypeAlias = Callable[[Features], ArrayLike]
"""Gives each row one finite score, on any scale. Higher means more like the reference."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Training:
    """All that a family may learn from.

    Attributes:
        features: The rows, shuffled.
        is_reference: True for rows from the reference. Both values occur.
        rng: The only source of randomness that a family should use.
        n_threads: How many threads the fit may use.
        ceiling: The engine's estimate, from revealed labels, of the highest that
            P(is_reference | x) can be: its value where only the reference's class lives. It is 1
            until something is known. A family may ignore it.
    """

    features: Features
    is_reference: Mask
    rng: np.random.Generator
    n_threads: int = 1
    ceiling: float = 1.0


@dataclass(frozen=True, kw_only=True)
class Family:
    """A learner that orders rows from most to least like the reference.

    Attributes:
        name: What users ask for.
        fit: Learns from a `Training` and returns a `Scorer`. It must keep nothing between calls.
        description: One line for `mixprop families`.
        default: Whether it runs when the user names no families. Slow ones say no.
        unavailable: Why it cannot run here and how to get it, or a function that finds out.
        vc_classes: Yields its nested classes, by rising dimension and perhaps without end, for a
            `Features.matrix` of a given width.
        max_rows: The most training rows that it can use. The engine samples down to this.
        main_thread: Whether it must fit and score on the caller's thread.
        provider: The package and version that it came from. The host fills this in.
    """

    name: str
    fit: Callable[[Training], Scorer]
    description: str = ""
    default: bool = True
    unavailable: str | Callable[[], str | None] | None = None
    vc_classes: Callable[[int], Iterable[VCClass]] | None = None
    max_rows: int | None = None
    main_thread: bool = False
    provider: str = "the caller"

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name in ("", "all", "blend"):
            raise InputError(f"A family cannot be named {self.name!r}. Choose another name.")
        if not callable(self.fit):
            raise InputError(f"Family {self.name!r} needs a function as `fit`.")
        if self.max_rows is not None and self.max_rows < 2:
            raise InputError(f"Family {self.name!r} needs `max_rows` of at least 2.")

    def why_unavailable(self) -> str | None:
        """Return the reason that the family cannot run here, or None if it can."""
        if not callable(self.unavailable):
            return self.unavailable
        try:
            return self.unavailable()
        except PLUGIN_FAULTS as error:
            return describe_fault(error)


PLUGIN_FAULTS = (Exception, SystemExit)
"""What a plugin may raise without stopping the run. Ctrl-C is not among them."""


def describe_fault(error: BaseException) -> str:
    """Return an exception as one line for a note."""
    return " ".join(f"{type(error).__name__}: {error}".split())
