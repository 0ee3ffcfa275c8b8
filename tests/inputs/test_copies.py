"""Reference rows that are also in the mixture are set aside, and their share is added back."""

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import binomtest

import mixprop_bridge as mp
from misses import assert_covers
from mixprop_bridge.data.copies import chance_of_crossing, find_copies
from mixprop_bridge.data.hashing import take_census
from toys import MEANS, normals


def overlapping(copied, seed, *, n_mixture=200, n_fresh=40, atoms=0.0):
    """Return samples with κ = 0.5, in which each such mixture row is copied with that chance."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n_mixture + n_fresh, 2))
    is_atom = rng.random(len(rows)) < atoms
    rows[is_atom] = rng.integers(2, size=(is_atom.sum(), 2))
    mixture, is_like = rows[:n_mixture], rng.random(n_mixture) < 0.5
    mixture[~is_like, 0] += 8
    is_copy = is_like & (rng.random(n_mixture) < copied)
    return {"mixture": mixture, "reference": np.r_[mixture[is_copy], rows[n_mixture:]]}, is_copy


@pytest.mark.parametrize(("copied", "n_fresh"), [(1, 0), (0.5, 200), (0.1, 360)])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_the_share_of_copies_is_added_back(copied, n_fresh, convert):
    tables, is_copy = overlapping(copied, 0, n_mixture=800, n_fresh=n_fresh)
    mixture, reference = map(convert, tables.values())
    result = mp.estimate(mixture=mixture, reference=reference, families=MEANS)
    rest = mp.estimate(
        mixture=mixture[~is_copy], reference=reference, families=MEANS, confidence=0.965
    )
    share = binomtest(int(is_copy.sum()), 800, alternative="less")
    most = share.proportion_ci(0.985).high
    assert result.n_copies == is_copy.sum()
    assert result.kappa == pytest.approx(share.statistic + (1 - share.statistic) * rest.kappa)
    assert result.upper == pytest.approx(most + (1 - most) * rest.upper, abs=1e-3)
    assert result.upper == result.families["upper"].min()
    assert (result.rows["p_reference"][is_copy] == 1).all()
    assert result.rows["p_reference"].mean() == pytest.approx(result.kappa, abs=0.01)
    assert "copies of reference rows" in result.summary()


@pytest.mark.parametrize(("copied", "atoms"), [(1, 0), (0.5, 0), (0.5, 0.3)])
def test_the_bound_covers_with_copies(copied, atoms):
    # With so many rows the sieve's own slack is too small to hide a share taken as exact.
    options = {"families": MEANS, "confidence": 0.9, "n_jobs": 1}
    results = [
        mp.estimate(**overlapping(copied, seed, n_mixture=600, atoms=atoms)[0], **options)
        for seed in range(80)
    ]
    assert all(result.n_copies for result in results)
    assert_covers([result.upper for result in results], 0.5, 0.1)


@pytest.mark.parametrize("n_values", [5, 300, 3000, 30_000])
def test_independent_samples_that_match_by_chance_have_no_copies(n_values):
    rng = np.random.default_rng(0)
    for _ in range(50):
        reference, mixture = (rng.integers(n_values, size=(n, 1)) * 1.0 for n in (500, 1500))
        assert find_copies(take_census(reference, mixture)) is None


def test_the_chance_of_crossing_has_known_values():
    # Of the three ways to pair two rows of each sample, two cross.
    assert chance_of_crossing(0, 2, 0) == pytest.approx(2 / 3)
    assert chance_of_crossing(1, 0, 1) == pytest.approx(1)
    assert chance_of_crossing(0, 10, 0) == pytest.approx(2**10 / 184_756)


def test_one_table_given_twice_is_pointed_out():
    table = normals()[0]["mixture"]
    result = mp.estimate(mixture=table, reference=table, families=MEANS)
    assert result.upper == 1
    assert "given twice" in result.summary()


@pytest.mark.parametrize(("atoms", "words"), [(0, "a proven bound"), (0.3, "an approximate bound")])
def test_a_bound_is_called_proven_only_if_the_copies_are_known(atoms, words):
    result = mp.estimate(**overlapping(0.5, 0, n_mixture=600, atoms=atoms)[0], families=MEANS)
    assert words in result.summary()
    assert result.to_dict()["proven"] is (not atoms)


def test_copies_do_not_change_the_list_of_novelties():
    tables, _ = normals(0.9)
    plain = mp.find_novelties(**tables, families=MEANS)
    both = np.r_[tables["mixture"], tables["reference"]]
    result = mp.find_novelties(mixture=both, reference=tables["reference"], families=MEANS)
    assert result.n_novel == plain.n_novel > 0
    assert result.rows[:600].equals(plain.rows)
    assert (result.n_mixture, result.n_copies) == (900, 300)
    assert (result.rows["q_value"][600:] == 1).all()


def test_copies_leave_a_useful_bound_at_the_highest_confidence():
    tables, _ = overlapping(0.5, 0, n_mixture=800, n_fresh=200)
    assert 0.5 < mp.estimate(**tables, families=MEANS, confidence=0.9999).upper < 0.8
