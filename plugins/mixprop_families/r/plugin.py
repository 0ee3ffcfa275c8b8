"""The hooks. Nothing here starts R until an R family is used."""

from collections.abc import Iterator
from pathlib import Path

import mixprop_bridge as mp
from mixprop_families.r.script import Script, checked_family, read_code

_MODELS = Path(__file__).with_name("models")

# Name: the R package, the most training rows, and a description.
_BUILT_IN = {
    "glm": ("stats", 10_000, "Logistic regression, by R's glm"),
    "rpart": ("rpart", 5_000, "One decision tree, by R's rpart"),
    "gam": ("mgcv", 10_000, "An additive model of smooth curves, by R's mgcv"),
    "glmnet": ("glmnet", 10_000, "Elastic-net logistic regression, by R's glmnet"),
    "ranger": ("ranger", 10_000, "A random forest, by R's ranger"),
    "svm": ("e1071", 3_000, "A radial support vector machine, by R's e1071"),
}
_DEFAULTS = ("glm", "rpart")


def built_in_code(model: str) -> str:
    """Return a built-in model's script, after the helpers that they all share."""
    return "\n".join(read_code(_MODELS / name) for name in ("columns.R", f"{model}.R"))


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    for model, (package, max_rows, description) in _BUILT_IN.items():
        yield Script(f"r.{model}", built_in_code(model)).family(
            [package], description=description, default=model in _DEFAULTS, max_rows=max_rows
        )


@mp.hookimpl
def mixprop_family_from_file(path: Path) -> mp.Family | None:
    if path.suffix.lower() != ".r":
        return None
    return checked_family(Script(path.stem, read_code(path)), provider=f"the script {path.name}")
