"""Trees. They win on thresholds, categories and interactions among a few columns."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

import mixprop_bridge as mp
from mixprop_families import vc
from mixprop_families.columns import Screen
from mixprop_families.logistic import derivatives, probability, starting_logit

_FEWEST_ROUNDS, _ROWS_PER_ROUND = 22, 500
# Without a ceiling every wrong label pulls in full, and long steps would chase it.
_TOTAL_RATE, _RATE_WITHOUT_CEILING = 7.5, 4
_BOOSTING = {
    "num_leaves": 12,
    "extra_trees": True,
    "min_data_in_leaf": 5,
    "lambda_l2": 1,
    "max_bin": 31,
    "min_data_in_bin": 1,
    "enable_bundle": False,
    "feature_pre_filter": False,
    "force_row_wise": True,
    "deterministic": True,
    "verbose": -1,
}
_MAX_SPARSE_COLUMNS = 1000


def fit_boosted(training: mp.Training) -> mp.Scorer:
    """Boost small trees with random cuts, on the likelihood in `logistic`."""
    import lightgbm

    design, start, threads = _design(training), starting_logit(training), training.n_threads

    def objective(logits: NDArray[Any], _: object) -> tuple[NDArray[Any], NDArray[Any]]:
        slope, information = derivatives(probability(logits + start), training)
        return slope, information + 1e-3

    n_rounds = _FEWEST_ROUNDS + len(training.features) // _ROWS_PER_ROUND
    total_rate = _TOTAL_RATE if training.ceiling < 1 else _RATE_WITHOUT_CEILING
    parameters = _BOOSTING | {
        "objective": objective,
        "learning_rate": total_rate / n_rounds,
        "seed": int(training.rng.integers(2**31)),
        "num_threads": threads,
    }
    rows = design(training.features)
    if not (rows.max(axis=0) != rows.min(axis=0)).sum():  # LightGBM refuses constant tables
        return lambda features: np.zeros(len(features))
    data = lightgbm.Dataset(rows, training.is_reference)
    model = lightgbm.train(parameters, data, n_rounds, keep_training_booster=True)
    return lambda features: probability(
        np.asarray(model.predict(design(features), num_threads=threads)) + start
    )


def fit_forest(training: mp.Training) -> mp.Scorer:
    """Average deep, extremely randomised trees."""
    from sklearn.ensemble import ExtraTreesRegressor

    design = _design(training)
    forest = ExtraTreesRegressor(
        100, min_samples_leaf=3, max_features=0.33, random_state=int(training.rng.integers(2**31))
    ).fit(design(training.features), training.is_reference)
    return lambda features: forest.predict(design(features))


def _design(training: mp.Training) -> Callable[[mp.Features], Any]:
    """Trees read the screened matrix, or the columns of a sparse table that differ most."""
    values = training.features.values
    if not sparse.issparse(values):
        return Screen.of(training)
    filled = (values != 0).astype(np.float32)
    excess = (training.is_reference - training.is_reference.mean()) @ filled
    contrast = np.abs(excess) / np.sqrt(filled.sum(axis=0) + 1)
    n_kept = min(_MAX_SPARSE_COLUMNS, 100 + len(training.features) // 10)
    kept = np.argsort(-contrast, kind="stable")[:n_kept]

    def design(features: mp.Features) -> Any:
        rows = sparse.csr_matrix(features.values[:, kept], dtype=np.float32)
        rows.data = np.nan_to_num(rows.data)
        rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        return rows

    return design


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(
        name="trees.boosted",
        fit=fit_boosted,
        description="Gradient-boosted trees with random cuts",
        vc_classes=vc.tree_classes,
        max_rows=16_000,
    )
    yield mp.Family(
        name="trees.forest",
        fit=fit_forest,
        description="A forest of deep, extremely randomised trees",
        default=False,
        max_rows=8_000,
    )
