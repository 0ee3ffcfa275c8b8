"""The largest proportion κ*, and the decompositions F = κ·P0 + (1−κ)·P1 that it allows."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.pu_labels import check_share
from mixprop_bridge.theory.combination import Combination
from mixprop_bridge.theory.infimum import infimum
from mixprop_bridge.theory.vectors import as_vectors

Distribution: TypeAlias = Any
"""A vector of probabilities, a univariate SciPy distribution or a `Combination`."""

_TOLERANCE = 1e-7


class Decomposition(NamedTuple):
    """One way to write the mixture as kappa·reference + (1 − kappa)·other."""

    kappa: float
    other: Distribution


def mix(kappa: float, reference: Distribution, other: Distribution) -> Distribution:
    """Return the mixture κ·P0 + (1−κ)·P1."""
    kappa = check_share("kappa", kappa)
    return _weighted_sum(kappa, reference, other)


def max_proportion(mixture: Distribution, reference: Distribution) -> float:
    """Return κ*(F|P0) = inf_A F(A)/P0(A), the largest share of `reference` that `mixture` can hold.

    It is exact for vectors. For SciPy distributions it is ess inf f/f0, found numerically.
    """
    if (vectors := as_vectors(mixture, reference)) is None:
        return infimum(Combination.of(mixture), Combination.of(reference))
    masses, reference_masses = map(np.asarray, vectors)
    held = reference_masses > 0
    return min(1.0, float((masses[held] / reference_masses[held]).min()))


def is_irreducible(
    other: Distribution, reference: Distribution, *, tolerance: float = _TOLERANCE
) -> bool:
    """Return whether `κ*(P1|P0)` is 0, to within `tolerance`. Then κ is identified: it is κ*."""
    return max_proportion(other, reference) <= tolerance


def separation_distance(mixture: Distribution, reference: Distribution) -> float:
    """Return 1 − κ*(F|P0) = sup_A (1 − F(A)/P0(A))."""
    return 1 - max_proportion(mixture, reference)


def residual(
    mixture: Distribution, reference: Distribution, kappa: float | None = None
) -> Distribution:
    """Return (F − κ·P0)/(1−κ) for `κ <= κ*`. The default, `κ*`, gives the irreducible one."""
    largest = max_proportion(mixture, reference)
    if kappa is None:
        kappa = largest
    elif check_share("kappa", kappa) > largest + _TOLERANCE:
        raise InputError(
            f"kappa is {kappa}, but the mixture holds at most {largest:.6g} of the reference. "
            "Give no more than that."
        )
    return _take_out(kappa, mixture, reference)


def decompositions(
    mixture: Distribution, reference: Distribution, n: int = 5
) -> list[Decomposition]:
    """Return `n` decompositions that no data can tell apart, with κ falling evenly from κ* to 0."""
    shares = np.linspace(max_proportion(mixture, reference), 0, n).tolist()
    return [Decomposition(kappa, _take_out(kappa, mixture, reference)) for kappa in shares]


def _take_out(kappa: float, mixture: Distribution, reference: Distribution) -> Distribution:
    if kappa > 1 - _TOLERANCE:
        raise InputError("The mixture is the reference itself (κ* = 1), so it has no residual.")
    return _weighted_sum(-kappa / (1 - kappa), reference, mixture)


def _weighted_sum(weight: float, first: Distribution, second: Distribution) -> Distribution:
    if (vectors := as_vectors(first, second)) is None:
        return Combination.weighted([(weight, first), (1 - weight, second)])
    total = weight * vectors[0] + (1 - weight) * vectors[1]
    # Where the terms cancel, what is left is rounding.
    return total * (total > 1e-12 * abs(weight) * vectors[0])
