import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mixprop_bridge as mp
from toys import MEANS, normals

SAMPLES = normals(shift=4)[0]
CHEAP = {"families": [MEANS], "n_jobs": 1}


def fail(training):
    raise ValueError("no")


def from_scores(n_mixture, rounding=lambda scores: scores):
    rng = np.random.default_rng(0)
    mixture = rng.normal(size=n_mixture) - 6 * (rng.random(n_mixture) > 0.4)
    return mp.estimate_from_scores(
        mixture=rounding(mixture), reference=rounding(rng.normal(size=n_mixture // 2))
    )


def p_values():
    rng = np.random.default_rng(0)
    mixture = np.r_[rng.random(400), rng.random(600) / 1000]
    return mp.estimate_from_scores(mixture=mixture, reference=stats.uniform())


def with_groups():
    grouped = {
        name: table.assign(subject=[f"{name} {row // 2}" for row in range(len(table))])
        for name, table in SAMPLES.items()
    }
    return mp.estimate(**grouped, groups="subject", **CHEAP)


def with_copies():
    mixture = pd.concat([SAMPLES["mixture"], SAMPLES["reference"][:200]])
    return mp.estimate(mixture=mixture, reference=SAMPLES["reference"], **CHEAP)


ESTIMATES = {
    "tables": lambda: mp.estimate(**SAMPLES, **CHEAP),
    "failed": lambda: mp.estimate(**SAMPLES, families=[MEANS, mp.Family(name="bad", fit=fail)]),
    "vc": lambda: mp.estimate(**SAMPLES, method="vc", **CHEAP),
    "strata": lambda: mp.estimate(**SAMPLES, strata="auto", **CHEAP),
    "groups": with_groups,
    "copies": with_copies,
    "p-values": p_values,
    "two scores": lambda: from_scores(1000, lambda scores: scores > -3),
    "one score": lambda: from_scores(100, np.zeros_like),
    "far-out score": lambda: from_scores(1000, lambda scores: np.r_[-1e12, scores]),
    "a million rows": lambda: from_scores(10**6),
}


@pytest.fixture(scope="session", params=ESTIMATES)
def estimate(request):
    """Every kind of estimate in turn."""
    return ESTIMATES[request.param]()
