"""Score many rows with a frozen blend, a chunk at a time."""

from functools import partial

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import PLUGIN_FAULTS, describe_fault
from mixprop_bridge.sieve.blend import Blend
from mixprop_bridge.sieve.workers import Job, Workers

_CHUNK_ROWS = 16_384


def score_rows(
    blend: Blend, encoder: Encoder, values: Values, workers: Workers, rows: Ints | None = None
) -> Floats:
    """Return the blend's score for each of `rows`, by default every row of `values`."""
    rows = np.arange(values.shape[0]) if rows is None else rows

    def score(chunk: Ints) -> Floats:
        try:
            return blend(Features(values[chunk], encoder))
        except PLUGIN_FAULTS as error:
            raise InputError(f"A family failed on new rows: {describe_fault(error)}") from error

    chunks = [rows[start : start + _CHUNK_ROWS] for start in range(0, len(rows), _CHUNK_ROWS)]
    jobs = [Job(partial(score, chunk), blend.main_thread) for chunk in chunks]
    return np.concatenate([np.empty(0), *workers.run("scoring", jobs)])
