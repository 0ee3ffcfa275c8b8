"""From a count of patterns to a VC dimension."""

from collections.abc import Callable
from itertools import count


def most_shattered(patterns: Callable[[int], int]) -> int:
    """Bound the VC dimension of a class that cuts at most `patterns(m)` subsets from m points.

    If it cannot shatter m points, it cannot shatter more.
    """
    return next(m for m in count(1) if patterns(m) < 2**m) - 1
