"""What the report of an estimate shows."""

from collections.abc import Iterator
from functools import partial

from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.views.plots.estimate import plot_families, plot_roc, plot_scores
from mixprop_bridge.views.report.parts import Contents, Headline, Picture, Table, count
from mixprop_bridge.views.text.words import level, percent, percent_at_most


def of_estimate(result: Estimate) -> Contents:
    """Return the two figures, the pictures that they were read from, and the tables."""
    bound = f"at most, with {level(result.confidence)} confidence"
    headlines = [
        Headline(percent(result.kappa), "estimated"),
        Headline(percent_at_most(result.upper), bound),
    ]
    options: dict[str, object] = {"confidence": result.confidence, "max_bias": result.max_bias}
    if result.method == "vc":
        del headlines[0]
        options |= {"method": result.method, "schedule": result.schedule}
        if result.schedule != "fixed":  # It sets its own confidence.
            del options["confidence"]
    return Contents(
        question="What share of the mixture is like the reference?",
        headlines=headlines,
        pictures=list(_pictures(result)),
        tables=lambda: list(_tables(result)),
        options=options,
    )


def _pictures(result: Estimate) -> Iterator[Picture]:
    yield Picture(
        result.plot,
        "Rows are ordered from most to least like the reference. Towards the left the other rows "
        "drop out, and the ratio of the two samples levels off at the share κ.",
    )
    yield Picture(
        partial(plot_scores, result),
        "κ is the largest multiple of the reference's histogram that fits under the mixture's.",
    )
    yield Picture(
        partial(plot_roc, result),
        "The ROC curve of the reference against the mixture ends with the slope κ.",
    )
    if result.families["upper"].count() > 1:
        yield Picture(
            partial(plot_families, result),
            "Each family of learners gives a bound. They share one error budget, so the least of "
            "them holds too.",
        )


def _tables(result: Estimate) -> Iterator[Table]:
    if (samples := result.evidence.samples) is None:
        return
    # A category's typical level may belong to one person, so only medians are shown.
    columns = result.columns()
    categories = [column.name for column in samples.columns if column.levels is not None]
    columns.loc[categories, ["reference", "mixture"]] = None
    yield Table.of(
        "The columns that matter",
        "Each column taken alone. The distance is the largest difference between the samples' "
        "shares of some set of its values.",
        columns,
        {
            "distance": ("Distance", percent),
            "reference": ("Reference's median", str),
            "mixture": ("Mixture's median", str),
        },
    )
    at_most = {"upper": ("At most", percent_at_most)}
    if result.strata is not None:
        yield Table.of(
            "Strata",
            "The share of the mixture that is like each stratum of the reference.",
            result.strata.sort_values("share", ascending=False),
            {"n_reference": ("Reference rows", count), "share": ("Estimate", percent), **at_most},
        )
    if result.levels is not None:
        yield Table.of(
            "Classes of sets",
            "The VC sieve's bound from each class, the least first.",
            result.levels.sort_values("upper", kind="stable").set_index("family"),
            {"sets": ("Sets", str), "dimension": ("Dimension", count), **at_most},
        )
