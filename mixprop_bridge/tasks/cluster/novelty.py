"""`find_novelties` on samples that stay on the workers."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.cluster.checks import refuse_copies, refuse_numbering
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.limits import check_size
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.repeats import are_repeated, without_repeats
from mixprop_bridge.data.suspects import cautions
from mixprop_bridge.data.tables import Table
from mixprop_bridge.host.resolve import resolve
from mixprop_bridge.sieve.cluster.engine import draw_streams
from mixprop_bridge.sieve.cluster.frozen import Frozen
from mixprop_bridge.sieve.cluster.masking import Draw, sort_partitions
from mixprop_bridge.sieve.novelty.discovery import binned_q_values
from mixprop_bridge.sieve.novelty.masking import Sorter
from mixprop_bridge.sieve.study import MAX_POOLED
from mixprop_bridge.tasks.novelty import Novelties, find_novelties_in_memory
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.request import Request
from mixprop_bridge.tasks.result import Run

_MOST_LOPSIDED = 100  # reference rows for each mixture row; beyond it few of the latter are drawn
_ENOUGH_REFERENCE = 200_000
_FEWEST_SKETCHED = 1000


def find_novelties_on_dask(mixture: Any, reference: Any, fdr: float, request: Request) -> Novelties:
    """Fit on a random sample and count every row. A small mixture is computed."""
    families, ignore, keep, settings, progress = request
    mixture, reference = Partitions.of(mixture, "mixture"), Partitions.of(reference, "reference")
    for table in (mixture, reference):
        check_size(table.title, len(table))
    streams = draw_streams(reference, mixture, settings.seed)
    is_small, notes = len(mixture) <= MAX_POOLED, []
    if len(reference) > (_ENOUGH_REFERENCE if is_small else _MOST_LOPSIDED * len(mixture)):
        notes = [f"A random {_ENOUGH_REFERENCE:,} of the {len(reference):,} reference rows served."]
        some, _ = reference.sample(_ENOUGH_REFERENCE, streams.rng("thin"))
        reference = Partitions.of(some, "reference")
    if is_small:
        result = find_novelties_in_memory(mixture.compute(), reference.compute(), fdr, request)
        return replace(result, rows=mixture.like(result.rows), notes=[*notes, *result.notes])

    selection = resolve(families)
    draw = Draw.of(len(reference), len(mixture), streams.rng("draw"))
    mixed, known = mixture.take(draw.mixture), reference.take(draw.reference)
    samples = prepare(mixture=mixed, reference=known, ignore=ignore, keep=keep, min_rows=1)
    assert samples.schema is not None
    refuse_numbering({"mixture": mixture, "reference": reference}, samples.schema, ignore, keep)
    with showing_progress(settings, progress) as shown:
        sorter, counted, failures = sort_partitions(
            reference, mixture, draw, samples, selection.families, streams, shown
        )
    refuse_copies(*counted.distinct)
    # Of a small reference the sketch has too few rows to judge by, but the sample has most.
    _, repeats = without_repeats(samples.reference, [samples.mixture])
    if repeats or (
        counted.distinct[0].sum() >= _FEWEST_SKETCHED and are_repeated(*counted.distinct)
    ):
        raise InputError(
            "Many reference rows repeat other reference rows, and seldom match the mixture's. "
            "Remove the repeats from the reference."
        )
    decoys, counts = counted.bins
    ladder, q_values = binned_q_values(decoys, counts, 1)
    if n_novel := ladder.n_listed(fdr):
        notes[:0] = cautions(samples, 1 - n_novel / len(mixture))
    ranks = 1 + counts.sum() - np.cumsum(counts)
    by_bin = pd.DataFrame({"novel": q_values <= fdr, "q_value": q_values, "rank": ranks})
    frozen = Frozen(samples.schema, sorter.encoder, sorter.blend)
    types = {"novel": bool, "q_value": float, "rank": int}
    return Novelties(
        fdr=float(fdr),
        n_reference=len(reference),
        ladder=ladder,
        rows=mixture.rows(partial(_look_up, frozen, sorter, by_bin), types),
        notes=[*notes, *samples.notes, *selection.notes, *failures],
        run=Run.of(settings, selection.families),
    )


def _look_up(frozen: Frozen, sorter: Sorter, by_bin: pd.DataFrame, part: Table) -> pd.DataFrame:
    return by_bin.iloc[sorter.bins(frozen.score(frozen.read(part)))].set_axis(part.index)
