"""The bound and the estimate along an order that the caller supplies."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.sieve.bound import upper_bound
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.streams import Streams
from mixprop_bridge.sieve.tally import Tally
from mixprop_bridge.sieve.workers import serial_blas

_N_QUANTILES = 1000


@dataclass(frozen=True, eq=False)
class ScoreFinding:
    """The figures for one order, and the samples' scores as they were compared."""

    estimate: float
    upper: float
    tally: Tally
    reference_scores: Floats
    mixture_scores: Floats
    p_reference: Floats


def against_sample(mixture: Floats, reference: Floats, settings: Settings) -> ScoreFinding:
    """Compare scores with the reference's own."""
    streams = Streams.of(settings.seed, np.sort(reference), np.sort(mixture))
    scores = np.r_[reference, mixture]
    tally = Tally.from_scores(scores, np.arange(len(scores)) < len(reference))
    estimate, upper = _figures(tally, streams, settings)
    # Ranks, so that the probabilities do not depend on the scale of the scores.
    ranks = np.searchsorted(np.sort(scores), scores).astype(float)
    in_reference, in_mixture = np.split(ranks, [len(reference)])
    calibration = Calibration.from_scores(in_reference, in_mixture, min(estimate, upper))
    return ScoreFinding(estimate, upper, tally, reference, mixture, calibration(in_mixture))


def against_distribution(above: Floats, equal: Floats, settings: Settings) -> ScoreFinding:
    """Compare scores with an exact reference, given its mass above and at each of them."""
    streams = Streams.of(settings.seed, np.sort(above))
    # Spreading each atom evenly makes the reference's tail probability exactly uniform.
    tails = np.empty(len(above))
    order = np.lexsort((equal, above))
    tails[order] = above[order] + equal[order] * streams.rng("ties").random(len(above))
    tally = Tally.from_tail_probabilities(tails.clip(0, 1))
    estimate, upper = _figures(tally, streams, settings)

    below = 1 - above - equal / 2
    levels, first, counts = np.unique(below, return_index=True, return_counts=True)
    # Each level gets its own atom, and half of the mass between it and each neighbour.
    borders = (levels[1:] + levels[:-1]) / 2 - np.diff(equal[first]) / 4
    mass = np.diff(np.r_[0, borders, 1]).clip(0)
    calibration = Calibration.fit(levels, mass, counts, min(estimate, upper))
    quantiles = (np.arange(_N_QUANTILES) + 0.5) / _N_QUANTILES
    return ScoreFinding(estimate, upper, tally, quantiles, below, calibration(below))


def _figures(tally: Tally, streams: Streams, settings: Settings) -> tuple[float, float]:
    with serial_blas():
        return point_estimate(tally), upper_bound(tally, settings.delta, streams.rng("bound"))
