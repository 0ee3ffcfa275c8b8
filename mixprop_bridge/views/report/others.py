"""What the reports of the other tasks show."""

from mixprop_bridge.tasks.audit import LabelAudit
from mixprop_bridge.tasks.batch_check import BatchCheck
from mixprop_bridge.tasks.novelty import Novelties
from mixprop_bridge.tasks.shares import ClassShares
from mixprop_bridge.views.report.parts import Contents, Headline, Picture, Table, count
from mixprop_bridge.views.text.words import level, percent, percent_at_least, percent_at_most


def of_novelties(result: Novelties) -> Contents:
    """Return the list's length and how it was chosen, but not the list."""
    caption = (
        "Held-back reference rows show how much of each list would be ordinary. The answer is the "
        "longest list under the dashed line."
    )
    return Contents(
        question="Which rows are not like the reference?",
        headlines=[
            Headline(count(result.n_novel), "rows listed as novel"),
            Headline(level(result.fdr), "false discoveries at most, on average"),
        ],
        pictures=[Picture(result.plot, caption)],
        tables=lambda: [_novel_columns(result)] if result.listed else [],
        options={"fdr": result.fdr},
    )


def _novel_columns(result: Novelties) -> Table:
    # A list may be so short that its medians would be one row's cells.
    return Table.of(
        "The columns that matter",
        "Each column taken alone. The distance is the largest difference between the listed rows' "
        "and the reference's shares of some set of its values.",
        result.columns(),
        {"distance": ("Distance", percent)},
    )


def of_audit(result: LabelAudit) -> Contents:
    """Return the number of wrong labels, and the classes that they are in."""
    classes = Table.of(
        "Labels",
        "The flip rate is the share of the true class of that name that got another label.",
        result.classes.sort_values("n_wrong", ascending=False, kind="stable"),
        {
            "n_rows": ("Rows", count),
            "n_wrong": ("Wrong, about", count),
            "flip_rate": ("Flip rate", percent),
            "flip_upper": ("At most", percent_at_most),
        },
    )
    caption = "The share of each true class that got each label. Mistakes are shaded."
    return Contents(
        question="How many labels are wrong?",
        headlines=[
            Headline(count(result.n_wrong), "estimated"),
            Headline(count(result.at_most), f"at most, with {level(result.confidence)} confidence"),
        ],
        pictures=[Picture(result.plot, caption)],
        tables=lambda: [classes],
        options={"confidence": result.confidence},
    )


def of_shares(result: ClassShares) -> Contents:
    """Return each class's share, and the share that is in none."""
    classes = Table.of(
        "Classes",
        f"The limits hold together with {level(result.confidence)} confidence.",
        result.classes.sort_values("share", ascending=False, kind="stable"),
        {
            "n_labelled": ("Labelled rows", count),
            "share": ("Estimate", percent),
            "upper": ("At most", percent_at_most),
        },
    )
    floor = f"at least, with {level(result.confidence)} confidence"
    unseen = [
        Headline(percent(result.unseen), "estimated in no known class"),
        Headline(percent_at_least(result.unseen_lower), floor),
    ]
    caption = "Each class's share of the mixture, beside its share of the labelled rows."
    return Contents(
        question="What share of the mixture is in each class?",
        headlines=[] if result.all_known else unseen,
        pictures=[Picture(result.plot, caption)],
        tables=lambda: [classes],
        options={"confidence": result.confidence, "all_known": result.all_known},
    )


def of_check(check: BatchCheck) -> Contents:
    """Return the verdict, and the columns behind it."""
    columns = Table.of(
        "The columns that matter",
        "The shift is the share of rows whose value would have to move to match the reference.",
        check.columns.rename_axis("column"),
        {
            "shift": ("Shift", percent),
            "usual_shift": ("Usual shift", percent),
            "shifted": ("Beyond the ordinary", lambda shifted: "yes" if shifted else "no"),
            "in_unusual_rows": ("Part in unusual rows", percent),
        },
    )
    caption = "New kinds of rows lift the batch's line above the ordinary ones at the left."
    return Contents(
        question="Does the batch stand out from ordinary ones?",
        headlines=[
            Headline("Alarm" if check.alarm else "No alarm", f"p = {check.p_value:.2g}"),
            Headline(percent(check.differs), "estimated to differ from the reference"),
            Headline(percent(check.usual_differs), "is usual"),
        ],
        pictures=[Picture(check.plot, caption)],
        tables=lambda: [columns],
        options={"false_alarms": check.false_alarms, "confidence": check.confidence},
    )
