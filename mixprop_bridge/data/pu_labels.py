"""Labels that say only whether a row is in the reference or in the mixture."""

from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import refuse_lazy


def reference_mask(y: Any, reference_value: Hashable) -> Mask:
    """Return which rows are in the reference. `y` must hold that label and one other."""
    refuse_lazy(y, "list of labels")
    if np.ndim(y) != 1:
        raise InputError(f"y has shape {np.shape(y)}. Give one label for each row.")
    labels = pd.Series(y)
    if labels.isna().any():
        raise InputError("y has gaps. Give the mixture's rows a label of their own, such as 0.")
    classes = labels.drop_duplicates().tolist()
    if len(classes) > 2:
        raise InputError(
            f"y has {len(classes)} labels. Only binary classification is supported. "
            "Pass `y == reference_value` to set one class against the rest."
        )
    if len(classes) < 2:
        raise InputError(
            "y has one class or none. Give rows of both the reference and the mixture."
        )
    if reference_value not in classes:
        raise InputError(
            f"No row has the label {reference_value!r}. Set reference_value to the label of the "
            f"pure sample: {classes[0]!r} or {classes[1]!r}."
        )
    return labels.isin([reference_value]).to_numpy()


def check_share(name: str, share: object, *, below_one: bool = False) -> float:
    """Return a number from 0 to 1, or refuse it."""
    if not isinstance(share, Real) or not 0 <= float(share) <= 1 or (below_one and share == 1):
        reach = "up to, but not including, 1" if below_one else "to 1"
        raise InputError(f"{name} is {share!r}. Give a number from 0 {reach}.")
    return float(share)
