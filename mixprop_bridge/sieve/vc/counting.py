"""Count the rows in each class's sets, a chunk at a time. Families never see these labels."""

from collections.abc import Mapping
from functools import partial
from math import ceil
from threading import Lock

import numpy as np

from mixprop_bridge.data.arrays import Ints, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import PLUGIN_FAULTS, describe_fault
from mixprop_bridge.sieve.panel import Fit, checked_scores
from mixprop_bridge.sieve.tally import Tally
from mixprop_bridge.sieve.vc.infimum import order_cells
from mixprop_bridge.sieve.vc.pairs import Pair
from mixprop_bridge.sieve.vc.split import Split
from mixprop_bridge.sieve.workers import Job, Workers

_CHUNK_ROWS = 16_384


def count_rows(
    fits: Mapping[Pair, Fit], split: Split, workers: Workers
) -> tuple[dict[Pair, Tally], dict[str, str]]:
    """Return the counted rows along each pair's order, and why any family failed."""
    counters = {pair: _Counter(pair, fit) for pair, fit in fits.items()}
    n_chunks = ceil(sum(map(len, split.counted)) / _CHUNK_ROWS)
    chunks = zip(*(np.array_split(rows, n_chunks) for rows in split.counted), strict=True)

    def count(number: int, rows: tuple[Ints, ...]) -> dict[str, str]:
        features, is_reference = split.mingle(rows, "chunk", number)
        faults: dict[str, str] = {}
        for pair, counter in counters.items():
            try:
                counter.add(features, is_reference)
            except PLUGIN_FAULTS as error:
                faults.setdefault(pair.family.name, describe_fault(error))
        return faults

    main_thread = any(pair.family.main_thread for pair in fits)
    jobs = [Job(partial(count, number, rows), main_thread) for number, rows in enumerate(chunks)]
    failures: dict[str, str] = {}
    for faults in workers.run("counting", jobs if fits else []):
        failures = faults | failures
    return {pair: counter.tally() for pair, counter in counters.items()}, failures


class _Counter:
    """Each sample's rows in each cell of a partition, or between thresholds of a scorer."""

    def __init__(self, pair: Pair, fit: Fit) -> None:
        self._pair, self._scorer = pair, fit.scorer
        levels = np.arange(pair.dimension) if pair.is_partition else np.unique(fit.scores)
        self._edges = np.r_[-np.inf, levels[:-1] / 2 + levels[1:] / 2, np.inf]
        self._counts = np.zeros((2, len(levels)), dtype=np.int64)
        self._lock = Lock()

    def add(self, features: Features, is_reference: Mask) -> None:
        scores = checked_scores(self._scorer, features)
        last = self._pair.dimension - 1
        if self._pair.is_partition and (scores != scores.round().clip(0, last)).any():
            raise ValueError(f"class {self._pair.sets!r} must number its cells from 0 to {last}")
        below = [
            np.searchsorted(np.sort(scores[rows]), self._edges)
            for rows in (is_reference, ~is_reference)
        ]
        with self._lock:
            self._counts += np.diff(below)

    def tally(self) -> Tally:
        reference, mixture = self._counts[:, ::-1]
        return (order_cells if self._pair.is_partition else Tally.from_counts)(reference, mixture)
