"""Which class gets which label."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from mixprop_bridge.tasks.audit import LabelAudit
from mixprop_bridge.views.plots.style import INK, MUTED, OTHER, axes, literal

_MOST_ANNOTATED = 12
_MOST_NAMED = 30


def plot_flip_rates(result: LabelAudit, ax: Axes | None = None) -> Axes:
    """Draw the flip rates as a matrix. Only mistakes are shaded, so the diagonal hides nothing."""
    ax = axes(ax)
    rates = 100 * result.flip_rates.to_numpy()
    size = len(rates)
    mistakes = np.where(np.eye(size, dtype=bool), 0, rates)
    shades = LinearSegmentedColormap.from_list("mistakes", ["white", OTHER])
    image = ax.imshow(mistakes, cmap=shades, vmin=0, vmax=max(mistakes.max(), 10), aspect="auto")
    if size <= _MOST_ANNOTATED:
        for true, given in np.argwhere(rates >= 0.5):
            rate, weight = f"{rates[true, given]:.0f}%", "normal" if true == given else "bold"
            ax.text(given, true, rate, ha="center", va="center", color=INK, weight=weight)
        borders = np.arange(size) + 0.5
        ax.hlines(borders - 1, -0.5, size - 0.5, color=MUTED, linewidth=0.5)
        ax.vlines(borders, -0.5, size - 0.5, color=MUTED, linewidth=0.5)
    else:
        ax.figure.colorbar(image, ax=ax, label="% of the true class")
    named = np.arange(0, size, 1 + (size - 1) // _MOST_NAMED)
    names = [literal(label) for label in result.flip_rates.index[named]]
    is_crowded = sum(map(len, names)) > 50
    ax.set_xticks(named, names, rotation=90 if is_crowded else 0)
    ax.set_yticks(named, names)
    ax.tick_params(labelsize="small" if is_crowded else "medium")
    ax.set(xlabel="Label given", ylabel="True class")
    about = f"About {result.n_wrong:,} of {result.n_rows:,} labels are wrong"
    ax.set_title(f"{about}; at most {result.at_most:,}")
    return ax
