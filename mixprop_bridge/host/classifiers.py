"""Any unfitted scikit-learn classifier or pipeline as a family."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sklearn
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder
from sklearn.utils.validation import check_is_fitted

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import Family, Scorer, Training

_READS_TYPED_COLUMNS = (ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder)


def family_from_classifier(classifier: Any) -> Family:
    """Wrap a classifier so that each fit starts from a fresh, seeded clone."""
    if isinstance(classifier, type) or not all(
        hasattr(classifier, method) for method in ("fit", "get_params")
    ):
        raise InputError(
            f"{classifier!r} is not a family. Pass a name, an mp.Family, the path of an R script "
            "or an instance of a scikit-learn classifier."
        )
    template = clone(classifier)
    name = type(template[-1] if isinstance(template, Pipeline) else template).__name__
    if template is classifier or any(map(_remembers, _parts(template))):
        raise InputError(
            f"{name} stays fitted when it is cloned, so it may have seen these labels. Pass an "
            "unfitted classifier, or give its scores on unseen rows to `estimate_from_scores`."
        )
    typed = any(isinstance(part, _READS_TYPED_COLUMNS) for part in _parts(template))
    provider = f"scikit-learn {sklearn.__version__}"
    return Family(name=name, fit=partial(_fit, template, typed), default=False, provider=provider)


def _parts(value: Any) -> Iterator[Any]:
    """Yield every estimator inside `value`, also in a search grid or behind a function."""
    if isinstance(value, dict):
        value = list(value.values())
    elif isinstance(value, partial):
        value = [value.func, value.args, value.keywords]
    elif inspect.ismethod(value):
        value = [value.__self__]
    elif inspect.isfunction(value):
        seen = inspect.getclosurevars(value)
        named = [*seen.nonlocals.values(), *seen.globals.values()]
        # Direct mentions only: following functions further could go round in circles.
        yield from (item for item in named if _is_estimator(item))
    if isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item)
    elif _is_estimator(value):
        yield value
        yield from _parts(value.get_params(deep=False))


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _remembers(part: Any) -> bool:
    if isinstance(part, FrozenEstimator):
        return True
    if not hasattr(part, "fit") or not hasattr(part, "__sklearn_tags__"):
        return False
    try:
        check_is_fitted(part)
    except NotFittedError:
        return False
    # Stateless transformers call themselves fitted, but have learnt nothing.
    return any(name.endswith("_") and not name.startswith("__") for name in vars(part))


def _fit(template: Any, typed: bool, training: Training) -> Scorer:
    model = clone(template)
    unseeded = [
        name
        for name, value in sorted(model.get_params().items())
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    model.set_params(**{name: int(training.rng.integers(2**31)) for name in unseeded})
    model.fit(_inputs(training.features, typed), training.is_reference.astype(int))
    return _ClassifierScorer(model, typed)


def _inputs(features: Features, typed: bool) -> Any:
    # A copy, because some estimators write to their input.
    return features.frame if typed else features.matrix.astype(float)


@dataclass(frozen=True)
class _ClassifierScorer:
    model: Any
    typed: bool

    def __call__(self, features: Features) -> ArrayLike:
        inputs = _inputs(features, self.typed)
        if hasattr(self.model, "predict_proba"):
            scores = self.model.predict_proba(inputs)[:, 1]
        elif hasattr(self.model, "decision_function"):
            scores = self.model.decision_function(inputs)
        else:
            scores = self.model.predict(inputs)
        return np.asarray(scores)
