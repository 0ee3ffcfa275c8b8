"""A pair of R functions, `fit` and `score`, as a family."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import mixprop_bridge as mp
from mixprop_families.r.session import Held, RError, call, why_unavailable
from mixprop_families.r.tables import Layout


def family_from_script(
    path: str | PathLike[str], *, name: str, packages: Sequence[str] = (), **fields: Any
) -> mp.Family:
    """Return the family that an R script defines, for a plugin to yield. R is not started.

    Args:
        path: A script that defines `fit(x, is_reference)` and `score(model, x)`.
        name: What users ask for.
        packages: The R packages that it needs. Without them it is listed as unavailable.
        fields: Other fields of `Family`, such as `description`, `default` and `max_rows`.
    """
    return Script(name, read_code(Path(path))).family(packages, **fields)


def read_code(path: Path) -> str:
    """Return a script's text as R's parser wants it."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise mp.InputError(f"{path} cannot be read as UTF-8 text: {error}") from error


@dataclass(frozen=True)
class Script:
    """R source code, or a list of R functions when R is the host."""

    name: str
    code: str | Held

    def family(self, packages: Sequence[str] = (), **fields: Any) -> mp.Family:
        unavailable = partial(why_unavailable, tuple(packages))
        return mp.Family(
            name=self.name, fit=self.fit, unavailable=unavailable, main_thread=True, **fields
        )

    def open(self) -> tuple[Held, dict[str, Any]]:
        """Run the code afresh, so that no fit sees another's variables. Return its settings too."""
        opened = call(self.name, "open", self.code)
        return Held(self.name, opened["key"]), opened

    def fit(self, training: mp.Training) -> mp.Scorer:
        model, settings = self.open()
        layout = Layout.of(training.features, settings["input"])
        seed = int(training.rng.integers(2**31 - 1))
        is_reference = training.is_reference.astype(np.float64)
        call(self.name, "fit", model, layout.pack(training.features), is_reference, seed)
        return _Scorer(model, layout)


def checked_family(script: Script, *, provider: str) -> mp.Family:
    """Return a user's own family. Its code is run once now, to refuse a faulty one early."""
    if why_unavailable():
        return script.family(provider=provider)
    try:
        _, settings = script.open()
    except RError as error:
        raise mp.InputError(str(error)) from error
    return script.family(provider=provider, max_rows=settings["max_rows"])


@dataclass(frozen=True)
class _Scorer:
    model: Held
    layout: Layout

    def __call__(self, features: mp.Features) -> ArrayLike:
        return np.array(call(self.model.family, "score", self.model, self.layout.pack(features)))
