"""One batch beside the baseline, and many batches over time."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from mixprop_bridge.sieve.monitor.alarm import as_unusual
from mixprop_bridge.tasks.batch_check import BatchCheck
from mixprop_bridge.views.plots.style import (
    BOUND,
    INK,
    MUTED,
    REFERENCE,
    as_percent,
    axes,
    legend_below,
    literal,
)


def plot_check(check: BatchCheck, ax: Axes | None = None) -> Axes:
    """Draw the share of rows beyond each cut in the score. New kinds of rows lift the left end."""
    ax = axes(ax)
    pooled = check.baseline_counts.sum(axis=0)
    usual = as_unusual(pooled) / pooled.sum()
    shown = usual > 0

    def beyond(counts: np.ndarray) -> np.ndarray:
        return np.asarray(as_unusual(counts)[shown] / counts.sum())

    ordinary = np.transpose([beyond(counts) for counts in check.baseline_counts])
    lines = ax.plot(usual[shown], ordinary, color=MUTED, linewidth=0.7, alpha=0.6)
    lines[0].set_label("ordinary batches")
    label = "this batch" if check.name is None else f"batch {literal(check.name)}"
    colour = BOUND if check.alarm else REFERENCE
    ax.plot(usual[shown], beyond(check.counts), color=colour, linewidth=2.5, label=label)
    ax.set(
        xscale="log",
        yscale="log",
        xlim=(1e-3, 1),
        ylim=(1e-3, 1),
        xlabel="Share of the baseline's rows that are this unusual",
        ylabel="Share of the batch's rows that are as unusual",
        title=f"{'Alarm' if check.alarm else 'No alarm'} (p = {check.p_value:.2g})",
    )
    as_percent(ax.xaxis, ax.yaxis)
    legend_below(ax)
    return ax


def plot_timeline(timeline: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw how much of each batch differs from the reference, and mark the alarms."""
    ax = axes(ax)
    differs, alarms = timeline["differs"], timeline[timeline["alarm"]]
    end = timeline["baseline"].sum() - 0.5
    ax.axvspan(-0.5, end, color=MUTED, alpha=0.15, linewidth=0, label="baseline")
    ax.plot(differs, color=REFERENCE, marker="o", markersize=3, linewidth=1, label="estimate")
    ax.plot(timeline["differs_lower"], "_", color=INK, clip_on=False, label="proven floor")
    ax.plot(
        alarms["differs"], "^", color=BOUND, markersize=9, clip_on=len(alarms) == 0, label="alarm"
    )
    names = dict(enumerate(timeline["batch"].map(literal)))
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda place, _: names.get(round(place), "")))
    if max(map(len, names.values())) > 6:
        ax.tick_params(axis="x", labelrotation=30)
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    as_percent(ax.yaxis)
    ax.set(
        xlim=(-0.5, len(timeline) - 0.5),
        ylim=(0, max(0.1, 1.25 * differs.max())),
        xlabel="Batch",
        ylabel="Share that differs from the reference",
    )
    ax.legend(frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, fontsize="small")
    return ax
