"""From two samples and some families to κ, its bound and a probability for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.blend import Blend, Weights
from mixprop_bridge.sieve.bound import upper_bound
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.sieve.consensus import consensus_estimate
from mixprop_bridge.sieve.panel import open_panel
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.pool import Pool
from mixprop_bridge.sieve.scoring import score_mingled, score_table
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.study import Plan, Study
from mixprop_bridge.sieve.tally import Tally

BLEND = "blend"
BLEND_SHARE = 0.95

Counts: TypeAlias = tuple[Ints, Ints]
"""The reference's and the mixture's rows in each of a study's bins."""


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
        reference_rows: The position in the reference of each of those rows.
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
    reference_rows: Ints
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
    tables = [samples.reference, samples.mixture]
    groups = [samples.reference_groups, samples.mixture_groups]
    shuffled = shuffle(tables, samples.columns, settings.seed, groups, settings.n_jobs)
    streams, (reference_rows, mixture_rows) = shuffled.streams, shuffled.rows
    plan = Plan.of(len(reference_rows), len(mixture_rows))
    pooled = reference_rows[: plan.n_reference], mixture_rows[: plan.n_mixture]
    rest = reference_rows[plan.n_reference :], mixture_rows[plan.n_mixture :]
    pool = Pool.of(samples, *pooled, streams.rng("pool"))

    def score_rest(study: Study) -> list[Floats]:
        parts = list(zip(tables, rest, strict=True))
        blend, rng = study.fit.blends[0], streams.rng("chunks")
        return score_mingled(blend, pool.encoder, parts, study.panel.workers, rng)

    with open_panel(families, streams, settings) as panel:
        study, counts = Study.of(panel, pool, plan), None
        scores = np.full(samples.mixture.shape[0], np.nan)
        if plan.counts_rest:
            study, (in_reference, scores[rest[1]]) = study.apply(score_rest)
            counts = study.bins.count(in_reference), study.bins.count(scores[rest[1]])
        scores[pool.rows[~pool.is_reference]] = study.fit.scores[~pool.is_reference]
        # These are mixture rows only, so a failure on them must not change what was counted.
        uncounted = np.flatnonzero(np.isnan(scores))
        _, scores[uncounted] = study.apply(partial(_score_uncounted, samples, uncounted))
        return conclude(study, settings, scores, counts)


def conclude(
    study: Study, settings: Settings, mixture_scores: Floats, counts: Counts | None = None
) -> Finding:
    """Take the infimum and the estimate. `counts` are those of the rows outside the pool."""
    panel, fit, is_reference = study.panel, study.fit, study.pool.is_reference
    if counts is None:
        order, held_out = study.orders.blend, Tally.from_scores(fit.scores, is_reference)
        estimate = consensus_estimate(fit.scores, is_reference, order)
    else:
        order = held_out = Tally.from_counts(counts[0][::-1], counts[1][::-1])
        estimate = point_estimate(held_out)
    deltas = split_budget(settings.delta, panel.families)
    orders = {BLEND: order, **study.orders.families}
    names = [name for name in orders if name not in panel.failures]

    def bound(name: str) -> float:
        rng = panel.streams.rng("bound", name)
        return upper_bound(orders[name], deltas[name], rng, rough=name != BLEND)

    bounds = dict(zip(names, panel.workers.map(bound, names), strict=True))
    kappa = min(estimate, *bounds.values())
    if counts is None:
        pooled = fit.scores[is_reference], fit.scores[~is_reference]
        calibration = Calibration.from_scores(*pooled, kappa)
    else:
        calibration = Calibration.fit(study.bins.floors, *counts, kappa)
    return Finding(
        estimate=estimate,
        bounds=bounds,
        deltas=deltas,
        weights={name: fit.weights.get(name, 0.0) for name in bounds if name != BLEND},
        failures=panel.failures,
        notes=panel.notes,
        order=order,
        held_out=held_out,
        reference_scores=fit.scores[is_reference],
        reference_rows=study.pool.rows[is_reference],
        mixture_scores=mixture_scores,
        calibration=calibration,
        blend=fit.blends[0],
        encoder=study.pool.encoder,
    )


def split_budget(delta: float, families: Sequence[Family]) -> dict[str, float]:
    """Share out δ before any data is seen. A family that fails forfeits its part."""
    each = delta * (1 - BLEND_SHARE) / len(families)
    return {BLEND: delta * BLEND_SHARE} | {family.name: each for family in families}


def _score_uncounted(samples: Samples, rows: Ints, study: Study) -> Floats:
    """Score mixture rows outside the pool, each by a blend that never saw the row's group."""
    pool, groups, workers = study.pool, samples.mixture_groups, study.panel.workers
    folds = np.zeros(len(rows), dtype=np.intp)
    if groups is not None:
        fold_of_group = np.zeros(groups.max() + 1, dtype=np.intp)
        fold_of_group[groups[pool.rows[~pool.is_reference]]] = study.fit.folds[~pool.is_reference]
        folds = fold_of_group[groups[rows]]
    scores = np.empty(len(rows))
    for fold, blend in enumerate(study.fit.blends):
        part = folds == fold
        scores[part] = score_table(blend, pool.encoder, samples.mixture, rows[part], workers)
    return scores
