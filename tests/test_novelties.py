import json
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import mixprop_bridge as mp
from mixprop_bridge.sieve.novelty import masking
from mixprop_bridge.sieve.novelty.discovery import Ladder, binned_q_values
from mixprop_bridge.sieve.novelty.geometry import Walks
from mixprop_bridge.sieve.tally import Tally
from toys import BRITTLE, MEANS, normals


def find(samples, **options):
    return mp.find_novelties(**samples, **{"families": MEANS, "n_jobs": 1} | options)


def false_share(result, is_ordinary):
    return (result.rows["novel"] & is_ordinary).sum() / max(1, result.n_novel)


def memoriser():
    """A family that keeps every label that it is ever shown, and scores rows by them."""
    seen = {}

    def fit(training):
        seen.update(zip(training.features.values[:, 1], training.is_reference, strict=True))
        return lambda features: [seen.get(key, 0.5) for key in features.values[:, 1]]

    return mp.Family(name="memoriser", fit=fit)


@pytest.fixture(params=["peeled", "frozen"])
def either_path(request, monkeypatch):
    if request.param == "frozen":
        monkeypatch.setattr(masking, "MAX_MASKED", 150)


@pytest.fixture(scope="module")
def found():
    return find(normals(0.85, 500, 600)[0])


def test_q_values_of_a_worked_ladder():
    # The ordinary bin gives (1 + 19)/10 = 2 mixture rows for each decoy.
    ladder, q_values = binned_q_values(np.array([10, 0, 3, 1, 0]), np.array([19, 0, 10, 30, 10]), 1)
    assert ladder.rows_per_decoy == 2
    assert ladder.false_shares == pytest.approx([1, 2 * 5 / 50, 2 * 2 / 40, 2 * 1 / 10])
    assert q_values == pytest.approx([1, 1, 0.2, 0.1, 0.1])


@pytest.mark.parametrize("n_novel", [0, 2, 6])
@pytest.mark.parametrize("fdr", [0.2, 0.35, 0.5])
def test_the_rate_holds_exactly_over_every_arrangement_of_decoys(n_novel, fdr):
    shares = []
    for decoys in combinations(range(12), 6):
        is_decoy = np.isin(np.arange(12 + n_novel), decoys)
        ladder = Ladder(Tally.from_counts(1 * is_decoy, 1 * ~is_decoy), 5)
        listed = (ladder.q_values <= fdr) & ~is_decoy
        shares.append(Fraction(int(listed[:12].sum()), max(1, int(listed.sum()))))
    assert 0 < sum(shares) / len(shares) <= fdr


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("kappa", [1, 0.7])
def test_the_rate_holds_for_a_family_that_remembers_every_label(kappa):
    shares = []
    for seed in range(40):
        samples, is_ordinary = normals(kappa, 100, 100, shift=3, seed=seed)
        shares.append(false_share(find(samples, families=memoriser(), fdr=0.2), is_ordinary))
    assert np.mean(shares) <= 0.2 + 2 * np.std(shares) / np.sqrt(len(shares))


@pytest.mark.usefixtures("either_path")
def test_no_family_is_told_which_rows_are_decoys():
    samples, _ = normals(0.8, 200, 200)
    shown = {}

    def fit(training):
        for key, label in zip(training.features.values[:, 0], training.is_reference, strict=True):
            assert shown.setdefault(key, label) == label
        return MEANS.fit(training)

    assert not find(samples, families=mp.Family(name="spy", fit=fit)).notes
    assert samples["reference"]["x0"].map(shown).eq(True).sum() == masking.n_teaching(200) == 50


def test_a_masked_label_cannot_move_a_row_that_is_placed_before_it():
    rng = np.random.default_rng(0)
    scores, teaching = rng.normal(size=(400, 3)), np.arange(400) < 100
    is_reference = np.arange(400) < 200

    def unmask(labels):
        rng = np.random.default_rng(1)
        return masking.unmask(scores, np.ones(3), Walks(scores), teaching, labels, rng)

    order, n_ordinary = unmask(is_reference)
    for start in (0, n_ordinary + 1, 240):
        swapped = is_reference.copy()
        swapped[order[start:]] = rng.permutation(is_reference[order[start:]])
        again = unmask(swapped)
        assert again[1] == n_ordinary
        assert (again[0][: max(start + 1, n_ordinary)] == order[: max(start + 1, n_ordinary)]).all()


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("kappa", [0.85, 0.1])
def test_distinct_rows_are_found_whether_few_or_most(kappa):
    samples, is_ordinary = normals(kappa, 400, 500)
    result = find(samples)
    assert result.rows["novel"][~is_ordinary].mean() > 0.95
    assert false_share(result, is_ordinary) < 0.25


def test_a_family_that_fails_once_frozen_leaves_the_others_to_finish(monkeypatch):
    monkeypatch.setattr(masking, "MAX_MASKED", 500)
    samples, is_ordinary = normals(0.8, 800, 600)
    result = find(samples, families=[BRITTLE])
    assert result.notes == ["Family brittle failed: ValueError: a new level"]
    assert result.rows["novel"][~is_ordinary].mean() > 0.9


def test_scattered_rows_are_found_though_no_family_sees_them():
    samples, is_ordinary = normals(0.85, 500, 600, shift=0, n_columns=10)
    samples["mixture"][~is_ordinary] *= 3
    assert find(samples).rows["novel"][~is_ordinary].mean() > 0.8


def test_rows_keep_their_index_and_their_answer_in_any_order(found):
    samples, _ = normals(0.85, 500, 600)
    samples["mixture"] = samples["mixture"].sample(frac=1, random_state=0)
    rows = find(samples, n_jobs=2).rows
    assert rows.index.equals(samples["mixture"].index)
    pd.testing.assert_frame_equal(rows.sort_index(), found.rows)


def test_q_values_give_the_list_at_any_other_rate(found):
    looser = find(normals(0.85, 500, 600)[0], fdr=0.3)
    assert looser.n_novel > found.n_novel >= found.fewest
    assert looser.rows["novel"].equals(found.rows["q_value"] <= 0.3)
    assert found.rows["novel"].equals(found.rows["rank"] <= found.n_novel)


def test_a_small_reference_says_why_its_list_is_empty():
    samples, is_ordinary = normals(0.98, 40, 600, shift=10)
    result = find(samples)
    assert result.n_novel == 0
    assert f"no list shorter than {result.fewest}" in result.summary()
    assert result.rows["rank"][~is_ordinary].median() < 20


def test_a_reference_entered_twice_does_not_make_every_fresh_row_novel():
    samples, _ = normals(1, 200, 400, n_columns=8)
    samples["reference"] = pd.concat([samples["reference"]] * 5)
    result = find(samples)
    assert result.n_novel == 0
    assert "Dropped 800 reference rows" in result.notes[-1]


def test_rows_that_repeat_by_chance_are_kept():
    samples, is_ordinary = normals(0.8, 400, 500)
    result = find({name: table.round() for name, table in samples.items()})
    assert result.n_reference == 400
    assert result.rows["novel"][~is_ordinary].mean() > 0.9


def coarse(share_ordinary):
    rng = np.random.default_rng(0)
    is_novel = rng.random(1000) >= share_ordinary
    mixture = rng.integers(2, size=(1000, 2)) + 3 * is_novel[:, None]
    return {"reference": rng.integers(2, size=(500, 2)), "mixture": mixture}, is_novel


def test_a_reference_of_a_few_kinds_of_row_is_kept_whole_though_few_rows_match_it():
    samples, is_novel = coarse(0.05)
    result = find(samples)
    assert result.n_reference == 500
    assert result.rows["novel"][is_novel].all()


def test_a_reference_of_a_few_kinds_of_row_that_nothing_matches_is_refused():
    with pytest.raises(mp.InputError, match="too few distinct rows: 4"):
        find(coarse(0)[0])


def test_views(found):
    assert f"{found.n_novel} of 600 rows" in found.summary()
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["n_novel"] == found.n_novel
    lengths, shares = found.plot().lines[0].get_data()
    assert lengths[shares <= found.fdr].max() == found.n_novel


@pytest.mark.parametrize("fdr", [0, 1, 10, float("nan"), "0.1", None])
def test_a_bad_rate_is_refused(fdr):
    with pytest.raises(mp.InputError, match="fdr is"):
        find(normals()[0], fdr=fdr)
