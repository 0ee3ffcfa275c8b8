"""Run the sieve so that no repair can lower the bound. docs/inputs.md has the arguments."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.copies import FALSE_ALARMS, Copies, find_copies
from mixprop_bridge.data.hashing import Census
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.classes.limits import binomial_upper
from mixprop_bridge.sieve.engine import Finding
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.workers import Workers

Sieve: TypeAlias = Callable[[Samples, Settings], Finding]

_COPIES_BUDGET = 0.3  # the part of δ that bounds the share of copies, if there are any
_ROWS_AT_ONCE = 2**16


@dataclass(frozen=True, eq=False)
class Outcome:
    """A finding, and what turns its figures into figures for the whole mixture.

    Attributes:
        sifted: What the finding came from: the samples without any copies of reference rows.
        most_copied: An upper limit on the share of copies, which fails with chance `copies_delta`.
    """

    finding: Finding
    sifted: Samples
    max_bias: float
    copies: Copies | None = None
    most_copied: float = 0.0
    copies_delta: float = 0.0

    @property
    def kappa(self) -> float:
        share = self.copies.count / self.copies.n_mixture if self.copies else 0.0
        return min(share + (1 - share) * self.finding.kappa, self.upper)

    @property
    def upper(self) -> float:
        return self.lift(self.finding.upper)

    def p_reference(self, workers: Workers) -> Floats:
        """For each row of the mixture, the probability that it is like the reference."""
        scores = self.finding.mixture_scores
        parts = np.array_split(scores, 1 + len(scores) // _ROWS_AT_ONCE)
        scored = np.concatenate(workers.map(self.finding.calibration, parts))
        if self.copies is None:
            return scored
        everyone = np.ones(len(self.copies.rows))
        everyone[~self.copies.rows] = scored
        return everyone

    def lift(self, bound: float) -> float:
        """Turn one of the finding's bounds into a bound on κ."""
        return float(min(self.max_bias * (bound + self.most_copied * (1 - bound)), 1.0))


def sift(
    samples: Samples, census: Census | None, sieve: Sieve, settings: Settings, max_bias: float
) -> Outcome:
    """Set any copies of reference rows aside, and run the sieve on the rest."""
    copies = find_copies(census)
    rest = samples.take(mixture=~copies.rows) if copies and copies.count else samples
    return sift_rest(rest, copies, sieve, settings, max_bias)


def sift_rest(
    rest: Samples, copies: Copies | None, sieve: Sieve, settings: Settings, max_bias: float
) -> Outcome:
    """Run the sieve on samples from which any `copies` have been taken out."""
    if copies is None or not copies.count:
        finding = _cautious(rest, sieve, spare_for_test(settings))
        return Outcome(finding, rest, max_bias, copies)
    settings, delta = spare_for_copies(settings)
    finding = _cautious(rest, sieve, settings)
    most_copied = binomial_upper(copies.count, copies.n_mixture, delta)
    return Outcome(finding, rest, max_bias, copies, float(most_copied), delta)


def spare_for_test(settings: Settings) -> Settings:
    """Return the settings if no copies were found: the test for them has spent a little of δ."""
    return _Stricter.by(FALSE_ALARMS, settings)


def spare_for_copies(settings: Settings) -> tuple[Settings, float]:
    """Return the settings for the rows that are not copies, and the δ that this leaves over."""
    spared = _COPIES_BUDGET * settings.delta
    return _Stricter.by(spared, settings), spared


class _Stricter(Settings):
    """Checked settings with a part of δ spent, so that they may pass the most a caller can ask."""

    @classmethod
    def by(cls, spent: float, settings: Settings) -> Settings:
        return replace(cls(**vars(settings)), confidence=settings.confidence + spent)

    def __post_init__(self) -> None:
        pass


def _cautious(samples: Samples, sieve: Sieve, settings: Settings) -> Finding:
    """A repair that was chosen by comparing the samples may raise the bound, but never lower it."""
    versions = [samples] if samples.as_given is None else [samples, samples.as_given]
    return max((sieve(version, settings) for version in versions), key=lambda found: found.upper)
