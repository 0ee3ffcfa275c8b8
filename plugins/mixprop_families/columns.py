"""Which columns carry a signal on their own, so that learners can pass over wide noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

import mixprop_bridge as mp

_SCREEN_ABOVE = 64
_MANY_ROWS = 2500
_FEWEST, _FEWEST_INDICATORS, _MOST = 4, 32, 128
_N_LEADERS = 8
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
        """Keep all of a narrow table; of a wide one, what Benjamini–Hochberg finds and its kin."""
        features = training.features
        statistic, freedom = _chi_squared(features.matrix, training.is_reference)
        # A plain shift is the commonest signal, and a test for it alone has more power.
        shift = _correlations(features.matrix, training.is_reference[:, None])[:, 0] ** 2
        p_values = np.minimum(chdtrc(freedom, statistic), chdtrc(1, len(features) * shift))
        names = np.array([column.name for column in features.columns])[features.matrix_sources]
        # Ties go by name, so the order of the user's columns changes nothing.
        order = np.lexsort((names, -statistic, p_values))
        is_wide = len(features.columns) > _SCREEN_ABOVE
        # A few categories can make many indicators. Those are thinned gently, and only for speed.
        if is_wide or (len(order) > _SCREEN_ABOVE and len(features) > _MANY_ROWS):
            allowed = _FALSE_DISCOVERIES * np.arange(1, len(order) + 1) / len(order)
            found = np.flatnonzero(p_values[order] <= allowed).max(initial=0) + 1
            leaders = order[: max(found, _FEWEST if is_wide else _FEWEST_INDICATORS)]
            is_kept = _move_with(features.matrix, leaders[:_N_LEADERS])
            is_kept[leaders] = True
            order = order[is_kept[order]][:_MOST]
        return cls(order, np.maximum(statistic - freedom, 0)[order])

    def __call__(self, features: mp.Features) -> NDArray[Any]:
        return features.matrix.take(self.kept, axis=1)


def quantile_cuts(matrix: NDArray[Any], n_cells: int) -> NDArray[Any]:
    """Return, for each column, the values that cut its shuffled rows into equal cells."""
    ordered = np.sort(matrix[:_CUT_ROWS], axis=0)
    return np.asarray(ordered[np.arange(1, n_cells) * (len(ordered) - 1) // n_cells])


def _move_with(matrix: NDArray[Any], leaders: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Which columns correlate with a leader. Label noise hides weak signals, but not this."""
    strongest = np.abs(_correlations(matrix, matrix[:, leaders])).max(axis=1)
    return np.asarray(strongest > 4.5 / np.sqrt(len(matrix)))


def _correlations(matrix: NDArray[Any], targets: NDArray[Any]) -> NDArray[np.float64]:
    """Return each column's correlation with each target, or 0 where either is constant."""
    centred = (targets - targets.mean(axis=0)).astype(matrix.dtype)
    spreads = np.outer(matrix.std(axis=0), centred.std(axis=0)).astype(np.float64)
    return np.asarray(matrix.T @ centred / len(matrix) / np.where(spreads > 1e-4, spreads, np.inf))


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
