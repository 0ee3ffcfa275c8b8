"""From two samples and some families to κ, its bound and a probability for each row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.blend import Blend, Weights
from mixprop_bridge.sieve.bound import upper_bound
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.sieve.crossfit import cross_fit
from mixprop_bridge.sieve.panel import open_panel
from mixprop_bridge.sieve.peeling import peel
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.pool import Pool
from mixprop_bridge.sieve.scoring import score_rows
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.tally import Tally

BLEND = "blend"
BLEND_SHARE = 0.8
MAX_POOLED = 50_000


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """What the engine found.

    Attributes:
        estimate: The point estimate, before the bound caps it.
        bounds: The bound from the blend and from each family that worked.
        deltas: The share of the error budget of the blend and of every family.
        order: The counted rows along the blend's order, which gave its bound.
        held_out: The rows along the held-out scores, which gave the estimate.
        reference_scores: Held-out scores of the reference rows that were used.
        mixture_scores: A held-out score for every row of the mixture, in its own order.
        blend: With `encoder`, scores new rows on the same scale.
    """

    estimate: float
    bounds: dict[str, float]
    deltas: dict[str, float]
    weights: Weights
    failures: dict[str, str]
    notes: list[str]
    order: Tally
    held_out: Tally
    reference_scores: Floats
    mixture_scores: Floats
    calibration: Calibration
    blend: Blend
    encoder: Encoder

    @property
    def upper(self) -> float:
        """The infimum of the bounds."""
        return min(self.bounds.values())

    @property
    def kappa(self) -> float:
        """The estimate, never above the bound."""
        return min(self.estimate, self.upper)


def run_sieve(samples: Samples, families: Sequence[Family], settings: Settings) -> Finding:
    """Bound and estimate κ."""
    shuffled = shuffle(
        [samples.reference, samples.mixture],
        samples.columns,
        settings.seed,
        [samples.reference_groups, samples.mixture_groups],
    )
    streams = shuffled.streams
    reference_rows, mixture_rows = (rows[:MAX_POOLED] for rows in shuffled.rows)
    pool = Pool.of(samples, reference_rows, mixture_rows, streams.rng("pool"))
    with open_panel(families, streams, settings) as panel:
        # Orders come first: cross-fitting shows every label to a family that might remember it.
        orders = peel(panel, pool.features, pool.is_reference)
        fit = cross_fit(panel, pool.features, pool.is_reference)
        scores = np.full(samples.mixture.shape[0], np.nan)
        scores[pool.rows[~pool.is_reference]] = fit.scores[~pool.is_reference]
        rest = np.flatnonzero(np.isnan(scores))
        scores[rest] = score_rows(fit.blends[0], pool.encoder, samples.mixture, panel.workers, rest)

        deltas = split_budget(settings.delta, families)
        bounds = {
            name: upper_bound(tally, deltas[name], streams.rng("bound", name))
            for name, tally in {BLEND: orders.blend, **orders.families}.items()
            if name not in panel.failures
        }
        held_out = Tally.from_scores(fit.scores, pool.is_reference)
        estimate = point_estimate(held_out)
    reference_scores = fit.scores[pool.is_reference]
    return Finding(
        estimate=estimate,
        bounds=bounds,
        deltas=deltas,
        weights=fit.weights,
        failures=panel.failures,
        notes=panel.notes,
        order=orders.blend,
        held_out=held_out,
        reference_scores=reference_scores,
        mixture_scores=scores,
        calibration=Calibration.from_scores(
            reference_scores, fit.scores[~pool.is_reference], min(estimate, *bounds.values())
        ),
        blend=fit.blends[0],
        encoder=pool.encoder,
    )


def split_budget(delta: float, families: Sequence[Family]) -> dict[str, float]:
    """Share out δ before any data is seen. A family that fails forfeits its part."""
    each = delta * (1 - BLEND_SHARE) / len(families)
    return {BLEND: delta * BLEND_SHARE} | {family.name: each for family in families}
