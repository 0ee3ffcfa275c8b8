"""Put families' scores on one scale and average them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import cloudpickle
import numpy as np
from scipy.optimize import nnls

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import Scorer
from mixprop_bridge.sieve.panel import Fit, checked_scores

Weights = Mapping[str, float]


@dataclass(frozen=True)
class Scale:
    """Standardises scores, without labels. Outliers are clipped."""

    low: float
    high: float
    mean: float
    spread: float

    @classmethod
    def of(cls, scores: Floats) -> "Scale":
        low, high = np.quantile(scores, [0.005, 0.995])
        clipped = scores.clip(low, high)
        return cls(low, high, clipped.mean(), clipped.std() or 1.0)

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray((scores.clip(self.low, self.high) - self.mean) / self.spread)


@dataclass(frozen=True, eq=False)
class Blend:
    """A frozen weighted average of fitted families. It is a scorer, and it pickles."""

    members: tuple[tuple[Scorer, Scale, float], ...]
    main_thread: bool

    @classmethod
    def of(cls, fits: Mapping[str, Fit], weights: Weights) -> "Blend":
        """Combine the fits that have weight, each scaled by the scores that it has given."""
        used = _used(fits, weights)
        members = tuple(
            (fits[name].scorer, Scale.of(fits[name].scores), weight)
            for name, weight in used.items()
        )
        return cls(members, any(fits[name].family.main_thread for name in used))

    def __call__(self, features: Features) -> Floats:
        parts = [
            weight * scale(checked_scores(scorer, features))
            for scorer, scale, weight in self.members
        ]
        return np.asarray(np.sum(parts, axis=0))

    def __reduce__(self) -> tuple[Any, ...]:
        # Scorers are often closures, which the standard pickler refuses.
        return _load_blend, (cloudpickle.dumps(self.members), self.main_thread)


def _load_blend(members: bytes, main_thread: bool) -> Blend:
    return Blend(cloudpickle.loads(members), main_thread)


def blended_scores(fits: Mapping[str, Fit], weights: Weights) -> Floats:
    """Return what `Blend.of(fits, weights)` gives the rows that the fits have scored."""
    parts = [
        weight * standardised(fits[name].scores) for name, weight in _used(fits, weights).items()
    ]
    return np.asarray(np.sum(parts, axis=0))


def standardised(scores: Floats) -> Floats:
    """Return scores on the common scale."""
    return Scale.of(scores)(scores)


def learn_weights(scores: Mapping[str, Floats], is_reference: Mask) -> dict[str, float]:
    """Weigh families by how well their standardised held-out scores predict the labels."""
    matrix = np.column_stack(list(scores.values()))
    weights = nnls(matrix - matrix.mean(axis=0), is_reference - is_reference.mean())[0]
    weights = weights / (weights.sum() or 1) + 1 / len(weights)
    return dict(zip(scores, (weights / weights.sum()).tolist(), strict=True))


def _used(fits: Mapping[str, Fit], weights: Weights) -> dict[str, float]:
    """The weights of the fits, summing to 1. They are equal if all that had weight have failed."""
    used = {name: weights[name] for name in fits if weights.get(name)} or dict.fromkeys(fits, 1.0)
    return {name: weight / sum(used.values()) for name, weight in used.items()}
