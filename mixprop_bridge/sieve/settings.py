"""The choices that a caller makes for one run."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypeAlias

import numpy as np

from mixprop_bridge.data.errors import InputError

MAX_CONFIDENCE = 0.9999

RandomSource: TypeAlias = int | np.random.Generator | None
Progress: TypeAlias = Callable[[str, float], None]
"""Told the stage that a run is in, and the share of that stage that is done."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Checked options for the engine. `seed` comes from `seed_from`."""

    seed: int = 0
    confidence: float = 0.95
    n_jobs: int | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.confidence, Real) or not 0.5 <= self.confidence <= MAX_CONFIDENCE:
            raise InputError(
                f"confidence is {self.confidence!r}. Give a number from 0.5 to {MAX_CONFIDENCE}, "
                "such as 0.95."
            )
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or not self.n_jobs):
            raise InputError(f"n_jobs is {self.n_jobs!r}. Give a number of threads, or -1 for all.")

    @property
    def delta(self) -> float:
        """The error budget δ."""
        return 1 - self.confidence


def seed_from(rng: RandomSource) -> int:
    """Return an integer that repeats the run when it is passed as `rng`."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**31))
    if not isinstance(rng, Integral) or rng < 0:
        raise InputError(f"rng is {rng!r}. Give a whole number from 0, a NumPy Generator or None.")
    return int(rng)
