"""An upper bound on the many-sample κ*, by a linear programme. docs/class-shares.md has the proof.

κ*(F | P_1..P_M) is the largest Σν_i, with ν >= 0, for which F − Σν_i·P_i is a measure.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.sieve.bound import upper_bound
from mixprop_bridge.sieve.classes.limits import binomial_upper
from mixprop_bridge.sieve.streams import Streams
from mixprop_bridge.sieve.tally import Tally

_TILTS = np.geomspace(0.01, 10, 25)


@dataclass(frozen=True, eq=False)
class ShareLimits:
    """Limits that hold together: on each ν_i, and on their sum."""

    each: Floats
    total: float


def share_limits(
    scores: Floats, sets: Mask, labels: Ints, delta: float, streams: Streams
) -> ShareLimits:
    """Bound the shares of M classes in a mixture, from rows that chose neither scores nor sets.

    Args:
        scores: For each row and class, how like that class the row is.
        sets: For each row, whether it is in each of some sets that hold rows like any class.
        labels: Each row's class, or M for a row of the mixture.
        delta: The probability with which any of the limits may fail.
        streams: For ties and for the simulation in `upper_bound`.
    """
    n_classes, n_sets = scores.shape[1], sets.shape[1]
    sizes = np.bincount(labels, minlength=n_classes + 1)
    in_mixture = labels == n_classes
    each = np.ones(n_classes)
    for label in np.flatnonzero(sizes[:-1]):
        rows = in_mixture | (labels == label)
        tally = Tally.from_scores(scores[rows, label], ~in_mixture[rows])
        each[label] = upper_bound(tally, delta / 2 / n_classes, streams.rng("bound", int(label)))

    inside = np.array([sets[labels == label].sum(axis=0) for label in range(n_classes + 1)]).T
    shares = binomial_upper(inside[:, -1], sizes[-1], delta / 4 / n_sets)
    # A class with no counted row is taken to lie wholly outside every set.
    is_counted, counted = sizes[:-1] > 0, np.maximum(sizes[:-1], 1)
    missed = 1 - inside[:, :-1] / counted
    # Chernoff's inequality limits Σν_i·P_i(outside) as one sum, so the classes share one margin.
    heaviest = np.max(is_counted * each / counted)
    stretch = 1 / -np.expm1(-_TILTS)
    slopes = (1 - np.multiply.outer(_TILTS * stretch, missed)) * is_counted
    limits = np.add.outer(stretch * heaviest * np.log(4 * n_sets / delta), shares)
    best = linprog(
        -np.ones(n_classes),
        A_ub=slopes.reshape(-1, n_classes),
        b_ub=limits.ravel(),
        bounds=[(0, limit) for limit in each],
    )
    total = min(1.0, -best.fun)
    return ShareLimits(np.minimum(each, total), total)
