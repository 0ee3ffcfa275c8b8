"""`groups=` on partitions."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

import mixprop_bridge as mp
from misses import assert_covers
from mixprop_bridge.data.cluster import keys, partitions
from mixprop_bridge.data.cluster.groups import choose_rows
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.sieve import study
from parts import MEMORY, cut, estimate, joined, lazily
from toys import MEANS, normals

pytestmark = pytest.mark.usefixtures("one_thread")


def visits(kappa, n_reference, n_mixture, *, seed=0, shift=6.0):
    """Patients of the other kind have four near-identical rows and the rest two, far apart."""
    patients, truth = normals(kappa, n_reference, n_mixture, seed=seed, shift=shift)
    patients["mixture"]["patient"] = np.arange(n_mixture)
    patients["reference"]["patient"] = n_mixture + np.arange(n_reference)
    mixture, reference = patients.values()
    rows = {"mixture": [mixture, mixture[~truth]] * 2, "reference": [reference] * 2}
    rng = np.random.default_rng([seed, 1])
    tables = {name: pd.concat(parts, ignore_index=True) for name, parts in rows.items()}
    for table in tables.values():
        table["x2"] += rng.normal(0, 0.01, len(table))
    return tables, truth


def test_the_bound_covers_the_share_of_subjects_with_a_family_that_remembers(monkeypatch):
    monkeypatch.setattr(study, "MAX_POOLED", 100)
    monkeypatch.setattr(study, "_LEAST_TO_HOLD_OUT", 50)
    options = {"families": [MEMORY], "confidence": 0.8, "groups": "patient"}
    results = [
        estimate(lazily(visits(0.5, 240, 300, seed=seed)[0], 2), **options) for seed in range(40)
    ]
    assert {result.evidence.order.n_mixture for result in results} == {200}
    assert_covers([result.upper for result in results], 0.5, 0.2)
    assert np.mean([result.upper for result in results]) < 0.65


def test_each_of_a_subjects_rows_is_as_likely_to_stand_for_it(monkeypatch):
    monkeypatch.setattr(partitions, "_PARTS_IN_FOLD", 2)
    table = pd.DataFrame({"who": np.tile(np.arange(1000), 5), "visit": np.arange(5000) // 1000})
    # A subject is the same however a partition spells its number.
    parts = [table[:3000], table[:0], table[3000:4000].astype({"who": str}), table[4000:] * 1.0]
    mixture = Partitions.of(joined(parts), "mixture")
    reference = Partitions.of(table.assign(who=-1 - table["who"]), "reference")
    for rows in choose_rows(reference, mixture, "who", np.random.default_rng(0))[:2]:
        chosen = rows.compute().cells.astype(float)
        assert len(chosen) == chosen["who"].nunique() == 1000
        assert chisquare(np.bincount(chosen["visit"].astype(int), minlength=5)).pvalue > 1e-3


def test_long_numbers_that_round_to_one_float_are_different_subjects():
    mixture, reference = (
        Partitions.of(cut(pd.DataFrame({"who": first + np.arange(100) // 2})), "table")
        for first in (2**60, 2**60 + 50)
    )
    chosen = choose_rows(reference, mixture, "who", np.random.default_rng(0))
    assert (len(chosen.reference), len(chosen.mixture), chosen.notes) == (50, 50, [])


def test_counts_and_notes_are_those_in_memory():
    samples, truth = visits(0.4, 3000, 20_000)
    samples["reference"]["patient"] -= 500
    there = estimate(samples, groups="patient")
    here = mp.estimate(**samples, families=[MEANS], groups="patient", n_jobs=1)
    assert there.kappa == pytest.approx(truth.mean(), abs=0.015)
    for name in ("n_groups", "n_mixture", "n_reference", "notes"):
        assert getattr(there, name) == getattr(here, name)
    assert "500 groups of 'patient' are in both samples" in there.notes[0]
    assert (there.rows.compute() - here.rows)["p_reference"].abs().mean() < 0.02


def test_no_row_is_scored_by_a_blend_that_saw_its_subject(monkeypatch):
    monkeypatch.setattr(study, "MAX_POOLED", 1000)
    samples, _ = visits(0.5, 400, 600, shift=2)
    rows = estimate(samples, groups="patient", families=[MEMORY]).rows.compute()
    by_patient = rows["p_reference"].groupby(samples["mixture"]["patient"])
    assert (by_patient.max() - by_patient.min()).mean() < 0.02 < by_patient.mean().std()


def test_gaps_too_few_subjects_and_too_many_are_refused(monkeypatch):
    samples, _ = visits(0.4, 3000, 20_000)
    mixture = samples["mixture"]
    for patients, message in (
        (mixture["patient"].drop(7), "which names the groups, has 1 gaps"),
        (mixture["patient"] % 5, "too few groups: 5"),
    ):
        with pytest.raises(mp.InputError, match=message):
            estimate(samples | {"mixture": mixture.assign(patient=patients)}, groups="patient")
    with pytest.raises(mp.InputError, match="Did you mean 'patient'"):
        estimate(samples, groups="patients")
    monkeypatch.setattr(keys, "MOST_KEYS", 19_999)
    with pytest.raises(mp.InputError, match="the limit is 19,999 groups"):
        estimate(samples | {"mixture": cut(mixture, 8)}, groups="patient")
