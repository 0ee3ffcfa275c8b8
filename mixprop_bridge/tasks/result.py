"""What every result has in common."""

import platform
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.settings import Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LIBRARIES = ("mixprop_bridge", "lightgbm", "numpy", "pandas", "scikit-learn", "scipy")


@dataclass(frozen=True, kw_only=True)
class Run:
    """What it takes to repeat a run.

    Attributes:
        seed: Pass it as `rng`.
        providers: For each family, the package and version that it came from.
        versions: Of Python and of the libraries that touch the numbers.
    """

    seed: int
    providers: dict[str, str]
    versions: dict[str, str]

    @classmethod
    def of(cls, settings: Settings, families: Sequence[Family] = ()) -> "Run":
        providers = {family.name: family.provider for family in families}
        return cls(seed=settings.seed, providers=providers, versions=dict(_versions()))


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result(ABC):
    """The answer to one question.

    Attributes:
        rows: One row for each of the user's rows, on the user's index. For Dask input it is a
            Dask data frame.
        notes: What was dropped, repaired or looks suspect.
        run: The seed and versions.
    """

    rows: pd.DataFrame
    notes: list[str]
    run: Run

    @abstractmethod
    def summary(self) -> str:
        """Return the answer in counts and plain words, and say which figures are proven."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return everything but `rows`, as values that JSON can hold."""

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw where the answer comes from."""

    def report(self, path: str | PathLike[str]) -> Path:
        """Write one self-contained HTML page, which holds none of the data's rows."""
        from mixprop_bridge.views.report import write_report

        return write_report(self, Path(path).expanduser())

    def _repr_html_(self) -> str:
        from mixprop_bridge.views.report import notebook_html

        return notebook_html(self)

    def __repr__(self) -> str:
        return self.summary()
