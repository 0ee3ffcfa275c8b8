"""Boosted trees and a randomised forest."""

from collections.abc import Iterator

import lightgbm

import mixprop_bridge as mp


def fit_boosted(training: mp.Training) -> mp.Scorer:
    parameters = {
        "objective": "binary",
        "num_leaves": 12,
        "learning_rate": 0.15,
        "extra_trees": True,
        "min_data_in_leaf": 5,
        "lambda_l2": 3,
        "max_bin": 31,
        "num_threads": 1,
        "force_col_wise": True,
        "verbose": -1,
        "seed": int(training.rng.integers(2**31)),
    }
    data = lightgbm.Dataset(training.features.matrix, training.is_reference.astype(float))
    model = lightgbm.train(parameters, data, 40, keep_training_booster=True)
    return lambda features: model.predict(features.matrix, num_threads=1)


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(name="trees.boosted", fit=fit_boosted)
