"""One look for every picture. It reads in grey and for the colour-blind."""

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter

# From the palette of Okabe and Ito. Lines also differ in their dashes, and fills in lightness.
REFERENCE = "#0072B2"
OTHER = "#E69F00"
BOUND = "#D55E00"
INK = "#222222"
MUTED = "#999999"

SIZE = (6.4, 4.2)
_LONGEST_TEXT = 22


def axes(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new figure, without the top and right spines."""
    if ax is None:
        # pyplot picks a display backend, which a report has no use for.
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=SIZE, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def as_percent(*scales: Axis) -> None:
    """Label the ticks of shares as percentages."""
    for scale in scales:
        scale.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))


def legend_below(ax: Axes) -> None:
    """Put the legend under the x label, where no data can lie."""
    n_entries = len(ax.get_legend_handles_labels()[1])
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4,
        frameon=False,
        fontsize="small",
        ncols=2 if n_entries == 4 else n_entries,
    )


def literal(text: object) -> str:
    """Return a user's text as a short label, which matplotlib will not read as mathematics."""
    label = " ".join(str(text).split())
    if len(label) > _LONGEST_TEXT:
        # Names of files and codes often differ only at the end.
        label = f"{label[: _LONGEST_TEXT // 2]}…{label[1 - _LONGEST_TEXT // 2 :]}"
    return label.replace("$", r"\$")
