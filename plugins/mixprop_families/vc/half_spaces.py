"""Half-spaces in a few of the columns, and in all of them."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mixprop_bridge as mp
from mixprop_families.vc.shattering import most_shattered


def half_space_classes(width: int) -> Iterator[mp.VCClass]:
    """Yield those in any 1, 2, 4, … columns, while that is cheaper than `width` + 1 for all."""
    for used in (2**level for level in count()):
        dimension = most_shattered(partial(_patterns, used, width))
        if used >= width or dimension > width:
            break
        name = f"half-spaces in {used} of {width} columns"
        yield mp.VCClass(name=name, dimension=dimension, search=partial(_separate, used))
    yield mp.VCClass(name="half-spaces", dimension=width + 1, search=partial(_separate, width))


def ridge(matrix: NDArray[Any], is_reference: NDArray[np.bool_]) -> NDArray[Any]:
    """Return the direction along which least squares tells the samples apart."""
    centred = matrix - matrix.mean(axis=0, dtype=float)
    gram = centred.T @ centred + np.eye(matrix.shape[1])
    return np.linalg.solve(gram, centred.T @ is_reference).astype(matrix.dtype)


def _patterns(used: int, width: int, n_points: int) -> int:
    """Choose the columns, then apply Sauer's lemma to half-spaces in them."""
    return comb(width, used) * sum(comb(n_points, size) for size in range(used + 2))


def _separate(used: int, training: mp.Training, aside: mp.Features) -> mp.Scorer:
    matrix, is_reference = training.features.matrix, training.is_reference
    strengths = np.abs(ridge(matrix, is_reference)) * matrix.std(axis=0)
    columns = np.argsort(-strengths, kind="stable")[:used]
    direction = ridge(matrix[:, columns], is_reference)
    return lambda features: features.matrix[:, columns] @ direction
