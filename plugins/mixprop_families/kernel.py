"""Kernel sets."""

from collections.abc import Iterator

import numpy as np

import mixprop_bridge as mp


def fit(training: mp.Training) -> mp.Scorer:
    x = training.features.matrix
    centres = x[:200]
    width = float(x.var(axis=0).sum()) + 1e-9

    def kernel(z):
        return np.exp((2 * z @ centres.T - (z * z).sum(1)[:, None] - (centres**2).sum(1)) / width)

    k = kernel(x).astype(float)
    penalty = kernel(centres) + 1e-2 * np.eye(len(centres))
    weights = np.linalg.solve(k.T @ k + penalty, k.T @ training.is_reference)
    return lambda features: kernel(features.matrix) @ weights


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(name="kernel.nystrom", fit=fit)
