"""Names for the arrays that pass between layers."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

Values: TypeAlias = Any
"""Rows as floats, in a NumPy or SciPy CSR array. A category is its level's position, a gap NaN."""

_Array = TypeVar("_Array", bound=NDArray[Any])


def read_only(array: _Array) -> _Array:
    """Return a view that cannot be written to, leaving `array` itself as it was."""
    view = array.view()
    view.flags.writeable = False
    return view
