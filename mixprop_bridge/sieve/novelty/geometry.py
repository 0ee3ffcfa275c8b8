"""Learners that ask how far a row lies from the reference, whatever the other rows look like.

A classifier needs many novel rows of one kind before it sees them. These need only one, or a clump.
"""

import numpy as np
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.host.family import Family, Scorer, Training
from mixprop_bridge.sieve.novelty.isolation import Isolation
from mixprop_bridge.sieve.novelty.neighbours import Atlas, LocalMetric, nearest
from mixprop_bridge.sieve.pool import deal

_N_LINKS = (5, 15)
_N_STEPS = 50
_N_FOLDS = 12


class Walks:
    """Random walks between near neighbours. From a novel clump they are slow to get out."""

    def __init__(self, matrix: Floats) -> None:
        self._metric = LocalMetric(matrix)
        self._known = self._metric(matrix)
        around = nearest(self._known, self._known, max(_N_LINKS) + 1)[1][:, 1:]
        self._moves = [_moves(around[:, :count]) for count in _N_LINKS]

    def held_out_scores(self, stops: Mask, rng: np.random.Generator) -> Floats:
        """Return minus the log of each row's wait for a stop, on a sparse and on a dense graph.

        The stops in a row's own fold are switched off, so a stop is scored as any other row is.
        """
        folds = deal(stops, _N_FOLDS, rng)
        going = ~stops[:, None] | (folds[:, None] == np.arange(_N_FOLDS))
        waits = [_waits(moves, going)[np.arange(len(folds)), folds] for moves in self._moves]
        return np.asarray(-np.log(np.column_stack(waits), dtype=float))

    def scorer(self, stops: Mask) -> Scorer:
        """Return a scorer for new rows, whose walks start with a step to a near neighbour."""
        left = _waits(self._moves[-1], ~stops) * ~stops
        atlas = Atlas(self._known)

        def around(matrix: Floats) -> Ints:
            return atlas.nearest(self._metric(matrix), min(_N_LINKS))[1]

        return lambda features: 1 / (1 + left[around(features.matrix)].mean(axis=1))


def _moves(around: Ints) -> sparse.csr_array:
    """The probability of each step. Links go both ways, and nearer ones are likelier."""
    size, count = around.shape
    weights = np.tile(np.arange(1, count + 1, dtype=np.float32) ** -0.5, size)
    links = sparse.csr_array((weights, around.ravel(), np.arange(size + 1) * count), (size, size))
    links = links + links.T
    return sparse.diags_array(1 / links.sum(axis=1)) @ links


def _waits(moves: sparse.csr_array, going: Mask) -> Floats:
    """The expected number of steps until a walk lands where `going` is false, with a cap."""
    waits = np.zeros(going.shape, dtype=np.float32)
    for _ in range(_N_STEPS):
        waits = 1 + moves @ (waits * going)
    return waits


def _fit_distance(training: Training) -> Scorer:
    known = training.features.matrix[training.is_reference]
    # Keeps exact matches, which discrete tables are full of, from stretching the scale.
    floor = 0.05 * np.sqrt(known.var(axis=0).sum()) + 1e-6
    atlas = Atlas(known)
    return lambda features: 1 / (floor + atlas.nearest(features.matrix, 2)[0].mean(axis=1))


def _fit_isolation(training: Training) -> Scorer:
    isolation = Isolation(training.features.matrix[training.is_reference])
    return lambda features: isolation(features.matrix)


def _fit_walk(training: Training) -> Scorer:
    return Walks(training.features.matrix).scorer(training.is_reference)


DISTANCE = Family(name="novelty.distance", fit=_fit_distance, max_rows=6000)
ISOLATION = Family(name="novelty.isolation", fit=_fit_isolation, max_rows=6000)
WALK = Family(name="novelty.walk", fit=_fit_walk, max_rows=4000)
