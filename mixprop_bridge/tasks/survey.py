"""What a monitor reads from the rows of one batch, before it judges the batch."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Floats, Values
from mixprop_bridge.sieve.monitor.sentry import Sentry
from mixprop_bridge.sieve.monitor.watch import Census
from mixprop_bridge.sieve.workers import Workers

ROW_TYPES = {"unusual": bool, "p_value": float}

_MAX_BLAMED = 2000


class Survey(NamedTuple):
    """A batch's counts, each column's share of what sets its unusual rows apart, and its rows."""

    census: Census
    blame: Floats
    rows: pd.DataFrame


def survey(sentry: Sentry, values: Values, index: pd.Index, workers: Workers) -> Survey:
    """Score and count some rows."""
    bins, census = sentry.watch.survey(values, workers)
    unusual = sentry.unusual_bins[bins]
    blamed = np.flatnonzero(unusual)[:: 1 + unusual.sum() // _MAX_BLAMED]
    rows = pd.DataFrame({"unusual": unusual, "p_value": sentry.p_values[bins]}, index=index)
    return Survey(census, sentry.watch.blame(values[blamed]), rows)
