"""Judge a bound by how often it misses."""

import numpy as np
from scipy.stats import binom

# A valid bound fails a test with at most this probability, should its random streams change.
_FALSE_ALARM = 1e-4


def assert_covers(bounds, kappa, delta):
    """Fail if more of `bounds` lie below `kappa` than a miss rate of `delta` can explain."""
    misses = np.count_nonzero(np.asarray(bounds) < kappa)
    allowed = binom.isf(_FALSE_ALARM, len(bounds), delta)
    assert allowed < len(bounds), "too few runs for this test to be able to fail"
    assert misses <= allowed, f"{misses} of {len(bounds)} bounds lie below {kappa}"
