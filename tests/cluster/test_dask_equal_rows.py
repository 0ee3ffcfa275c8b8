"""Copies of reference rows, and repeated rows, in partitions."""

import numpy as np
import pandas as pd
import pytest

import mixprop_bridge as mp
from misses import assert_covers
from mixprop_bridge.sieve import study
from mixprop_bridge.sieve.novelty import masking
from parts import MEMORY, cut, estimate, large, lazily
from toys import MEANS, normals

pytestmark = pytest.mark.usefixtures("one_thread")


def test_the_bound_covers_if_the_reference_was_taken_from_the_mixture(monkeypatch):
    monkeypatch.setattr(study, "MAX_POOLED", 100)
    monkeypatch.setattr(study, "_LEAST_TO_HOLD_OUT", 50)
    results = []
    for seed in range(30):
        samples, truth = large(0.5, 20, 600, seed=seed)
        is_known = truth & (np.random.default_rng([seed, 1]).random(600) < 0.5)
        samples["reference"] = samples["mixture"][is_known]
        results.append(estimate(lazily(samples, 2), families=[MEMORY], confidence=0.8))
        n_left = 600 - is_known.sum()
        assert results[-1].n_copies == is_known.sum()
        assert results[-1].evidence.order.n_mixture == n_left - n_left // 3
    assert_covers([result.upper for result in results], 0.5, 0.2)
    assert np.mean([result.upper for result in results]) < 0.62


def test_copies_are_found_though_the_sample_has_too_few_of_them():
    samples, _ = large(n_mixture=600_000)
    samples["mixture"] = pd.concat([samples["mixture"], samples["reference"][:200]])
    result = estimate(samples)
    assert (result.n_copies, result.proven) == (200, True)


@pytest.mark.parametrize("kind", ["rounded", "repeating", "twice"])
def test_copies_are_those_found_in_memory(kind):
    mixture, reference = large(n_reference=6000)[0].values()
    if kind == "rounded":
        mixture, reference = pd.concat([mixture, reference]), reference.round(4)
    elif kind == "repeating":
        reference = pd.concat([reference, reference[:300]])
        mixture = pd.concat([mixture, reference[:3000]])
    else:
        reference = mixture
    options = {"families": [MEANS], "n_jobs": 1}
    here = mp.estimate(mixture=mixture, reference=reference, **options)
    for lazy in (cut(mixture), mixture):
        there = mp.estimate(mixture=lazy, reference=cut(reference), **options)
        assert (there.n_copies, there.proven) == (here.n_copies, here.proven)
        assert "copies of reference rows" in there.notes[-1] == here.notes[-1]
        assert there.kappa == pytest.approx(here.kappa, abs=0.015)


def test_repeated_rows_are_noticed():
    samples, _ = large(n_reference=1000)
    samples["reference"] = pd.concat([samples["reference"]] * 3)
    assert estimate(samples).notes[0].startswith("Many rows repeat")


def test_novelties_keep_their_rate_without_repeats_and_copies(monkeypatch):
    monkeypatch.setattr(masking, "MAX_MASKED", 2000)
    samples, ordinary = normals(0.95, 1000, 60_000)
    mixture = pd.concat([samples["mixture"], samples["reference"]])
    reference = pd.concat([samples["reference"]] * 3)
    result = mp.find_novelties(
        mixture=cut(mixture), reference=cut(reference), families=[MEANS], n_jobs=1
    )
    assert result.notes == [
        "Dropped 2,000 reference rows that repeat other reference rows.",
        "1,000 copies of reference rows were taken as ordinary.",
    ]
    assert (result.n_reference, result.n_mixture) == (1000, 61_000)
    rows = result.rows.compute()
    novel = rows["novel"].to_numpy()[:60_000]
    assert novel.sum() == result.n_novel
    assert novel[~ordinary].mean() > 0.95
    assert ordinary[novel].mean() < 0.2
    assert rows.iloc[60_000:].drop_duplicates().to_numpy().tolist() == [[False, 1, 60_001]]
