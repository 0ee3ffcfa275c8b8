"""One look for every picture. It reads in grey and for the colour-blind."""

from matplotlib.axes import Axes

# From the palette of Okabe and Ito. Lines also differ in their dashes, and fills in lightness.
REFERENCE = "#0072B2"
OTHER = "#E69F00"
BOUND = "#D55E00"
INK = "#222222"
MUTED = "#999999"


def axes(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new figure, without the top and right spines."""
    if ax is None:
        # pyplot picks a display backend, which a report has no use for.
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(6.4, 4), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(text: object) -> str:
    """Return a user's text so that matplotlib does not read it as mathematics."""
    return str(text).replace("$", r"\$")
