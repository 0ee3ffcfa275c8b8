"""Put families' scores on one scale and average them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import PLUGIN_FAULTS, Scorer, describe_fault
from mixprop_bridge.sieve.panel import Fit, checked_scores

Weights = Mapping[str, float]

_KNOTS = np.r_[0, 0.001, 0.004, np.linspace(0.015, 0.985, 32), 0.996, 0.999, 1]


@dataclass(frozen=True, eq=False)
class Scale:
    """A rising map from one family's scores to a scale with mean 0 and variance 1. No labels.

    It is mostly a logarithm, so that one family's firm "other" outvotes the rest, and partly the
    rank, so that scores on a wild scale still keep their order.
    """

    size: float
    knots: Floats
    heights: Floats

    @classmethod
    def of(cls, scores: Floats) -> "Scale":
        size = float(np.abs(scores).max()) or 1.0
        ordered = np.sort(scores) / size
        knots = np.unique(ordered[np.round(_KNOTS * (len(ordered) - 1)).astype(int)])
        ranks = sum(np.searchsorted(ordered, knots, side) for side in ("left", "right"))
        heights = np.log(0.03 + (knots - knots[0]) / (np.ptp(knots) or 1))
        heights += ranks / (4 * len(ordered))
        mapped = np.interp(ordered, knots, heights)
        return cls(size, knots, (heights - mapped.mean()) / max(mapped.std(), 1e-9))

    def __call__(self, scores: Floats) -> Floats:
        return np.asarray(np.interp(scores / self.size, self.knots, self.heights))


class Member(NamedTuple):
    """One fitted family in a blend."""

    scorer: Scorer
    scale: Scale
    weight: float
    main_thread: bool


class MemberFailed(Exception):
    """A member of a blend could not score some rows. Its arguments are the name and the reason."""


@dataclass(frozen=True, eq=False)
class Blend:
    """A frozen weighted average of fitted families. It is a scorer, and it pickles."""

    members: Mapping[str, Member]

    @classmethod
    def of(cls, fits: Mapping[str, Fit], weights: Weights) -> "Blend":
        """Combine the fits that have weight, each scaled by the scores that it has given."""
        members = {}
        for name, weight in _used(fits, weights).items():
            fit = fits[name]
            members[name] = Member(fit.scorer, Scale.of(fit.scores), weight, fit.family.main_thread)
        return cls(members)

    @property
    def main_thread(self) -> bool:
        """Whether it must score on the caller's thread."""
        return any(member.main_thread for member in self.members.values())

    def __call__(self, features: Features) -> Floats:
        total = np.zeros(len(features))
        for name, member in self.members.items():
            try:
                scores = checked_scores(member.scorer, features)
            except PLUGIN_FAULTS as error:
                raise MemberFailed(name, describe_fault(error)) from error
            total += member.weight * member.scale(scores)
        return total

    def __reduce__(self) -> tuple[Any, ...]:
        # Scorers are often closures, which the standard pickler refuses.
        return _load_blend, (cloudpickle.dumps(self.members),)


def _load_blend(members: bytes) -> Blend:
    return Blend(cloudpickle.loads(members))


def blended_scores(fits: Mapping[str, Fit], weights: Weights) -> Floats:
    """Return what `Blend.of(fits, weights)` gives the rows that the fits have scored."""
    used = _used(fits, weights)
    return np.asarray(sum(used[name] * standardised(fits[name].scores) for name in used))


def standardised(scores: Floats) -> Floats:
    """Return scores on the common scale."""
    return Scale.of(scores)(scores)


def _used(names: Collection[str], weights: Weights) -> dict[str, float]:
    """The families' weights, summing to 1. They are equal if all that had weight have failed."""
    used = {name: weights[name] for name in names if weights.get(name)}
    used = used or dict.fromkeys(names, 1.0)
    return {name: weight / sum(used.values()) for name, weight in used.items()}
