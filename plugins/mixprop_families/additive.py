"""Sums of one smooth curve for each column. They win on small samples and on gentle trends."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mixprop_bridge as mp
from mixprop_families.columns import Screen, quantile_cuts
from mixprop_families.logistic import fit_logistic, probability

_N_BENDS = 3
_MOST_BENT = 20


def fit(training: mp.Training) -> mp.Scorer:
    """Give each column a slope, and the strongest a soft step at each quartile."""
    screen = Screen.of(training)
    knots = quantile_cuts(screen(training.features), _N_BENDS + 1)
    bent = np.flatnonzero([len(set(column)) == _N_BENDS for column in knots.T])[:_MOST_BENT]

    def design(features: mp.Features) -> NDArray[Any]:
        rows = screen(features)
        return np.hstack(
            [rows, *(0.6 * np.tanh(1.5 * (rows[:, bent] - k)) for k in knots[:, bent])]
        )

    # All the terms of one column share a ridge, which is stiffer for a column that says little.
    sources = training.features.matrix_sources[screen.kept]
    groups = np.append(sources, np.tile(sources[bent], _N_BENDS))
    weights, intercept = fit_logistic(design(training.features), training, 3, groups)
    return lambda features: probability(design(features) @ weights + intercept)


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(
        name="additive",
        fit=fit,
        description="A smooth curve for each column, added up",
        max_rows=16_000,
    )
