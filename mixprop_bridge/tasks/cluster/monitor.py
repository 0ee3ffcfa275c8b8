"""A monitor's survey of a batch that stays on the workers."""

from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.limits import check_size
from mixprop_bridge.data.schema import Schema
from mixprop_bridge.data.tables import Table
from mixprop_bridge.sieve.cluster.frozen import on_worker
from mixprop_bridge.sieve.monitor.sentry import Sentry
from mixprop_bridge.sieve.monitor.watch import Census
from mixprop_bridge.tasks.survey import ROW_TYPES, Survey, survey


def survey_on_dask(sentry: Sentry, schema: Schema, batch: Any, title: str) -> Survey:
    """Survey each partition, and add up the counts."""
    table = Partitions.of(batch, title)
    check_size(title, len(table))
    parts = table.map(partial(_counts, sentry, schema), main_thread=sentry.watch.main_thread)
    censuses, blames = zip(*parts, strict=True)
    unusual = np.array([sentry.n_unusual(census) for census in censuses])
    blame = unusual @ np.array(blames) / max(1, unusual.sum())
    rows = table.rows(partial(_rows, sentry, schema), ROW_TYPES)
    return Survey(reduce(add, censuses), blame, rows)


def _survey(sentry: Sentry, schema: Schema, part: Table) -> Survey:
    values, index = schema.read(part, part.title)
    with on_worker(sentry.watch.main_thread) as workers:
        return survey(sentry, values, index, workers)


def _counts(sentry: Sentry, schema: Schema, part: Table, _: Ints) -> tuple[Census, Floats]:
    return _survey(sentry, schema, part)[:2]


def _rows(sentry: Sentry, schema: Schema, part: Table) -> pd.DataFrame:
    return _survey(sentry, schema, part).rows
