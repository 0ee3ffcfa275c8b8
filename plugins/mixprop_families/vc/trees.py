"""Unions of the leaves of one decision tree."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from math import comb

import mixprop_bridge as mp
from mixprop_families.vc.shattering import most_shattered


def tree_classes(width: int) -> Iterator[mp.VCClass]:
    """Yield the trees with at most 2, 4, 8, … leaves."""
    for leaves in (2**level for level in count(1)):
        yield mp.VCClass(
            name=f"trees of {leaves} leaves",
            dimension=most_shattered(partial(_patterns, leaves, width)),
            search=partial(_grow, leaves),
        )


def _patterns(leaves: int, width: int, n_points: int) -> int:
    """Choose a shape, then a column and a cut for each fork, then a side for each leaf."""
    forks = leaves - 1
    shapes = comb(2 * forks, forks) // leaves
    return int(shapes * (width * n_points) ** forks * 2**leaves)


def _grow(leaves: int, training: mp.Training, aside: mp.Features) -> mp.Scorer:
    # Imported here because scikit-learn takes a second to load.
    from sklearn.tree import DecisionTreeRegressor

    # More rows would sharpen the cuts by far less than ε.
    rows = slice(8000 + 50 * leaves)
    matrix, is_reference = training.features.matrix[rows], training.is_reference[rows]
    tree = DecisionTreeRegressor(
        max_leaf_nodes=leaves,
        min_samples_leaf=max(1, len(matrix) // (20 * leaves)),
        random_state=int(training.rng.integers(2**31)),
    )
    tree.fit(matrix, is_reference)
    return lambda features: tree.predict(features.matrix)
