"""Small tables of several classes, and a cheap family that can surround one."""

import numpy as np
import pandas as pd

import mixprop_bridge as mp


def blobs(sizes, *, gap=6.0, seed=0):
    """Return shuffled rows and their classes: unit normals whose centres are `gap` apart."""
    rng = np.random.default_rng(seed)
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = gap / np.sqrt(2) * np.eye(len(sizes))
    rows = centres[classes] + rng.normal(size=(len(classes), len(sizes)))
    return pd.DataFrame(rows).add_prefix("x"), classes


def flip(classes, rates, seed=0):
    """Draw each row's label from its class's row of `rates`."""
    chance = np.random.default_rng([seed, 1]).random((len(classes), 1))
    return (chance > np.cumsum(rates, axis=1)[classes, :-1]).sum(axis=1)


def _fit_near(training):
    rows, labels = training.features.matrix[:300], training.is_reference[:300]

    def score(features):
        nearness = np.exp(-np.square(features.matrix[:, None] - rows).sum(axis=2)) + 1e-9
        return nearness @ labels / nearness.sum(axis=1)

    return score


NEAR = mp.Family(name="near", fit=_fit_near)


def remembering():
    """Return a family that scores each row by any label that it has ever been shown for it."""
    memory = {}

    def fit(training):
        memory.update(zip(map(bytes, training.features.values), training.is_reference, strict=True))
        seen = dict(memory)
        return lambda features: [seen.get(bytes(row), 0.5) for row in features.values]

    return mp.Family(name="memory", fit=fit)
