"""The built-in classes are as small as they declare, and their searches find good sets."""

from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pytest

import mixprop_bridge as mp
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.vc import run_vc_sieve
from mixprop_families import vc
from mixprop_families.vc.shattering import most_shattered
from toys import MEANS, normals

DECLARATIONS = [vc.cell_classes, vc.tree_classes, vc.kernel_classes, vc.half_space_classes]


def features_of(values):
    return mp.Features(
        values, Encoder(values, [mp.Column(f"x{k}") for k in range(values.shape[1])])
    )


def training_on(features, seed=0):
    rng = np.random.default_rng(seed)
    return mp.Training(features=features, is_reference=rng.random(len(features)) < 0.5, rng=rng)


def noise(width):
    return features_of(np.random.default_rng(0).normal(size=(400, width)))


def dimensions(declare, width):
    return [declared.dimension for declared in islice(declare(width), 6)]


def test_counting_patterns_gives_known_dimensions():
    assert most_shattered(lambda m: m + 1) == 1  # half-lines
    assert most_shattered(lambda m: m * (m + 1) // 2 + 1) == 2  # intervals
    assert most_shattered(lambda m: m * m - m + 2) == 3  # half-planes


def test_declared_dimensions_have_their_known_values():
    assert dimensions(vc.cell_classes, 3) == [2, 4, 8, 16, 32, 64]
    assert dimensions(vc.kernel_classes, 3) == [5, 17, 65, 257]
    assert dimensions(vc.half_space_classes, 3) == [4]
    # 2**13 <= 100·(1 + 13 + 78), but 2**14 > 100·(1 + 14 + 91).
    assert dimensions(vc.half_space_classes, 100)[0] == 13
    # Stumps: 2**6 <= 4·3·6, but 2**7 > 4·3·7.
    assert dimensions(vc.tree_classes, 3)[0] == 6


@pytest.mark.parametrize("declare", DECLARATIONS)
def test_dimensions_rise_at_every_width(declare):
    for width in [*range(1, 40), 100, 256, 1000]:
        assert all(low < high for low, high in pairwise(dimensions(declare, width)))


@pytest.mark.parametrize("declare", [vc.tree_classes, vc.half_space_classes])
def test_the_first_class_is_not_declared_below_a_set_that_it_shatters(declare):
    # With a column for every way to divide 8 points in two, one cut shatters them.
    width = 2**7
    assert dimensions(declare, width)[0] >= 8


@pytest.mark.parametrize("decimals", [0, 6])
def test_grids_are_nested_and_within_their_dimension(decimals):
    features = features_of(noise(3).values.round(decimals))
    classes = list(islice(vc.cell_classes(3), 7))
    grids = [declared.partition(training_on(features))(features) for declared in classes]
    assert all(0 <= g.min() <= g.max() < c.dimension for g, c in zip(grids, classes, strict=True))
    for coarse, fine in pairwise(grids):
        assert (pd.Series(coarse).groupby(fine).nunique() == 1).all()
    assert len(set(grids[-1])) > 32


def test_a_grid_separates_values_however_unequal_their_shares():
    values = np.repeat([0.0, 1.0, 2.0], [5, 15, 380])
    features = features_of(values[:, None])
    _, four_cells = islice(vc.cell_classes(1), 2)
    assert len(set(four_cells.partition(training_on(features))(features))) == 3


def test_a_tree_has_no_more_leaves_than_declared():
    features = noise(3)
    for leaves, declared in zip((2, 4, 8), vc.tree_classes(3), strict=False):
        assert 1 < len(set(declared.search(training_on(features), features)(features))) <= leaves


def test_a_sparse_half_space_is_linear_in_so_many_columns():
    features = noise(60)
    for used, declared in zip((1, 2, 4), vc.half_space_classes(60), strict=False):
        scores = declared.search(training_on(features), features)(features)
        weights = np.linalg.lstsq(features.matrix, scores)[0]
        assert features.matrix @ weights == pytest.approx(scores, abs=1e-5)
        assert (np.abs(weights) > 1e-5).sum() == used


def test_kernel_scores_span_a_space_that_counted_rows_do_not_change():
    features, declared = noise(3), next(vc.kernel_classes(3))
    aside = features.take(np.arange(100))
    scores = [
        declared.search(training_on(features.take(np.arange(k, 400)), k), aside)(features)
        for k in range(12)
    ]
    assert np.linalg.matrix_rank(np.array(scores), tol=1e-4) == declared.dimension - 1


@pytest.mark.parametrize("declare", DECLARATIONS)
def test_each_search_finds_a_useful_set_in_a_messy_table(declare):
    samples, _ = normals(0.3, 30_000, 30_000, n_columns=2)
    for table in samples.values():
        table["kind"] = np.resize(["a", "b", None], len(table))
        table.loc[::10, "x1"] = np.nan
    family = replace(MEANS, vc_classes=declare)
    assert 0.3 < run_vc_sieve(prepare(**samples), [family], Settings(n_jobs=1)).upper < 0.8


def test_the_built_in_families_declare_their_classes():
    declared = {family.vc_classes for family in mp.Registry.installed().families}
    assert declared >= set(DECLARATIONS)
