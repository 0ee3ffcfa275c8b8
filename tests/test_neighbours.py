"""Nearest neighbours against a table of all distances."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mixprop_bridge.sieve.novelty.neighbours import nearest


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
