"""What every benchmark is given, and how it measures time."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import mixprop_bridge as mp

# The default families less R's, so that a figure is the same on a machine with R and one without.
FAMILIES = ["additive", "histogram", "kernel", "linear", "trees.boosted"]
estimate = partial(mp.estimate, families=FAMILIES)


@dataclass(frozen=True)
class Options:
    """The command line's choices.

    Attributes:
        folder: A folder of tasks, or None for the packaged ones.
        plots: Where pictures go.
        quick: Whether to run a small part, to see that the benchmark works.
    """

    folder: Path | None
    plots: Path
    quick: bool


class Timing(NamedTuple):
    value: Any
    cpu: float
    wall: float


def timed(call: Callable[[], Any]) -> Timing:
    """Return a call's value, and the seconds that it took over all threads and on the clock."""
    cpu, wall = time.process_time(), time.perf_counter()
    value = call()
    return Timing(value, time.process_time() - cpu, time.perf_counter() - wall)
