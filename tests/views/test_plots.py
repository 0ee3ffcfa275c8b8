"""Each picture shows the result's own figures, for every kind of estimate."""

import numpy as np
import pytest
from matplotlib.figure import Figure

import mixprop_bridge as mp
from mixprop_bridge.views.plots.style import literal

pytestmark = pytest.mark.filterwarnings("error")


def drawn(plot, result):
    """Return the picture's parts by their labels, and its axes."""
    ax = Figure().subplots()
    assert plot(result, ax=ax) is ax
    ax.figure.draw_without_rendering()
    parts, labels = ax.get_legend_handles_labels()
    return dict(zip(labels, parts, strict=True)), ax


def named(parts, word):
    (part,) = (part for label, part in parts.items() if word in label)
    return part


def test_the_ratio_levels_off_at_the_estimate(estimate):
    parts, _ = drawn(mp.Estimate.plot, estimate)
    kept, ratio = named(parts, "÷").get_data()
    assert len(kept) < 1000
    assert ratio[-1] == pytest.approx(1)
    assert set(named(parts, "bound").get_ydata()) == {estimate.upper}
    if estimate.method == "exact":
        assert set(named(parts, "estimate").get_ydata()) == {estimate.kappa}
        assert np.interp(0.7, kept, ratio) == pytest.approx(estimate.kappa, abs=0.12)


def test_the_roc_is_that_of_the_result(estimate):
    parts, _ = drawn(mp.plots.plot_roc, estimate)
    roc = estimate.roc()
    area = np.trapezoid(*named(parts, "scores").get_data()[::-1])
    assert area == pytest.approx(np.trapezoid(roc["beta"], roc["alpha"]), abs=0.003)
    assert named(parts, "bound").get_ydata() == pytest.approx(roc["bound"].iloc[[0, -1]].tolist())


def test_the_infimum_is_marked_and_no_family_is_left_out(estimate):
    parts, ax = drawn(mp.plots.plot_families, estimate)
    assert parts["infimum"].get_xdata() == pytest.approx([estimate.upper])
    assert {label.get_text() for label in ax.get_yticklabels()} == set(estimate.families.index)
    n_failed = sum(text.get_text() == "failed" for text in ax.texts)
    assert n_failed == estimate.families["error"].count()


def test_the_scores_split_in_the_estimated_shares(estimate):
    parts, _ = drawn(mp.plots.plot_scores, estimate)
    whole, edges, alike = parts["the rest"].get_data()
    copied = estimate.n_copies / estimate.n_mixture
    scaled = named(parts, "×").get_data().values
    assert whole.sum() == pytest.approx(1, abs=0.01)
    assert copied + (1 - copied) * scaled.sum() == pytest.approx(estimate.kappa, abs=0.03)
    assert (alike <= whole).all()
    assert edges[0] > -100


def test_a_users_text_is_a_short_label_and_not_mathematics():
    figure = Figure()
    label = figure.text(0, 0, literal("$\\nonsense$\n" + "long " * 50 + "end"))
    figure.draw_without_rendering()
    assert len(label.get_text()) < 35
    assert label.get_text().endswith("end")
