"""The engine of `estimate`, with the rows outside the pool counted where they lie."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.cluster.frozen import Counted, Frozen, count
from mixprop_bridge.sieve.engine import Finding, conclude
from mixprop_bridge.sieve.panel import open_panel
from mixprop_bridge.sieve.pool import Pool
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.streams import Streams
from mixprop_bridge.sieve.study import Plan, Study


@dataclass(frozen=True, kw_only=True, eq=False)
class ClusterFinding(Finding):
    """A finding whose `mixture_scores` are those of the drawn rows alone.

    Attributes:
        by_fold: For each fold a blend that never saw it. The first is `blend`.
        folds: The fold of each drawn row of the mixture.
        distinct: As in `Counted`.
    """

    by_fold: tuple[Frozen, ...]
    folds: Ints
    distinct: tuple[Ints, Ints]


def draw_streams(reference: Partitions, mixture: Partitions, seed: int) -> Streams:
    """Return the streams from which rows are drawn."""
    return Streams.of(seed, reference.digest, mixture.digest)


def run_on_partitions(
    tables: Sequence[tuple[Partitions, Ints]],
    plan: Plan,
    families: Sequence[Family],
    samples: Samples,
    settings: Settings,
) -> ClusterFinding:
    """Bound and estimate κ. `samples` holds the rows at the positions in `tables`."""
    schema = samples.schema
    assert schema is not None
    shuffled = shuffle([samples.reference, samples.mixture], samples.columns, settings.seed)
    pool = Pool.of(samples, shuffled.rows[0], shuffled.rows[1], shuffled.streams.rng("pool"))

    def count_rest(study: Study) -> Counted:
        return count(tables, schema, pool, study.fit.blends[0], study.bins.count, settings.progress)

    with open_panel(families, shuffled.streams, settings) as panel:
        study, counted = Study.of(panel, pool, plan).apply(count_rest)
        in_order = np.flatnonzero(~pool.is_reference)[np.argsort(pool.rows[~pool.is_reference])]
        scores, folds = study.fit.scores[in_order], study.fit.folds[in_order]
        finding = conclude(study, settings, scores, counted.bins if plan.counts_rest else None)
    by_fold = tuple(Frozen(schema, pool.encoder, blend) for blend in study.fit.blends)
    return ClusterFinding(**vars(finding), by_fold=by_fold, folds=folds, distinct=counted.distinct)
