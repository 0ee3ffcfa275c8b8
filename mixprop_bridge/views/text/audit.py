"""A label audit in counts and plain words."""

import numpy as np

from mixprop_bridge.tasks.audit import LabelAudit
from mixprop_bridge.views.text.words import level, paragraphs, percent, percent_at_most

_MOST_MISTAKES = 3
_CONDITIONS = (
    "The ceiling holds if rows are independent, mistakes depend only on the true class, and each "
    "label is its own class's commonest and goes to that class at the highest rate."
)


def summarise(result: LabelAudit) -> str:
    """Return the number of wrong labels, what is proven of it, and the commonest mistakes."""
    size = result.n_rows
    n_changed = int((result.rows["suggested"] != result.rows["label"]).sum())
    lines = [
        f"About {result.n_wrong:,} of {size:,} labels ({percent(result.n_wrong / size)}) are wrong "
        "(an estimate).",
        f"At most {result.at_most:,} ({percent_at_most(result.at_most / size)}) are, with "
        f"{level(result.confidence)} confidence (a proven ceiling).",
        *_commonest_mistakes(result),
        f"Rows for which another label is likelier: {n_changed:,}.",
        _CONDITIONS,
    ]
    return paragraphs(lines, result.notes)


def _commonest_mistakes(result: LabelAudit) -> list[str]:
    classes, rates = result.classes, result.flip_rates.to_numpy()
    labels = classes.index.tolist()
    kept = (classes["n_rows"] - classes["n_wrong"]).to_numpy()
    counts = rates * (kept / rates.diagonal().clip(1e-12))[:, None]
    np.fill_diagonal(counts, 0)
    commonest = np.argsort(-counts, axis=None, kind="stable")[:_MOST_MISTAKES]
    return [
        f"  About {counts[true, given]:,.0f} of class {labels[true]!r} "
        f"({percent(rates[true, given])}) are labelled {labels[given]!r}."
        for true, given in zip(*np.unravel_index(commonest, counts.shape), strict=True)
        if counts[true, given] >= 1.5
    ]
