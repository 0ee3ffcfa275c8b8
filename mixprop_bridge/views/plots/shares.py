"""Each class's share of the mixture."""

import numpy as np
from matplotlib.axes import Axes

from mixprop_bridge.tasks.shares import UNSEEN, ClassShares
from mixprop_bridge.views.plots.style import (
    BOUND,
    INK,
    OTHER,
    REFERENCE,
    as_percent,
    axes,
    legend_below,
    literal,
)

_MOST_CLASSES = 20


def plot_shares(result: ClassShares, ax: Axes | None = None) -> Axes:
    """Draw the largest classes' shares as bars, with their limits and their labelled shares."""
    ax = axes(ax)
    shown = result.classes.nlargest(_MOST_CLASSES, "share")
    places, names = np.arange(len(shown)), [literal(label) for label in shown.index]
    before = shown["n_labelled"] / result.classes["n_labelled"].sum()
    ax.barh(places, shown["share"], color=REFERENCE, label="Estimate")
    ax.plot(before, places, "o", color=INK, markerfacecolor="white", label="Among labelled rows")
    ax.plot(shown["upper"], places, "<", color=BOUND, clip_on=False, label="At most")
    if not result.all_known:
        ax.barh(len(shown), result.unseen, color=OTHER)
        ax.plot(result.unseen_lower, len(shown), ">", color=INK, clip_on=False, label="At least")
        names.append(UNSEEN)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.5, -0.5)
    as_percent(ax.xaxis)
    ax.set_xlabel(f"Share of the mixture's {result.n_mixture:,} rows")
    legend_below(ax)
    return ax
