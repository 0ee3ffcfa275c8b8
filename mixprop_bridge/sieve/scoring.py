"""Score many rows with a frozen blend, a chunk at a time."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.features import Features
from mixprop_bridge.data.scan import take_rows
from mixprop_bridge.sieve.blend import Blend, MemberFailed
from mixprop_bridge.sieve.pool import stack
from mixprop_bridge.sieve.workers import Job, Workers

_CHUNK_ROWS = 16_384
_CHUNK_CELLS = 2**22


def score_rows(
    blend: Blend, encoder: Encoder, values: Values, workers: Workers, rows: Ints | None = None
) -> Floats:
    """Return the blend's score for each of `rows`, by default every row of `values`."""
    rows = np.arange(values.shape[0]) if rows is None else rows
    try:
        return score_table(blend, encoder, values, rows, workers)
    except MemberFailed as failure:
        raise InputError("Family {} failed on new rows: {}".format(*failure.args)) from failure


def score_table(
    blend: Blend, encoder: Encoder, values: Values, rows: Ints, workers: Workers
) -> Floats:
    """As `score_rows`, but a member that fails raises `MemberFailed`."""
    return _in_chunks(blend, encoder, partial(take_rows, values), rows, workers)


def score_mingled(
    blend: Blend,
    encoder: Encoder,
    tables: Sequence[tuple[Values, Ints]],
    workers: Workers,
    rng: np.random.Generator,
) -> list[Floats]:
    """Score the given rows of each table, in chunks drawn at random from all of them together.

    A scorer that looks at its chunk as a whole then learns nothing of which table a row is from.
    """
    starts = np.cumsum([0, *(len(rows) for _, rows in tables)])
    order = rng.permutation(starts[-1])

    def gather(chunk: Ints) -> Values:
        source = np.searchsorted(starts, chunk, side="right") - 1
        parts = [
            take_rows(values, rows[chunk[source == number] - starts[number]])
            for number, (values, rows) in enumerate(tables)
        ]
        return take_rows(stack(parts), np.argsort(np.argsort(source, kind="stable")))

    scores = np.empty(len(order))
    scores[order] = _in_chunks(blend, encoder, gather, order, workers)
    return np.split(scores, starts[1:-1])


def _in_chunks(
    blend: Blend, encoder: Encoder, gather: Callable[[Ints], Values], rows: Ints, workers: Workers
) -> Floats:
    def score(chunk: Ints) -> Floats:
        return blend(Features(gather(chunk), encoder))

    step = min(_CHUNK_ROWS, max(_CHUNK_CELLS // len(encoder.sources), 256))
    chunks = [rows[start : start + step] for start in range(0, len(rows), step)]
    jobs = [Job(partial(score, chunk), blend.main_thread) for chunk in chunks]
    return np.concatenate([np.empty(0), *workers.run("scoring", jobs)])
