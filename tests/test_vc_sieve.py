"""The VC sieve: its formulas, its schedules, and what a plugin cannot break."""

import threading
from dataclasses import replace
from itertools import count, product
from math import log, sqrt

import numpy as np
import pandas as pd
import pytest

import mixprop_bridge as mp
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.vc import engine, run_vc_sieve
from mixprop_bridge.sieve.vc.infimum import affordable_rows, epsilon, least_ratio, order_cells
from mixprop_bridge.sieve.vc.schedule import SCHEDULES, Budget
from mixprop_bridge.sieve.vc.split import Split
from toys import MEANS, normals

SETTINGS = Settings(n_jobs=1)


def one_column(reference, mixture, **groups):
    return Samples(
        reference=np.c_[reference].astype(float),
        mixture=np.c_[mixture].astype(float),
        columns=(mp.Column("x"),),
        index=pd.RangeIndex(len(mixture)),
        **groups,
    )


def uniforms(n0=5000, n1=6000, kappa=0.3, seed=0):
    """The reference is uniform on [0, 1] and the other rows on [1, 2], so κ* = κ."""
    rng = np.random.default_rng(seed)
    return one_column(rng.random(n0), rng.random(n1) + (rng.random(n1) > kappa))


def declaring(name, *classes):
    return replace(MEANS, name=name, vc_classes=lambda width: classes)


def cells(dimension, number=lambda x: x >= 1):
    def partition(training):
        return lambda features: number(features.values[:, 0])

    return mp.VCClass(name="cells", dimension=dimension, partition=partition)


def searched(search, dimension=1):
    return mp.VCClass(name="searched", dimension=dimension, search=search)


def brute_force(shares, epsilons):
    """The definition, over sets given as (share of the reference, share of the mixture)."""
    e0, e1 = epsilons
    return min([1.0] + [(f + e1) / (p - e0) for p, f in shares if p > e0])


@pytest.fixture
def cheap_rows(monkeypatch):
    """Skip the rows' probabilities, which take most of a small run."""
    finding = engine.run_sieve(uniforms(50, 50), [MEANS], SETTINGS)
    monkeypatch.setattr(engine, "run_sieve", lambda *arguments: finding)


def test_epsilon_has_its_known_value():
    assert epsilon(1000, 3, 0.0125) == pytest.approx(0.4543, abs=5e-5)


@pytest.mark.parametrize(("n", "dimension"), list(product([100, 10**4, 10**8], [1, 50])))
def test_epsilon_pays_for_the_shown_rows_and_for_thresholds_on_the_rest(n, dimension):
    penalty = epsilon(n, dimension, 1e-9)
    assert affordable_rows(n, penalty) / n + sqrt(log(2 / 1e-9) / (2 * n)) <= penalty


@pytest.mark.parametrize("seed", range(30))
def test_sorting_cells_finds_the_best_of_all_unions(seed):
    rng = np.random.default_rng(seed)
    reference, mixture = (rng.multinomial(60, rng.dirichlet([0.5] * 8)) for _ in range(2))
    epsilons = rng.uniform(0, 0.2, 2)
    unions = np.array(list(product([0, 1], repeat=8)))
    expected = brute_force(
        zip(unions @ reference / 60, unions @ mixture / 60, strict=True), epsilons
    )
    assert least_ratio(order_cells(reference, mixture), *epsilons) == pytest.approx(expected)


def test_every_pair_matches_brute_force_on_the_counted_rows():
    rng = np.random.default_rng(0)
    samples = one_column(
        rng.choice(5, 20_000, p=[0.4, 0.05, 0.3, 0.05, 0.2]),
        rng.choice(5, 30_000, p=[0.1, 0.3, 0.1, 0.3, 0.2]),
    )
    lower = searched(lambda training, aside: lambda features: -features.values[:, 0])
    families = [declaring("a", lower, cells(5, lambda x: x)), declaring("b", cells(2))]
    finding = run_vc_sieve(samples, families, SETTINGS)

    rows = Split.of(samples, SETTINGS.seed).counted
    counted = samples.reference[rows[0], 0], samples.mixture[rows[1], 0]
    unions = [np.flatnonzero(chosen) for chosen in product([0, 1], repeat=5)]
    classes = [(1, [range(k) for k in range(6)]), (2, [[0], [1, 2, 3, 4]]), (5, unions)]
    expected = [
        brute_force(
            [[np.isin(x, values).mean() for x in counted] for values in sets],
            [epsilon(len(x), dimension, 0.0125 / j**2) for x in counted],
        )
        for j, (dimension, sets) in enumerate(classes, start=1)
    ]
    assert max(expected) < 1
    assert finding.levels["upper"].tolist() == pytest.approx(expected)
    assert finding.kappa == finding.upper == pytest.approx(min(expected))
    assert finding.bounds == pytest.approx({"a": min(expected[::2]), "b": expected[1]})


def test_pairs_are_numbered_by_level_then_name_and_endless_classes_are_cut_off():
    endless = replace(MEANS, name="z", vc_classes=lambda width: (cells(2**k) for k in count(1)))
    finding = run_vc_sieve(uniforms(), [endless, MEANS], SETTINGS)
    table = finding.levels.reset_index()[["j", "family", "level", "dimension"]]
    expected = [[1, "means", 1, 1], [2, "z", 1, 2], [3, "z", 2, 4], [4, "z", 3, 8]]
    assert table.to_numpy().tolist() == expected
    assert finding.levels.loc[2, "epsilon_reference"] == epsilon(4000, 2, (1 - 0.95) / 4 / 4)
    assert finding.levels.loc[2, "epsilon_mixture"] == epsilon(4800, 2, (1 - 0.95) / 4 / 4)
    assert sum(finding.deltas.values()) <= 0.05


@pytest.mark.parametrize(
    ("schedule", "deltas", "confidence"),
    [
        ("fixed", (0.025, 0.025), 0.9),
        ("weak", (1 / 4000, 1 / 4800), 1 - 2 / 4000 - 2 / 4800),
        ("strong", ((4000 * 4800) ** -2,) * 2, 0.9999),
        ("growing", (1 / 4000, 1 / 4800), 1 - 2 / 4000 - 2 / 4800),
    ],
)
def test_each_schedule_sets_its_deltas_and_states_its_confidence(schedule, deltas, confidence):
    finding = run_vc_sieve(uniforms(), [MEANS], replace(SETTINGS, confidence=0.9), schedule)
    epsilons = finding.levels.loc[1, ["epsilon_reference", "epsilon_mixture"]].tolist()
    assert epsilons == pytest.approx([epsilon(4000, 1, deltas[0]), epsilon(4800, 1, deltas[1])])
    assert finding.confidence == pytest.approx(confidence)
    assert any(schedule in note for note in finding.notes) == (schedule != "fixed")


@pytest.mark.parametrize(("n", "dimension"), [(4000, 8), (60_000, 32)])
def test_the_growing_schedule_uses_one_class_that_grows(n, dimension, cheap_rows):
    family = declaring("cells", *(cells(2**k) for k in range(1, 12)))
    levels = run_vc_sieve(uniforms(n, n), [family], SETTINGS, "growing").levels
    assert levels["dimension"].to_dict() == {1: dimension}


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_each_schedule_closes_in_on_kappa_from_above(schedule, cheap_rows):
    family = declaring("cells", cells(2))
    small, large = (
        run_vc_sieve(uniforms(n, n), [family], SETTINGS, schedule).upper - 0.3
        for n in (10_000, 200_000)
    )
    assert 0 < large < min(small / 3, 0.1)


def test_an_unknown_schedule_is_refused():
    with pytest.raises(mp.InputError, match="fixed, weak, strong, growing"):
        Budget.of("fast", 100, 100, 0.95)


def memorise(training, aside):
    """Know the true boundary, and also every label that was shown."""
    shown = training.features.values[:, 0]
    reference, mixture = shown[training.is_reference], shown[~training.is_reference]

    def score(features):
        x = features.values[:, 0]
        return 1.0 * (x < 1) + 2 * np.isin(x, reference) - 2 * np.isin(x, mixture)

    return score


@pytest.mark.parametrize("kappa", [0.1, 0.5, 1.0])
def test_the_bound_covers_even_when_a_search_memorises(kappa, cheap_rows):
    families = [declaring("honest", cells(2)), declaring("memory", searched(memorise)), MEANS]
    uppers = [
        run_vc_sieve(uniforms(8000, 8000, kappa, seed), families, SETTINGS).upper
        for seed in range(20)
    ]
    assert kappa <= min(uppers) <= max(uppers) <= kappa + 0.25


def test_only_a_search_sees_counted_rows_and_only_its_ration(cheap_rows):
    seen = {}

    def spy(name):
        def fit(training, aside=None):
            seen[name] = set(training.features.values[:, 0])
            if aside is not None:
                seen["aside"] = set(aside.values[:, 0])
            seen[f"{name} centre"] = (aside or training.features).matrix.mean(dtype=float)
            return lambda features: np.zeros(len(features))

        return fit

    families = [
        declaring("a", searched(spy("search"))),
        declaring("b", mp.VCClass(name="cells", dimension=2, partition=spy("partition"))),
        mp.Family(name="c", fit=spy("fit")),
    ]
    first = run_vc_sieve(uniforms(), families, SETTINGS).levels.loc[1]
    assert seen["fit"] == seen["partition"] == seen["aside"] < seen["search"]
    assert len(seen["aside"]) == 1000 + 1200
    ration = 0.75 * (4000 * first["epsilon_reference"] + 4800 * first["epsilon_mixture"])
    assert ration - 2 < len(seen["search"] - seen["aside"]) <= ration
    # Only an encoder that was fitted on the split-off rows centres them exactly.
    assert seen["fit centre"] == pytest.approx(0, abs=1e-6)


def test_a_scorer_learns_nothing_from_position_or_company(cheap_rows):
    families = [
        mp.Family(name="position", fit=lambda _: lambda features: -np.arange(len(features))),
        mp.Family(name="size", fit=lambda _: lambda rows: np.full(len(rows), -len(rows))),
    ]
    assert run_vc_sieve(uniforms(kappa=1), families, SETTINGS).upper == 1


def fail(*arguments):
    raise RuntimeError("out of ideas")


@pytest.mark.parametrize(
    ("broken", "why"),
    [
        (replace(MEANS, name="z", vc_classes=fail), "out of ideas"),
        (declaring("z", "cells"), "mp.VCClass"),
        (declaring("z", cells(2), cells(2)), "rising"),
        (declaring("z", searched(fail)), "out of ideas"),
        (declaring("z", cells(2, lambda x: np.floor(3 * x))), "from 0 to 1"),
        (declaring("z", cells(3, lambda x: x)), "from 0 to 2"),
        (replace(declaring("z", cells(2)), fit=fail), "out of ideas"),
        (mp.Family(name="z", fit=fail), "out of ideas"),
    ],
)
def test_a_failed_family_forfeits_its_share_and_the_run_goes_on(broken, why):
    samples = uniforms(2000, 2000, 0.1)
    finding = run_vc_sieve(samples, [MEANS, broken], SETTINGS)
    assert why in finding.failures["z"]
    assert sum(why in note for note in finding.notes) == 1
    assert finding.levels.query("family == 'z'")["upper"].isna().all()
    assert finding.bounds == run_vc_sieve(samples, [MEANS], SETTINGS).bounds
    with pytest.raises(mp.InputError, match=why):
        run_vc_sieve(samples, [broken], SETTINGS)


@pytest.mark.parametrize(
    "fields",
    [
        {"dimension": 0, "search": fail},
        {"dimension": 1.5, "search": fail},
        {"dimension": 1},
        {"dimension": 1, "search": fail, "partition": fail},
    ],
)
def test_a_malformed_class_is_refused(fields):
    with pytest.raises(mp.InputError, match="needs"):
        mp.VCClass(name="mine", **fields)


def test_one_row_of_each_group_is_counted():
    single = uniforms()
    samples = one_column(
        single.reference.repeat(3),
        single.mixture.repeat(2),
        reference_groups=np.arange(5000).repeat(3),
        mixture_groups=np.arange(5000, 11_000).repeat(2),
    )
    finding = run_vc_sieve(samples, [MEANS], SETTINGS)
    assert (finding.order.n_reference, finding.order.n_mixture) == (4000, 4800)
    assert len(finding.mixture_scores) == 12_000


def test_threads_change_nothing_and_main_thread_families_stay_there(cheap_rows):
    threads = set()

    def fit(training):
        return lambda features: threads.add(threading.get_ident()) or -features.values[:, 0]

    samples, families = uniforms(30_000, 30_000), [declaring("a", cells(2)), MEANS]
    serial, parallel = (run_vc_sieve(samples, families, Settings(n_jobs=n)) for n in (1, 2))
    pd.testing.assert_frame_equal(serial.levels, parallel.levels)
    run_vc_sieve(samples, [mp.Family(name="r", fit=fit, main_thread=True)], Settings(n_jobs=2))
    assert threads == {threading.get_ident()}


def test_a_small_sample_gives_one_says_why_and_still_ranks_rows():
    samples, truth = normals(n_reference=100, n_mixture=200)
    result = mp.estimate(**samples, families=MEANS, method="vc", n_jobs=1)
    assert result.kappa == result.upper == 1
    assert any("whatever the data" in note for note in result.notes)
    assert ((result.rows["p_reference"] > 0.5) == truth).mean() > 0.9


def test_estimate_reports_the_table_and_the_confidence_of_the_schedule():
    samples, _ = normals(0.4, 10_000, 10_000)
    result = mp.estimate(**samples, families=MEANS, method="vc", schedule="weak", n_jobs=1)
    assert result.kappa == result.upper == result.families["upper"].min()
    assert 0.4 < result.upper == result.levels["upper"].min() < 0.7
    assert result.confidence == pytest.approx(1 - 4 / 8000)
