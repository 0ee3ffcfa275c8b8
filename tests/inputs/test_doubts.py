"""Where a difference may be clerical or real, the headline names it and gives both figures."""

import numpy as np
import pandas as pd
import pytest

import mixprop_bridge as mp
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.suspects import find_suspects
from toys import normals


def _fit_bins(training):
    """Naive Bayes on ten bins: cheap, and it sees a change in any one column."""
    rows = np.nan_to_num(training.features.values, nan=1e30)
    cuts = np.quantile(rows, np.linspace(0.1, 0.9, 9), axis=0, method="lower")

    def cells(features):
        values = np.nan_to_num(features.values, nan=1e30)
        bins = (values[:, None] >= cuts).sum(axis=1) + (values[:, None] > cuts).sum(axis=1)
        return bins + 19 * np.arange(values.shape[1])

    own, other = (
        np.bincount(cells(training.features)[side].ravel(), minlength=19 * rows.shape[1]) + 0.5
        for side in (training.is_reference, ~training.is_reference)
    )
    return lambda features: np.log(own / other)[cells(features)].sum(axis=1)


BINS = mp.Family(name="bins", fit=_fit_bins)


@pytest.fixture
def tables():
    rng = np.random.default_rng(1)
    return {
        side: table.assign(
            dose=rng.normal(50, 10, len(table)),
            height=rng.normal(170, 9, len(table)).round(),
            colour=rng.choice(["blue", "green", "red"], len(table)),
        )
        for side, table in normals(0.5, 400, 800)[0].items()
    }


def some(table):
    return np.arange(len(table)) % 5 < 2


FAULTS = {
    "unit": (["dose"], lambda table: table.assign(dose=table.dose * 1000)),
    "unit of a count": (["height"], lambda table: table.assign(height=table.height // 2.54)),
    "unit about zero": (["x1"], lambda table: table.assign(x1=table.x1 * 30)),
    "renamed level": (["colour"], lambda table: table.replace({"red": "crimson"})),
    "several": (["dose", "x2"], lambda table: table.assign(dose=table.dose * 9, x2=table.x2 + 99)),
}
GAPS = {
    "gaps": (["dose"], lambda table: table.assign(dose=table.dose.mask(some(table)))),
    "-999": (["dose"], lambda table: table.assign(dose=table.dose.mask(some(table), -999))),
    "0": (["dose"], lambda table: table.assign(dose=table.dose.mask(some(table), 0))),
    "-1": (["height"], lambda table: table.assign(height=table.height.mask(some(table), -1))),
    "unknown": (["colour"], lambda t: t.assign(colour=t.colour.mask(some(t), "Unknown"))),
    "case": (["colour"], lambda t: t.assign(colour=t.colour.mask(some(t), t.colour.str.upper()))),
}


@pytest.mark.parametrize("side", ["mixture", "reference"])
@pytest.mark.parametrize("fault", FAULTS | GAPS)
def test_the_headline_names_the_columns_and_both_figures(tables, fault, side):
    columns, spoil = (FAULTS | GAPS)[fault]
    result = mp.estimate(**tables | {side: spoil(tables[side])}, families=BINS, n_jobs=1)
    (doubt,) = result.doubts
    assert list(doubt.columns) == columns
    without = mp.estimate(**tables, ignore=columns, families=BINS, n_jobs=1)
    assert (doubt.kappa, doubt.upper) == (without.kappa, without.upper)
    headline = result.summary().splitlines()[0]
    assert headline in result.notes
    for part in (f"κ is {result.kappa:.2f}", f"{doubt.kappa:.2f}", f"ignore={columns}"):
        assert part in headline


def test_gaps_coded_as_zero_on_one_side_are_doubted(tables):
    for table, code in zip(tables.values(), (0, np.nan), strict=True):
        table["dose"] = table["dose"].mask(some(table), code)
    assert mp.estimate(**tables, families=BINS).doubts[0].columns == ("dose",)


def test_a_unit_that_shows_only_beside_another_column_is_doubted():
    rng = np.random.default_rng(0)
    weights = [rng.lognormal(size=size) for size in (800, 400)]
    mixture, reference = (
        pd.DataFrame({"before": kilos, "after": unit * kilos * rng.normal(1, 0.02, len(kilos))})
        for kilos, unit in zip(weights, (1, 2.2), strict=True)
    )

    def fit(training):
        return lambda features: features.values[:, -1] / features.values[:, 0]

    result = mp.estimate(
        mixture=mixture, reference=reference, families=mp.Family(name="r", fit=fit)
    )
    assert result.doubts[0].columns == ("after",)


def test_keep_settles_a_doubt(tables):
    tables["mixture"]["dose"] *= 1000
    result = mp.estimate(**tables, families=BINS, keep=["dose"])
    assert result.upper < 0.05
    assert not result.doubts


def test_a_difference_in_every_column_has_no_second_figure():
    tables, _ = normals()
    result = mp.estimate(**tables | {"mixture": tables["mixture"] + 50}, families=BINS)
    assert result.doubts[0].kappa is None
    assert "every column separates" in result.summary().splitlines()[0]


@pytest.mark.parametrize("sides", [["reference"], ["mixture", "reference"]])
def test_repeated_rows_are_doubted_and_not_removed(tables, sides):
    once = mp.estimate(**tables, families=BINS)
    repeated = tables | {side: pd.concat([tables[side]] * 5) for side in sides}
    result = mp.estimate(**repeated, families=BINS)
    assert result.n_reference == 2000
    assert (result.doubts[0].kappa, result.doubts[0].upper) == (once.kappa, once.upper)
    assert "repeated rows" in result.summary().splitlines()[0]


def test_data_with_few_possible_rows_is_not_doubted():
    tables, _ = normals(0.2, 1000, 2000)
    assert not mp.estimate(**{s: t.round() for s, t in tables.items()}, families=BINS).doubts


def test_an_ordinary_run_is_not_refitted(tables, monkeypatch):
    from mixprop_bridge.tasks import estimate as module

    runs = []
    run_sieve = module.run_sieve
    monkeypatch.setattr(module, "run_sieve", lambda *args: runs.append(1) or run_sieve(*args))
    gappy = {side: GAPS["gaps"][1](table) for side, table in tables.items()}
    assert not mp.estimate(**gappy, families=BINS).notes
    assert len(runs) == 1


def test_a_gap_code_among_real_values_is_suspected(tables):
    wide = {side: table.assign(x1=1000 * table.x1) for side, table in tables.items()}
    coded = wide["reference"].assign(x1=lambda table: table.x1.mask(some(table), -999))
    (suspect,) = find_suspects(prepare(**wide | {"reference": coded}), None, kappa=0.3)
    assert suspect.columns == ("x1",)


@pytest.mark.parametrize(("n_reference", "n_suspects"), [(100, 1), (1000, 0)])
def test_what_counts_as_zero_depends_on_the_reference(n_reference, n_suspects):
    samples = prepare(**normals(0.5, n_reference, 800)[0])
    assert len(find_suspects(samples, None, kappa=0.02)) == n_suspects
