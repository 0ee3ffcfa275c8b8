"""Population quantities, for known distributions.

A distribution is a vector of probabilities (a list, an array, a dict or a Series), a univariate
SciPy distribution of either interface, or what `mix` and `residual` return.
"""

from mixprop_bridge.theory.combination import Combination
from mixprop_bridge.theory.proportions import (
    Decomposition,
    decompositions,
    is_irreducible,
    max_proportion,
    mix,
    residual,
    separation_distance,
)
from mixprop_bridge.theory.roc import Roc, max_proportion_from_roc, optimal_roc

__all__ = [
    "Combination",
    "Decomposition",
    "Roc",
    "decompositions",
    "is_irreducible",
    "max_proportion",
    "max_proportion_from_roc",
    "mix",
    "optimal_roc",
    "residual",
    "separation_distance",
]
