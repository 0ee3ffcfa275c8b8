"""Is a batch further from the reference than ordinary batches are? It is decided on counts alone.

docs/monitoring.md has the proof.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import floor

import numpy as np
from scipy.special import stdtr

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.sieve.monitor.watch import RARITY, Census

_COLUMN_SHARE = 0.2  # of the false alarms; the rest are for unusual rows
_COLUMN_DEGREES = 4  # a column's ordinary shifts have heavy tails: one storm moves every delay


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For each batch, how it stands among the others.

    Attributes:
        p_values: If batches are exchangeable, P(p <= α) <= max(α, 1 / number of batches).
        column_p_values: A model's p-value for each column, on the scale of `p_values`.
    """

    p_values: Floats
    column_p_values: Floats


def judge(batches: Sequence[Census], reference: Census) -> Verdicts:
    """Compare each batch with all the others. Their order makes no difference."""
    sizes = np.array([[batch.n_rows] for batch in batches])
    scores = np.array([batch.scores for batch in batches])
    rarity = np.log((scores * RARITY).sum(axis=1, keepdims=True) / sizes)
    # Per row, the variance of the log of a mean.
    row_noise = _mean(RARITY**2, reference.scores) / _mean(RARITY, reference.scores) ** 2 - 1
    angles = _angles(np.array([batch.cells for batch in batches]), reference.cells)

    degrees = len(batches) - 2
    by_rows = stdtr(degrees, -_studentised(rarity, row_noise / sizes))[:, 0] / (1 - _COLUMN_SHARE)
    by_column = stdtr(min(degrees, _COLUMN_DEGREES), -_studentised(angles, 0.25 / sizes))
    by_column *= angles.shape[1] / _COLUMN_SHARE
    modelled = np.minimum(by_rows, by_column.min(axis=1))
    ranks = np.searchsorted(np.sort(modelled), modelled * (1 + 1e-9), side="right")
    p_values = np.where(ranks == 1, modelled, np.maximum(modelled, ranks / len(batches)))
    return Verdicts(p_values.clip(max=1), by_column.clip(max=1))


def proven_rate(false_alarms: float, n_baseline: int) -> float:
    """Return the most that the probability of a false alarm can be."""
    return max(1, floor(false_alarms * (n_baseline + 1) + 1e-9)) / (n_baseline + 1)


def moved_shares(batch: Census, reference: Census) -> Floats:
    """Return for each column the share of rows that would have to change bins to match."""
    gaps = batch.cells / batch.n_rows - reference.cells / reference.n_rows
    return np.asarray(np.abs(gaps).sum(axis=1) / 2)


def as_unusual(counts: Ints) -> Ints:
    """Return how many rows lie in each bin or a more unusual one."""
    return np.cumsum(counts[::-1])[::-1]


def _mean(values: Floats, counts: Ints) -> float:
    return float(np.average(values, weights=counts))


def _angles(cells: Ints, reference: Ints) -> Floats:
    """The Bhattacharyya angle of each batch's each column, less what sampling alone would give."""
    sizes = cells.sum(axis=2, keepdims=True)
    shares = reference / reference.sum(axis=1, keepdims=True)
    angles = np.arccos(np.sqrt(cells / sizes * shares).sum(axis=2).clip(max=1))
    # A bin that is likely to be empty loses its whole share; a full one loses 1/(4n).
    by_chance = np.minimum(2 * shares, 0.5 / sizes).sum(axis=2)
    return np.asarray(np.sqrt((angles**2 - by_chance).clip(0)))


def _studentised(values: Floats, noise: Floats) -> Floats:
    """How far each row lies above the others' mean, in standard errors of a prediction.

    `noise` is each row's sampling variance: a batch smaller than the others may stray further.
    """
    others = len(values) - 1
    centred = values - values.mean(axis=0)
    excess = centred * len(values) / others
    variance = (np.square(centred).sum(axis=0) - centred * excess) / (others - 1)
    usual_noise = (noise.sum() - noise) / others
    variance = np.maximum(variance, usual_noise / 2) + (noise - usual_noise).clip(0)
    return np.asarray(excess / np.sqrt(variance * (1 + 1 / others) + 1e-12))
