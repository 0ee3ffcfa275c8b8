"""`find_novelties` on samples that stay on the workers."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.data.cluster.equal_rows import Copied, on_repeats, set_aside, without_repeated
from mixprop_bridge.data.cluster.numbering import refuse_numbering
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.copies import cross_too_often
from mixprop_bridge.data.limits import check_size
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.repeats import DROPPED, are_repeated, without_repeats
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.suspects import REPEATS_CAUTION, cautions
from mixprop_bridge.data.tables import Table
from mixprop_bridge.host.resolve import resolve
from mixprop_bridge.sieve.cluster.engine import draw_streams
from mixprop_bridge.sieve.cluster.frozen import Counted, Frozen
from mixprop_bridge.sieve.cluster.masking import Draw, sort_partitions
from mixprop_bridge.sieve.novelty.discovery import binned_q_values
from mixprop_bridge.sieve.novelty.masking import Sorter
from mixprop_bridge.sieve.study import MAX_POOLED
from mixprop_bridge.tasks.novelty import Novelties, find_novelties_in_memory
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.request import Request
from mixprop_bridge.tasks.result import Run

_Sorted: TypeAlias = tuple[Samples, Sorter, Counted, list[str]]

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
    with showing_progress(settings, progress) as shown:

        def sort(known: Partitions, fresh: Partitions, is_first: bool) -> _Sorted:
            own = streams if is_first else streams.within("again")
            draw = Draw.of(len(known), len(fresh), own.rng("draw"))
            drawn = fresh.take(draw.mixture), known.take(draw.reference)
            samples = prepare(
                mixture=drawn[0], reference=drawn[1], ignore=ignore, keep=keep, min_rows=1
            )
            if is_first:
                refuse_numbering((fresh, known), drawn, samples, ignore, keep, own.rng("numbering"))
            found = sort_partitions(known, fresh, draw, samples, selection.families, own, shown)
            return samples, *found

        samples, sorter, counted, failures = sort(reference, mixture, True)
        known, fresh, copied, repairs = _repaired(reference, mixture, samples, *counted.distinct)
        if len(known) + len(fresh) < len(reference) + len(mixture):
            samples, sorter, counted, failures = sort(known, fresh, False)
    decoys, counts = counted.bins
    ladder, q_values = binned_q_values(decoys, counts, 1)
    ranks = 1 + counts.sum() - np.cumsum(counts)
    # One more bin, after the last, is for the copies.
    q_values, ranks = np.append(q_values, 1), np.append(ranks, 1 + len(fresh))
    by_bin = pd.DataFrame({"novel": q_values <= fdr, "q_value": q_values, "rank": ranks})
    assert samples.schema is not None
    frozen = Frozen(samples.schema, sorter.encoder, sorter.blend)
    doubts, listed = [], None
    if n_novel := ladder.n_listed(fdr):
        doubts = cautions(samples, 1 - n_novel / len(fresh))
        if REPEATS_CAUTION not in doubts:
            doubts += on_repeats(*counted.distinct)
        is_novel = q_values[sorter.bins(frozen.score(samples.mixture))] <= fdr
        listed = samples.take(mixture=is_novel) if is_novel.any() else None
    types = {"novel": bool, "q_value": float, "rank": int}
    return Novelties(
        fdr=float(fdr),
        n_reference=len(known),
        ladder=ladder,
        listed=listed,
        n_copies=len(mixture) - len(fresh),
        rows=mixture.rows(partial(_look_up, frozen, sorter, by_bin, copied), types),
        notes=[*doubts, *notes, *samples.notes, *repairs, *selection.notes, *failures],
        run=Run.of(settings, selection.families),
    )


def _repaired(
    reference: Partitions,
    mixture: Partitions,
    samples: Samples,
    in_reference: Ints,
    in_mixture: Ints,
) -> tuple[Partitions, Partitions, Copied | None, list[str]]:
    """Drop the reference's repeats and the mixture's copies, if the counts show any."""
    assert samples.schema is not None
    copied, notes = None, []
    # Of a small reference the sketch has too few rows to judge by, but the sample has most.
    _, repeats = without_repeats(samples.reference, [samples.mixture])
    if repeats or (
        in_reference.sum() >= _FEWEST_SKETCHED and are_repeated(in_reference, in_mixture)
    ):
        distinct = without_repeated(reference, samples.schema)
        notes.append(DROPPED.format(len(reference) - len(distinct)))
        reference, in_reference = distinct, in_reference.clip(max=1)
        check_size("reference", len(reference), unit="distinct row")
    if cross_too_often(in_reference, in_mixture):
        mixture, copied = set_aside(reference, mixture, samples.schema)
        notes.append(copied.copies.note_for_novelties)
    return reference, mixture, copied, notes


def _look_up(
    frozen: Frozen, sorter: Sorter, by_bin: pd.DataFrame, copied: Copied | None, part: Table
) -> pd.DataFrame:
    bins = sorter.bins(frozen.score(frozen.read(part)))
    if copied:
        bins[copied.share(part) == 1] = -1
    return by_bin.iloc[bins].set_axis(part.index)
