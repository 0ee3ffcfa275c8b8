"""Where an estimate and its bound come from.

The curves are read from running counts on a fixed grid, so they cost little at any size. Within a
block of tied rows they are straight, as they would be on average if the ties broke at random.
"""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.views.plots.style import (
    BOUND,
    INK,
    MUTED,
    OTHER,
    REFERENCE,
    as_percent,
    axes,
    legend_below,
    literal,
)
from mixprop_bridge.views.text.words import level, percent, percent_at_most

_N_POINTS = 400
_FEWEST_ROWS = 8  # a ratio of smaller counts is all noise
_MOST_FAMILIES = 20
_MOST_BINS = 40


def plot_ratio(result: Estimate, ax: Axes | None = None) -> Axes:
    """Draw the ratio of the mixture to the reference along the held-out scores.

    A cut that keeps the share u of the reference keeps a share F(u) of the mixture. As the cut
    tightens, other rows drop out and F(u)/u levels off at κ. The band is two standard errors.
    """
    ax = axes(ax)
    tally = result.evidence.held_out
    n0, n1 = tally.n_reference, tally.n_mixture
    kept = np.linspace(np.clip(_FEWEST_ROWS / min(n0, n1), 0.01, 0.25), 1, _N_POINTS)
    mixture = np.interp(kept, *tally.curve)
    ratio = mixture / kept
    # One more row, so that a count of none does not look certain.
    variance = (mixture + 1 / n1) * (1 - mixture) / n1 + ratio**2 * kept * (1 - kept) / n0
    noise = 2 * np.sqrt(variance) / kept
    copied = result.n_copies / result.n_mixture
    low, ratio, high = (copied + (1 - copied) * y for y in (ratio - noise, ratio, ratio + noise))

    ax.plot(kept, ratio, color=INK, linewidth=1.2, label="mixture ÷ reference")
    ax.fill_between(kept, low, high, color=MUTED, alpha=0.25, linewidth=0, label="sampling noise")
    _draw_answer(ax, result, lambda share: (share, share))
    ax.set(
        xlim=(0, 1.01),
        ylim=(-0.02, np.clip(1.05 * ratio.max(), 1.05, 1.5)),
        xlabel="Share of the reference kept, most reference-like rows first",
        ylabel="Share of the mixture kept ÷\nshare of the reference kept",
        title=_answer(result),
    )
    as_percent(ax.xaxis, ax.yaxis)
    legend_below(ax)
    return ax


def plot_roc(result: Estimate, ax: Axes | None = None) -> Axes:
    """Draw the held-out ROC curve of the reference against the mixture. Its end slope is κ."""
    ax = axes(ax)
    kept = np.linspace(1, 0, _N_POINTS)
    mixture = np.interp(kept, *result.evidence.held_out.curve)
    ax.plot(np.r_[1 - kept, 1], np.r_[1 - mixture, 1], color=INK, linewidth=1.2, label="scores")
    ax.plot([0, 1], [0, 1], color=MUTED, linestyle=":", label="no difference")
    _draw_answer(ax, result, lambda share: (1 - _without_copies(result, share), 1))
    ax.set(
        xlim=(0, 1),
        ylim=(0, 1.02),
        xlabel="Share of the reference below the cut",
        ylabel="Share of the mixture below the cut",
        title=f"The slope at the top right is κ{_copies_aside(result)}",
    )
    as_percent(ax.xaxis, ax.yaxis)
    legend_below(ax)
    return ax


def plot_families(result: Estimate, ax: Axes | None = None) -> Axes:
    """Draw each family's bound, and mark their infimum, which is `result.upper`."""
    ax = axes(ax)
    shown = result.families.sort_values("upper", kind="stable")[:_MOST_FAMILIES]
    places, bounds = np.arange(len(shown)), shown["upper"].to_numpy(float)
    ax.hlines(places, 0, bounds, color=MUTED, linewidth=1)
    ax.plot(bounds, places, "o", color=INK, markerfacecolor="white", clip_on=False, label="bound")
    ax.plot(bounds[0], 0, "D", color=BOUND, markersize=8, clip_on=False, zorder=3, label="infimum")
    ax.axvline(result.upper, color=BOUND, linestyle="--", zorder=1)
    if result.method != "vc":
        ax.axvline(result.kappa, color=REFERENCE, zorder=1, label="estimate")
    for place, failed in enumerate(shown["error"].notna()):
        if np.isnan(bounds[place]):
            reason = "failed" if failed else "no bound of its own"
            backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
            ax.text(0.01, place, reason, va="center", color=INK, style="italic", bbox=backing)
    ax.set_yticks(places, [literal(name) for name in shown.index])
    ax.set(
        xlim=(0, 1),
        ylim=(len(shown) - 0.5, -0.5),
        xlabel=f"Upper bound on κ; all hold together with {level(result.confidence)} confidence",
        title=f"The least bound is {percent_at_most(result.upper)}",
    )
    as_percent(ax.xaxis)
    legend_below(ax)
    return ax


def plot_scores(result: Estimate, ax: Axes | None = None) -> Axes:
    """Draw the mixture's scores, split into a reference-like part and the rest.

    The line is the reference's histogram times κ: the most that fits under the mixture's, up to
    noise.
    """
    ax = axes(ax)
    scores = result.evidence.mixture_scores
    edges = _bin_edges(scores)
    mixture = np.histogram(scores, edges)[0] / len(scores)
    beyond = np.mean(scores >= edges[0]) - np.r_[0, mixture.cumsum()]
    # The counts, unlike the reference's own scores, carry the weights of any strata.
    reference_above, mixture_above = result.evidence.held_out.curve
    above = np.interp(beyond, mixture_above, reference_above)
    scaled = -_without_copies(result, result.kappa) * np.diff(above)
    alike = np.minimum(scaled, mixture)

    ax.stairs(mixture, edges, baseline=alike, fill=True, color=OTHER, alpha=0.6, label="the rest")
    ax.stairs(alike, edges, fill=True, color=REFERENCE, label="like the reference")
    factor = "bound" if result.method == "vc" else "estimate"
    ax.stairs(scaled, edges, color=INK, label=f"{factor} × the reference")
    is_known = result.n_reference is None
    ax.set(
        ylim=(0, None),
        xlabel="Score, as a quantile of the reference" if is_known else "Held-out score",
        ylabel="Share of the mixture",
        title=f"The mixture's scores{_copies_aside(result)}",
    )
    as_percent(ax.yaxis)
    legend_below(ax)
    return ax


def _bin_edges(scores: Floats) -> Floats:
    """Far-out scores are left out of the picture, so that they do not squeeze the others."""
    finite = scores[np.isfinite(scores)]
    least, low, high, most = np.quantile(finite, [0, 0.01, 0.99, 1]) if len(finite) else np.zeros(4)
    low, high = max(least, low - (high - low) / 4), min(most, high + (high - low) / 4)
    if low == high:
        return np.array([low - 0.5, high + 0.5])
    return np.linspace(low, high, 1 + min(_MOST_BINS, round(3 * len(scores) ** (1 / 3))))


def _draw_answer(ax: Axes, result: Estimate, ends: Callable[[float], tuple[float, float]]) -> None:
    """Draw a line across the axes for the estimate and one for the bound."""
    if result.method != "vc":  # The VC sieve's estimate is its bound.
        label = f"estimate, {percent(result.kappa)}"
        ax.plot([0, 1], ends(result.kappa), color=REFERENCE, linewidth=2.5, zorder=1.5, label=label)
    label = f"{level(result.confidence)} bound, {percent_at_most(result.upper)}"
    ax.plot([0, 1], ends(result.upper), color=BOUND, linewidth=2, linestyle="--", label=label)


def _answer(result: Estimate) -> str:
    most = percent_at_most(result.upper)
    if result.method == "vc":
        return f"At most {most} is like the reference"
    return f"About {percent(result.kappa)} is like the reference, and at most {most}"


def _without_copies(result: Estimate, share: float) -> float:
    """Turn a share of the whole mixture into one of the rows that were scored."""
    copied = result.n_copies / result.n_mixture
    return (share - copied) / (1 - copied)


def _copies_aside(result: Estimate) -> str:
    return f", {result.n_copies:,} copies aside" if result.n_copies else ""
