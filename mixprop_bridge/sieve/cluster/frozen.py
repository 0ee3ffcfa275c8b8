"""A frozen blend as workers use it, and the counts that they send back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from threading import Lock
from typing import NamedTuple

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.cluster.equal_rows import Sketch, count_distinct, sketcher
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.features import Features
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.tables import Table
from mixprop_bridge.sieve.blend import Blend, Member, MemberFailed
from mixprop_bridge.sieve.panel import checked_scores
from mixprop_bridge.sieve.pool import Pool, stack
from mixprop_bridge.sieve.scoring import score_rows, score_table
from mixprop_bridge.sieve.settings import Progress
from mixprop_bridge.sieve.workers import Workers, serial_blas

_N_COMPANIONS = 192
_N_SPREAD, _N_EXTREME = 48, 8
_MOST_MOVED = 2  # rounding can carry a row or two across a step, as between tied neighbours
_ROUNDING = 1e-4  # of the range of the family's scores

_one_at_a_time = Lock()


@contextmanager
def on_worker(main_thread: bool) -> Iterator[Workers]:
    """Dask supplies the threads, so a task takes one. Families that cannot share take turns."""
    with _one_at_a_time if main_thread else nullcontext(), serial_blas():
        yield Workers(1)


@dataclass(frozen=True, eq=False)
class Frozen:
    """All that it takes to score a partition."""

    schema: Schema
    encoder: Encoder
    blend: Blend

    def read(self, part: Table) -> Values:
        return self.schema.read(part, part.title)[0]

    def score(self, values: Values, rows: Ints | None = None) -> Floats:
        with on_worker(self.blend.main_thread) as workers:
            return score_rows(self.blend, self.encoder, values, workers, rows)


class Counted(NamedTuple):
    """What came back from the workers, for the reference and for the mixture.

    Attributes:
        bins: The rows in each bin of the score.
        distinct: How often each of some distinct rows occurs, among all the rows.
    """

    bins: tuple[Ints, Ints]
    distinct: tuple[Ints, Ints]


def count(
    tables: Sequence[tuple[Partitions, Ints]],
    schema: Schema,
    pool: Pool,
    blend: Blend,
    into_bins: Callable[[Floats], Ints],
    progress: Progress | None,
) -> Counted:
    """Count the reference's and the mixture's rows, leaving out those at the given positions.

    Raises:
        MemberFailed: For the first member that fails on any row, wherever the row lies.
    """
    company = pool.features.values[:_N_COMPANIONS].copy()
    members = {
        name: member._replace(scorer=partial(_row_by_row, member, company, pool.encoder))
        for name, member in blend.members.items()
    }
    frozen = Frozen(schema, pool.encoder, Blend(members))
    n_rows, n_done = sum(len(table) for table, _ in tables), 0
    work = partial(_count_part, frozen, into_bins, sketcher(n_rows))
    answers = []
    for table, skipped in tables:
        answers.append(table.map(work, skipped, main_thread=blend.main_thread))
        n_done += len(table)
        if progress:
            progress("scoring partitions", n_done / n_rows)
    failures = [one for side in answers for one in side if isinstance(one, MemberFailed)]
    if failures:
        raise min(failures, key=lambda failure: list(members).index(failure.args[0]))
    (reference, in_reference), (mixture, in_mixture) = (zip(*side, strict=True) for side in answers)
    bins = reduce(add, reference), reduce(add, mixture)
    return Counted(bins, count_distinct(in_reference, in_mixture))


def _count_part(
    frozen: Frozen,
    into_bins: Callable[[Floats], Ints],
    sketch: Callable[[Values], Sketch],
    part: Table,
    skipped: Ints,
) -> tuple[Ints, Sketch] | MemberFailed:
    values = frozen.read(part)
    rows = np.delete(np.arange(len(part)), skipped)
    try:
        with on_worker(frozen.blend.main_thread) as workers:
            scores = score_table(frozen.blend, frozen.encoder, values, rows, workers)
        return into_bins(scores), sketch(values)
    except MemberFailed as failure:
        return MemberFailed(*failure.args)  # Without the traceback, which holds the partition.


def _row_by_row(member: Member, company: Values, encoder: Encoder, features: Features) -> Floats:
    """Score a chunk, and fail if its rows score otherwise among rows of both samples.

    A chunk of a partition is from one sample, so a scorer that looked at it whole could tell which.
    """
    scores = checked_scores(member.scorer, features)
    order = np.argsort(scores)
    spread = order[np.linspace(0, len(order) - 1, _N_SPREAD).astype(np.intp)]
    witnesses = np.unique(np.r_[order[:_N_EXTREME], spread, order[-_N_EXTREME:]])
    together = Features(stack([company, features.values[witnesses]]), encoder)
    again = checked_scores(member.scorer, together)[company.shape[0] :]
    rounding = _ROUNDING * member.scale.size * np.ptp(member.scale.knots)
    moved = ~np.isclose(again, scores[witnesses], rtol=1e-6, atol=rounding)
    if moved.sum() > min(_MOST_MOVED, len(witnesses) // 2):
        raise ValueError("a row's score depends on the rows scored with it, which Dask rules out")
    return scores
