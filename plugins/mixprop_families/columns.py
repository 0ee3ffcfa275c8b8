"""Which columns carry a signal on their own, so that learners can pass over wide noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

import mixprop_bridge as mp

_SCREEN_ABOVE = 64
_FEWEST, _MOST = 8, 128
_FALSE_DISCOVERIES = 0.2
_CUT_ROWS = 1024


@dataclass(frozen=True)
class Screen:
    """Picks the columns of `Features.matrix` that are worth learning from, strongest first.

    Attributes:
        strength: For each of them, how far its χ² statistic exceeds what noise would give.
    """

    kept: NDArray[np.intp]
    strength: NDArray[np.float64]

    @classmethod
    def of(cls, training: mp.Training) -> "Screen":
        """Keep all of a narrow table, and what Benjamini–Hochberg finds in a wide one."""
        features = training.features
        statistic, freedom = _chi_squared(features.matrix, training.is_reference)
        p_values = chdtrc(freedom, statistic)
        names = np.array([column.name for column in features.columns])[features.matrix_sources]
        # Ties go by name, so the order of the user's columns changes nothing.
        order = np.lexsort((names, -statistic, p_values))
        if len(features.columns) > _SCREEN_ABOVE:
            allowed = _FALSE_DISCOVERIES * np.arange(1, len(order) + 1) / len(order)
            found = np.flatnonzero(p_values[order] <= allowed).max(initial=0) + 1
            order = order[: np.clip(found, _FEWEST, _MOST)]
        return cls(order, np.maximum(statistic - freedom, 0)[order])

    def __call__(self, features: mp.Features) -> NDArray[Any]:
        return features.matrix.take(self.kept, axis=1)


def quantile_cuts(matrix: NDArray[Any], n_cells: int) -> NDArray[Any]:
    """Return, for each column, the values that cut its shuffled rows into equal cells."""
    ordered = np.sort(matrix[:_CUT_ROWS], axis=0)
    return np.asarray(ordered[np.arange(1, n_cells) * (len(ordered) - 1) // n_cells])


def _chi_squared(
    matrix: NDArray[Any], is_reference: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Test each column's cells against the label. Return the statistics and degrees of freedom."""
    cuts = quantile_cuts(matrix, 6)
    # Cutting at the maximum leaves nothing above, so a mostly-true flag is cut just below it.
    cuts = np.sort(np.where(cuts < matrix.max(axis=0), cuts, np.nextafter(cuts, -np.inf)), axis=0)
    counters = np.stack([np.ones_like(is_reference), is_reference]).astype(matrix.dtype)
    everything = np.broadcast_to(counters.sum(axis=1)[:, None], (2, matrix.shape[1]))
    above = [counters @ (matrix > cut).astype(matrix.dtype) for cut in cuts]
    cells = -np.diff([everything, *above, np.zeros_like(everything)], axis=0).astype(np.float64)
    rows, references = cells[:, 0], cells[:, 1]
    share = is_reference.mean()
    terms = (references - share * rows) ** 2 / (np.maximum(rows, 1) * share * (1 - share))
    return terms.sum(axis=0), np.maximum((rows > 0).sum(axis=0) - 1, 1)
