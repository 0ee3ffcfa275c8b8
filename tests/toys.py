"""Small samples with a known κ, and a family that costs nothing to fit."""

import numpy as np
import pandas as pd

import mixprop_bridge as mp


def normals(kappa=0.4, n_reference=300, n_mixture=600, *, shift=6.0, n_columns=3, seed=0):
    """Return the keyword arguments of `estimate`, and which mixture rows are reference-like."""
    rng = np.random.default_rng(seed)
    names = [f"x{number}" for number in range(n_columns)]
    truth = rng.random(n_mixture) < kappa
    mixture = rng.normal(size=(n_mixture, n_columns))
    mixture[~truth, 0] += shift
    reference = rng.normal(size=(n_reference, n_columns))
    samples = {"mixture": mixture, "reference": reference}
    return {name: pd.DataFrame(rows, columns=names) for name, rows in samples.items()}, truth


def _fit_means(training):
    rows, is_reference = training.features.matrix, training.is_reference
    direction = rows[is_reference].mean(axis=0) - rows[~is_reference].mean(axis=0)
    return lambda features: features.matrix @ direction


def _fit_brittle(training):
    scorer, calls = _fit_means(training), iter([None])

    def score_once(features):
        if next(calls, "spent"):
            raise ValueError("a new level")
        return scorer(features)

    return score_once


BRITTLE = mp.Family(name="brittle", fit=_fit_brittle)
"""A family that passes its first check, and fails on any further rows."""

MEANS = mp.Family(name="means", fit=_fit_means)


def counting():
    """Return a family like `MEANS`, and the list to which it adds the size of all it scores."""
    sizes = []

    def fit(training):
        scorer = _fit_means(training)
        return lambda features: sizes.append(len(features)) or scorer(features)

    return mp.Family(name="counting", fit=fit), sizes
