"""A scorer that is frozen once, and the counts that it takes of any later batch."""

from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.features import Features
from mixprop_bridge.sieve.blend import Blend
from mixprop_bridge.sieve.monitor.cells import Cells
from mixprop_bridge.sieve.novelty.isolation import Isolation
from mixprop_bridge.sieve.panel import Lesson, Panel
from mixprop_bridge.sieve.scoring import score_rows
from mixprop_bridge.sieve.workers import Job, Workers

N_BINS = 400

_RAREST = 0.002
_FAMILY_WEIGHT = 0.2
_ISOLATION_WEIGHT = 0.65
_CHUNK_CELLS = 2**19
_TOP = -(_FAMILY_WEIGHT + _ISOLATION_WEIGHT) * np.log(_RAREST)

RARITY = np.exp(np.linspace(0, _TOP, N_BINS))
"""For each bin of the score, a weight that grows as reference rows like its own get rarer."""


@dataclass(frozen=True, eq=False)
class Census:
    """Counts of a batch's rows. Those of its parts add up.

    Attributes:
        scores: The rows in each bin of the score, from ordinary to unusual.
        cells: For each column, the rows in each of its bins.
    """

    scores: Ints
    cells: Ints

    @property
    def n_rows(self) -> int:
        """The size of the batch."""
        return int(self.scores.sum())

    def __add__(self, other: "Census") -> "Census":
        return Census(self.scores + other.scores, self.cells + other.cells)


class Watch:
    """Scores rows by how unusual they are, having seen nothing but some reference rows.

    It is shown no batch, so no kind of novelty is favoured and no batch's labels can leak.
    """

    def __init__(self, panel: Panel, cells: Cells, teaching: Values) -> None:
        self.cells = cells
        rows = cells.read(teaching)
        self._encoder = Encoder(rows, cells.columns)
        self._never_missing = ~np.isnan(rows).any(axis=0)
        self._isolation = Isolation(self._encoder.matrix(rows))
        self._usual_isolation = np.sort(self._isolation.own_scores)

        # Families need two samples, so they learn real rows against rows with cells swapped.
        rng = panel.streams.rng("scrambling")
        scaling, real = np.split(rows, [len(rows) // 4])
        order = rng.permutation(2 * len(real))
        both = Features(np.concatenate([real, _scrambled(real, rng)])[order], self._encoder)
        lesson = Lesson(both, order < len(real), Features(scaling, self._encoder))
        self._blend = Blend.of(panel.teach("learning", [lesson])[0], {})
        self._usual_blend = np.sort(score_rows(self._blend, self._encoder, scaling, panel.workers))

    @property
    def main_thread(self) -> bool:
        """Whether it must score on the caller's thread."""
        return self._blend.main_thread

    def survey(self, values: Values, workers: Workers) -> tuple[Ints, Census]:
        """Return each row's bin of the score, and the batch's counts."""
        step = max(1, _CHUNK_CELLS // len(self.cells.columns))
        jobs = [
            Job(partial(self._survey, values, slice(start, start + step)), self.main_thread)
            for start in range(0, values.shape[0], step)
        ]
        bins, censuses = zip(*workers.run("scoring", jobs), strict=True)
        return np.concatenate(bins), reduce(add, censuses)

    def blame(self, values: Values) -> Floats:
        """Return each column's mean share of these rows' distances from the reference."""
        rows = self.cells.read(values)
        by_column = np.zeros(rows.shape)
        residuals = self._isolation.residuals(self._encoder.matrix(rows))
        np.add.at(by_column.T, self._encoder.sources, residuals.T)
        new_gaps = np.isnan(rows) & self._never_missing
        by_column = np.where(new_gaps.any(axis=1, keepdims=True), new_gaps, by_column)
        shares = by_column / by_column.sum(axis=1, keepdims=True).clip(1e-12)
        return np.asarray(shares.sum(axis=0) / max(1, len(rows)))

    def _survey(self, values: Values, part: slice) -> tuple[Ints, Census]:
        rows = self.cells.read(values[part])
        isolation = self._isolation(self._encoder.matrix(rows))
        # The encoder would fill such a gap with the median, the most ordinary value of all.
        isolation[(np.isnan(rows) & self._never_missing).any(axis=1)] = -np.inf
        blended = score_rows(self._blend, self._encoder, rows, Workers(1))
        surprise = _ISOLATION_WEIGHT * _surprise(isolation, self._usual_isolation)
        surprise += _FAMILY_WEIGHT * _surprise(blended, self._usual_blend)
        bins = np.rint(surprise / _TOP * (N_BINS - 1)).astype(np.intp)
        return bins, Census(np.bincount(bins, minlength=N_BINS), self.cells.counts(rows))


def _surprise(scores: Floats, usual: Floats) -> Floats:
    """Minus the log of the share of `usual` scores that are as low, kept finite."""
    share = np.searchsorted(usual, scores, side="right") / len(usual)
    return np.asarray(-np.log(_RAREST + (1 - _RAREST) * share))


def _scrambled(rows: Floats, rng: np.random.Generator) -> Floats:
    """Give each row from one cell to half of its cells from other rows."""
    size, width = rows.shape
    swapped = rng.random(rows.shape) < rng.random((size, 1)) / 2
    swapped[np.arange(size), rng.integers(width, size=size)] = True
    return np.where(swapped, rng.permuted(rows, axis=0), rows)
