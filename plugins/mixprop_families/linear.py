"""A half-space, by ridge regression."""

from collections.abc import Iterator

import numpy as np

import mixprop_bridge as mp


def fit(training: mp.Training) -> mp.Scorer:
    x = training.features.matrix.astype(float)
    x = x - x.mean(axis=0)
    weights = np.linalg.solve(x.T @ x + 10 * np.eye(x.shape[1]), x.T @ training.is_reference)
    return lambda features: features.matrix @ weights


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(name="linear", fit=fit)
