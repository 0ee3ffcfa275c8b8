"""Known cases that are typical only within subtypes."""

import numpy as np
import pytest

import mixprop_bridge as mp
from blobs import NEAR, blobs
from misses import assert_covers
from toys import MEANS, normals


def samples(known=(540, 60, 0), seed=0):
    """Two subtypes are each 30% of the mixture. With the default reference, κ* is only 1/3."""
    reference, subtypes = blobs(known, seed=2 * seed)
    mixture, truth = blobs(
        np.random.default_rng(seed).multinomial(1200, [0.3, 0.3, 0.4]), seed=2 * seed + 1
    )
    return reference.assign(subtype=np.array(["common", "rare"])[subtypes]), mixture, truth < 2


def estimate(reference, mixture, **options):
    options = {"families": NEAR, "n_jobs": 1} | options
    return mp.estimate(mixture=mixture, reference=reference, **options)


def has_note(result):
    return any("may not be typical" in note for note in result.notes)


def test_a_biased_reference_breaks_the_plain_bound_and_gets_a_note():
    reference, mixture, _ = samples()
    result = estimate(reference, mixture, ignore="subtype")
    assert result.upper < 0.5
    assert has_note(result)


def test_the_note_waits_until_a_doubt_is_settled():
    reference, mixture, _ = samples()
    reference["noise"] = np.sin(np.arange(600))
    mixture["noise"] = np.where(np.arange(1200) % 2, np.nan, np.sin(np.arange(1200) + 0.5))
    doubted = estimate(reference, mixture, ignore="subtype")
    assert doubted.doubts
    assert not has_note(doubted)
    assert has_note(estimate(reference, mixture, ignore="subtype", keep="noise"))


@pytest.mark.parametrize("strata", ["subtype", "auto"])
def test_strata_mend_the_estimate_the_bound_and_the_rows(strata):
    reference, mixture, truth = samples()
    result = estimate(reference, mixture, strata=strata, ignore="subtype", families="kernel")
    assert result.kappa == pytest.approx(truth.mean(), abs=0.06)
    assert 0.6 < result.upper < 0.9
    assert result.upper == result.families["upper"].min()
    assert result.strata["share"].sum() == pytest.approx(result.kappa)
    assert np.mean((result.rows["p_reference"] > 0.5) == truth) > 0.95
    assert not has_note(result)


def test_a_column_that_is_blank_in_the_mixture_is_not_a_feature():
    reference, mixture, _ = samples()
    result = estimate(reference, mixture.assign(subtype=None), strata="subtype", families="kernel")
    assert result.strata["n_reference"].to_dict() == {"common": 540, "rare": 60}
    assert result.strata["share"].tolist() == pytest.approx([0.3, 0.3], abs=0.05)


def test_a_measurement_is_cut_into_bands_and_gaps_form_a_stratum():
    reference, mixture, _ = samples()
    size = reference["x1"].where(reference.index >= 10)
    result = estimate(reference.assign(subtype=size), mixture, strata="subtype")
    assert len(result.strata) == 6
    assert result.strata.loc["(no value)", "n_reference"] == 10
    assert "loosen the bound: '(no value)'" in result.notes[-1]


def test_one_stratum_is_the_plain_problem():
    reference, mixture, _ = samples((600, 0, 0))
    assert estimate(reference, mixture, strata="subtype").kappa == pytest.approx(0.3, abs=0.05)


def test_strata_follow_their_rows_when_shared_subjects_leave_the_reference():
    reference, mixture, _ = samples()
    reference["subject"], mixture["subject"] = np.arange(600), 500 + np.arange(1200) // 2
    result = estimate(reference, mixture, strata="subtype", groups="subject")
    assert result.strata["n_reference"].to_dict() == dict(reference["subtype"][:500].value_counts())


@pytest.mark.parametrize("strata", ["subtype", "auto"])
def test_the_bound_covers(strata):
    options = {"strata": strata, "ignore": "subtype", "families": MEANS, "confidence": 0.8}
    bounds = [estimate(*samples(seed=seed)[:2], **options).upper for seed in range(15)]
    assert_covers(bounds, 0.6, 0.2)
    assert np.mean(bounds) < 0.9


@pytest.mark.parametrize("shift", [1.0, 2.5, 6.0])
def test_a_typical_reference_gets_no_note_however_the_classes_overlap(shift):
    for seed in range(4):
        tables, _ = normals(0.1 + 0.2 * seed, 600, 1500, shift=shift, seed=seed)
        assert not has_note(estimate(**tables, families=MEANS))


@pytest.mark.parametrize(
    ("strata", "message"), [("subtyp", "Did you mean 'subtype'"), ("name", "names 600 strata")]
)
def test_a_column_that_gives_no_strata_is_refused(strata, message):
    reference, mixture, _ = samples()
    reference["name"] = [f"case {number}" for number in range(600)]
    with pytest.raises(mp.InputError, match=message):
        estimate(reference, mixture, strata=strata, ignore=["subtype", "name"])
