"""The mathematics of one class: its penalty ε, and the least penalised ratio over its sets."""

from math import log, sqrt

import numpy as np

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.sieve.tally import Tally


def epsilon(n: int, dimension: int, delta: float) -> float:
    """Return ε = 2·sqrt(2·(V·log(n + 1) + log(2/δ)) / n).

    With probability 1 − δ, no set of the class has a share of the n rows further than ε from its
    probability.
    """
    return 2 * sqrt(2 * (dimension * log(n + 1) + log(2 / delta)) / n)


def affordable_rows(n: int, penalty: float) -> int:
    """Return how many of n counted rows a search may see, so that ε holds if it memorises them.

    A quarter of ε covers the thresholds of any one scorer on the rows that it has not seen.
    """
    return int(0.75 * penalty * n)


def least_ratio(tally: Tally, epsilon_reference: float, epsilon_mixture: float) -> float:
    """Return the least (F̂(A) + ε1) / max(P̂0(A) − ε0, 0) over the prefixes A, capped at 1."""
    reference, mixture = tally.curve
    usable = reference > epsilon_reference
    ratios = (mixture[usable] + epsilon_mixture) / (reference[usable] - epsilon_reference)
    return float(ratios.min(initial=1.0))


def order_cells(reference: Ints, mixture: Ints) -> Tally:
    """Sort cells by their count ratio. The best of all unions is then one of the prefixes."""
    order = np.argsort(mixture / np.maximum(reference + mixture, 1), kind="stable")
    return Tally.from_counts(reference[order], mixture[order])
