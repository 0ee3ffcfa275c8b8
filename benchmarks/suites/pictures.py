"""The pictures in the README and the manual, from the demonstration's data."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

import mixprop_bridge as mp
from benchmarks.harness import Options, estimate


def run(options: Options) -> Iterator[tuple[str, pd.DataFrame]]:
    reference, mixture, truth = mp.datasets.breast_cancer()
    result = estimate(mixture=mixture, reference=reference)

    figure = Figure(figsize=(6.4, 4), layout="constrained")
    result.plot(figure.subplots())
    figure.savefig(options.plots / "ratio.png", dpi=110)

    figure = Figure(figsize=(12, 8), layout="constrained")
    plots = mp.plots.plot_ratio, mp.plots.plot_scores, mp.plots.plot_roc, mp.plots.plot_families
    for plot, ax in zip(plots, figure.subplots(2, 2).flat, strict=True):
        plot(result, ax)
    figure.savefig(options.plots / "estimate.png", dpi=90)

    figures = {"truth": truth.mean(), "estimate": result.kappa, "bound": result.upper}
    yield "The demonstration", pd.DataFrame(figures, index=["breast cancer"])
