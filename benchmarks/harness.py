"""What every benchmark is given, and how it measures time."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple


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
