"""The answer depends on the data, the families and `rng`, and on nothing else."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier

import mixprop_bridge as mp
from toys import MEANS, normals


def messy(rows):
    return rows.assign(
        x1=rows["x1"].where(rows["x1"] < 1), x2=np.where(rows["x2"] > 0, "up", "down")
    )


SAMPLES = {name: messy(rows) for name, rows in normals(0.4, 100, 200, shift=3)[0].items()}


def fit_at_random(training):
    direction = training.rng.normal(size=training.features.matrix.shape[1])
    return lambda features: features.matrix @ direction


FAMILIES = [MEANS, *(mp.Family(name=name, fit=fit_at_random) for name in ("one", "other"))]


class Plugin:
    def __init__(self, family):
        self.family = family

    @mp.hookimpl
    def mixprop_families(self):
        yield self.family


def run(samples=SAMPLES, **options):
    return mp.estimate(**samples, **{"families": FAMILIES, "n_jobs": 1, **options})


def assert_same(one, other):
    assert (one.kappa, one.upper) == (other.kappa, other.upper)
    pd.testing.assert_frame_equal(one.families, other.families, check_exact=True)
    pd.testing.assert_frame_equal(one.rows.sort_index(), other.rows.sort_index(), check_exact=True)


def test_load_order():
    plugins = [Plugin(family) for family in FAMILIES]
    assert_same(run(families=mp.Registry(plugins)), run(families=mp.Registry(plugins[::-1])))


def test_order_of_the_list():
    assert_same(run(), run(families=FAMILIES[::-1]))


@pytest.mark.parametrize(
    "families", [None, [*FAMILIES, ExtraTreesClassifier(3)]], ids=["built-in", "unseeded"]
)
def test_row_order_and_n_jobs(families):
    shuffled = {name: rows.sample(frac=1, random_state=0) for name, rows in SAMPLES.items()}
    assert_same(run(families=families), run(shuffled, families=families, n_jobs=3))


def test_row_order_with_groups():
    grouped = {
        name: rows.assign(subject=[f"{name} {at // 2}" for at in rows.index])
        for name, rows in SAMPLES.items()
    }
    backwards = {name: rows[::-1] for name, rows in grouped.items()}
    assert_same(run(grouped, groups="subject"), run(backwards, groups="subject"))


def test_fresh_randomness_can_be_repeated_from_the_recorded_seed():
    fresh = run(rng=None)
    assert_same(fresh, run(rng=fresh.run.seed))
    assert not fresh.rows.equals(run(rng=fresh.run.seed + 1).rows)


def test_a_main_thread_family_stays_there_whatever_n_jobs():
    threads = set()

    def fit(training):
        threads.add(threading.current_thread())
        scorer = MEANS.fit(training)
        return lambda features: threads.add(threading.current_thread()) or scorer(features)

    run(families=[replace(MEANS, fit=fit, main_thread=True), *FAMILIES[1:]], n_jobs=3)
    assert threads == {threading.current_thread()}
