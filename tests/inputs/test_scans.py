"""The quick passes over many rows give what the plain ones would."""

import numpy as np
import pytest

from mixprop_bridge.data.hashing import take_census
from mixprop_bridge.data.scan import extremes


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(2, 3), (5000, 1), (2048, 2), (1001, 20), (4, 3000)])
@pytest.mark.parametrize("row", [0, -1])
def test_extremes_pass_over_gaps_and_reach_every_row(order, shape, row):
    values = np.array(np.random.default_rng(0).normal(size=shape), order=order)
    values[row, 0], values[~row, -1] = 99, np.nan
    assert np.array_equal(extremes(values), [np.nanmin(values, 0), np.nanmax(values, 0)])


@pytest.mark.parametrize("gap", [0.0, np.nan])
def test_one_pair_of_equal_rows_is_found_however_late(gap):
    reference, mixture = np.random.default_rng(0).normal(size=(2, 1000, 6))
    reference[-1, 0] = gap
    mixture[-1, :5] = reference[-1, :5]
    assert take_census(reference, mixture) is None
    mixture[-1] = reference[-1]
    census = take_census(reference, mixture)
    assert census.reference[-1] == census.mixture[-1]
    assert len(census.in_reference) == 1999
