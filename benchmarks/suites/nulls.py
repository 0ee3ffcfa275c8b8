"""The share of true nulls among p-values, beside Storey's estimator at λ = 0.5."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

import mixprop_bridge as mp
from benchmarks.harness import Options

_N_TESTS = 2000
_EFFECTS = {
    "z = 1.5": lambda rng: 1.5,
    "z = 3": lambda rng: 3.0,
    "z ~ N(0, 3²)": lambda rng: rng.normal(0, 3, _N_TESTS),
}


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    rng, rows = np.random.default_rng(0), []
    for share, effect, _ in product((0.5, 0.8, 0.95), _EFFECTS, range(5 if options.quick else 200)):
        is_null = rng.random(_N_TESTS) < share
        z = rng.normal(size=_N_TESTS) + ~is_null * _EFFECTS[effect](rng)
        p = 2 * stats.norm.sf(np.abs(z))
        ours = mp.estimate_from_scores(mixture=p, reference=stats.uniform()).kappa
        storey = min(1, 2 * np.mean(p > 0.5))
        rows.append((share, effect, (ours - share) ** 2, (storey - share) ** 2))
    squares = pd.DataFrame(rows, columns=["π0", "effects", "ours", "Storey"])
    table = np.sqrt(squares.groupby(["π0", "effects"]).mean())
    table["ratio (target ≤ 1)"] = table["ours"] / table["Storey"]
    yield f"RMSE of the share of true nulls among {_N_TESTS:,} two-sided tests", table
