"""Two learners that ask how far a row lies from the reference, whatever the other rows look like.

A classifier needs many novel rows of one kind before it sees them. These need only one, or a clump.
"""

import numpy as np
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import Family, Scorer, Training

_CELLS_AT_ONCE = 2**20
_N_LINKS = 8
_N_STEPS = 30


def nearest(rows: Floats, known: Floats, count: int) -> tuple[Floats, Ints]:
    """Return the distances to each row's nearest `known` rows, rising, and their positions."""
    count = min(count, len(known))
    half_norms = np.square(known).sum(axis=1) / 2
    step = max(1, _CELLS_AT_ONCE // len(known))
    positions = np.empty((len(rows), count), dtype=np.intp)
    squares = np.empty((len(rows), count))
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        gaps = half_norms - rows[part] @ known.T
        positions[part] = np.argpartition(gaps, count - 1, axis=1)[:, :count]
        squares[part] = 2 * np.take_along_axis(gaps, positions[part], axis=1)
    order = squares.argsort(axis=1)
    squares += np.square(rows).sum(axis=1, keepdims=True)
    distances = np.sqrt(np.take_along_axis(squares, order, axis=1).clip(0))
    return distances, np.take_along_axis(positions, order, axis=1)


def _fit_distance(training: Training) -> Scorer:
    """Score a row by its distance to the two nearest reference rows."""
    known = training.features.matrix[training.is_reference]
    # Keeps exact matches, which discrete tables are full of, from stretching the scale.
    floor = 0.05 * np.sqrt(known.var(axis=0).sum()) + 1e-6
    return lambda features: -np.log(floor + nearest(features.matrix, known, 2)[0].mean(axis=1))


def _fit_walk(training: Training) -> Scorer:
    """Score a row by how soon a random walk between near neighbours meets a reference row."""
    known = training.features.matrix
    links = _links(nearest(known, known, _N_LINKS + 1)[1][:, 1:], len(known))
    links = links + links.T
    moves = sparse.diags_array(~training.is_reference / links.sum(axis=1)) @ links
    waits = np.zeros(len(known))
    for _ in range(_N_STEPS):
        waits = moves @ (1 + waits)

    def score(features: Features) -> Floats:
        first_move = _links(nearest(features.matrix, known, _N_LINKS)[1], len(known))
        return np.asarray(-np.log1p(first_move @ waits))

    return score


def _links(neighbours: Ints, n_known: int) -> sparse.csr_array:
    """The probability of a step to each neighbour. Nearer ones are likelier."""
    size, count = neighbours.shape
    weights = 1 / np.arange(1, count + 1)
    cells = np.tile(weights / weights.sum(), size), neighbours.ravel(), np.arange(size + 1) * count
    return sparse.csr_array(cells, shape=(size, n_known))


GEOMETRY = (
    Family(name="novelty.distance", fit=_fit_distance, max_rows=6000, provider="mixprop_bridge"),
    Family(name="novelty.walk", fit=_fit_walk, max_rows=4000, provider="mixprop_bridge"),
)
