"""Nearest neighbours against a table of all distances."""

import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mixprop_bridge.sieve.novelty.isolation import _N_AROUND, Isolation
from mixprop_bridge.sieve.novelty.neighbours import Atlas, nearest


@pytest.mark.parametrize("n_known", [1, 2, 5, 6, 300])
@pytest.mark.parametrize("count", [1, 2, 5, 11])
@pytest.mark.parametrize("decimals", [0, 6])
def test_it_finds_the_nearest_rows_with_ties_or_without(n_known, count, decimals):
    cells = np.random.default_rng(0).normal(size=(50 + n_known, 3)).round(decimals)
    rows, known = np.split(cells, [50])
    distances, positions = nearest(rows, known, count)
    table = cdist(rows, known)
    assert distances == pytest.approx(np.sort(table)[:, :count])
    assert distances == pytest.approx(np.take_along_axis(table, positions, axis=1))
    assert np.diff(np.sort(positions)).all()


def test_an_atlas_seldom_misses_a_neighbour_and_gives_true_distances():
    rows, known = np.split(np.random.default_rng(0).normal(size=(4300, 5)), [300])
    distances, positions = Atlas(known).nearest(rows, 5)
    table = cdist(rows, known)
    assert distances == pytest.approx(np.take_along_axis(table, positions, axis=1))
    assert np.isclose(distances, np.sort(table)[:, :5]).mean() > 0.98


@pytest.mark.parametrize("n_values", [1, 2, 1000])
@pytest.mark.parametrize("width", [1, 40])
def test_an_atlas_never_misses_an_equal_row(n_values, width):
    known = np.random.default_rng(0).integers(n_values, size=(3000, width)).astype(float)
    _, positions = Atlas(known).nearest(known, 2)
    assert np.array_equal(known[positions[:, 0]], known)


def test_a_scorer_that_was_saved_without_an_atlas_still_searches_every_row():
    rows, known = np.split(np.random.default_rng(0).normal(size=(3300, 30)), [300])
    saved = Isolation(known)
    del saved._atlas
    saved._known = saved._metric(known)
    expected = saved._score(*nearest(saved._metric(rows), saved._known, _N_AROUND))
    assert pickle.loads(pickle.dumps(saved))(rows) == pytest.approx(expected)
    assert Isolation(known)(rows) != pytest.approx(expected)
