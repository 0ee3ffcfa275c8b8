"""The one correction that every metric rests on, and the checks that they share."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import refuse_lazy
from mixprop_bridge.data.pu_labels import check_share

Positive: TypeAlias = Literal["reference", "other"]


def unmix(mixture: Floats | float, reference: Floats | float, kappa: float) -> Floats:
    """Return the other class's mean (F − κ·P0)/(1 − κ) of a quantity that lies in [0, 1]."""
    kappa = check_share("kappa", kappa, below_one=True)
    return np.asarray(np.clip((mixture - kappa * reference) / (1 - kappa), 0, 1))


def reference_is_positive(positive: Positive) -> bool:
    """Return whether the reference's class is the positive one."""
    if positive not in ("reference", "other"):
        raise InputError(f"positive is {positive!r}. Choose 'reference' or 'other'.")
    return positive == "reference"


def one_for_each_row(name: str, values: ArrayLike, is_reference: Mask) -> NDArray[Any]:
    """Return `values` as an array that matches the labels by position."""
    refuse_lazy(values, f"argument {name}")
    array = np.asarray(values)
    if array.shape != is_reference.shape:
        raise InputError(
            f"{name} has shape {array.shape}, but y has {len(is_reference)} labels. "
            "Give one value for each row."
        )
    return array
