"""The pictures of an `Estimate`. Each takes `ax=` and returns it; `result.plot()` is the first."""

from mixprop_bridge.views.plots.estimate import plot_families, plot_ratio, plot_roc, plot_scores

__all__ = ["plot_families", "plot_ratio", "plot_roc", "plot_scores"]
