"""The lazy `rows` of an estimate."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.data.cluster.equal_rows import Copied
from mixprop_bridge.data.cluster.groups import subject_keys
from mixprop_bridge.data.cluster.keys import Keys, look_up
from mixprop_bridge.data.hashing import row_hashes
from mixprop_bridge.data.tables import Table
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.sieve.cluster.engine import ClusterFinding
from mixprop_bridge.sieve.cluster.frozen import Frozen


@dataclass(frozen=True, eq=False)
class _Folds:
    """The drawn subjects, in the order of their keys, and the fold that held each out."""

    name: Hashable
    subjects: Keys
    folds: Ints

    @classmethod
    def of(cls, drawn: Table, name: Hashable, folds: Ints) -> "_Folds":
        subjects, first = np.unique(subject_keys(drawn, name), return_index=True)
        return cls(name, subjects, folds[first])

    def __call__(self, part: Table) -> Ints:
        return np.append(self.folds, 0)[look_up(self.subjects, subject_keys(part, self.name))]


@dataclass(frozen=True, eq=False)
class Probabilities:
    """Gives the rows of a partition their `p_reference`.

    The blend has learnt the drawn rows, so they keep their held-out scores, and their subjects'
    other rows go to a blend that never saw the subject. Rows are known by their hashes, because
    Dask may cut the partitions differently when `rows` is computed.
    """

    by_fold: tuple[Frozen, ...]
    calibration: Calibration
    drawn: Keys
    held_out: Floats
    folds: _Folds | None
    copied: Copied | None

    @classmethod
    def of(
        cls, finding: ClusterFinding, drawn: Table, groups: Hashable | None, copied: Copied | None
    ) -> "Probabilities":
        folds = None if groups is None else _Folds.of(drawn, groups, finding.folds)
        by_fold = finding.by_fold if folds else finding.by_fold[:1]
        hashes, first = np.unique(row_hashes(by_fold[0].read(drawn)), return_index=True)
        held_out = finding.mixture_scores[first]
        return cls(by_fold, finding.calibration, hashes, held_out, folds, copied)

    def __call__(self, part: Table) -> pd.DataFrame:
        values = self.by_fold[0].read(part)
        places = look_up(self.drawn, row_hashes(values))
        scores = self.held_out[places]
        folds = self.folds(part) if self.folds else 0
        for fold, frozen in enumerate(self.by_fold):
            rows = np.flatnonzero((places < 0) & (folds == fold))
            scores[rows] = frozen.score(values, rows)
        p_reference = self.calibration(scores)
        if self.copied:
            share = self.copied.share(part)
            p_reference = share + (1 - share) * p_reference
        return pd.DataFrame({"p_reference": p_reference}, index=part.index)
