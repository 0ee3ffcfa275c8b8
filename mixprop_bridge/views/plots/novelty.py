"""How the share of false discoveries grows with the length of the list."""

from matplotlib.axes import Axes

from mixprop_bridge.tasks.novelty import Novelties
from mixprop_bridge.views.plots.style import BOUND, INK, OTHER, as_percent, axes, legend_below
from mixprop_bridge.views.text.words import level


def plot_lists(result: Novelties, ax: Axes | None = None) -> Axes:
    """Draw each list's estimated false share. The longest list under the line is the answer."""
    ax = axes(ax)
    longest = min(result.n_mixture, 3 * max(result.n_novel, result.fewest))
    shown = result.ladder.listed <= longest
    lengths, shares = result.ladder.listed[shown], result.ladder.false_shares[shown]
    ax.plot(lengths, shares, color=INK, label="estimate")
    ax.axhline(result.fdr, color=BOUND, linestyle="--", label=f"fdr = {level(result.fdr)}")
    if result.n_novel:
        ax.axvspan(0, result.n_novel, color=OTHER, alpha=0.25, linewidth=0, label="listed as novel")
    as_percent(ax.yaxis)
    ax.set(
        xlim=(0, longest),
        ylim=(0, 1.02),
        xlabel="Length of the list, most novel rows first",
        ylabel="Share of the list that is ordinary",
        title=f"{result.n_novel:,} of {result.n_mixture:,} rows are listed as novel",
    )
    legend_below(ax)
    return ax
