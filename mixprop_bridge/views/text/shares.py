"""Class shares in counts and plain words."""

from mixprop_bridge.tasks.shares import ClassShares
from mixprop_bridge.views.text.words import (
    level,
    paragraphs,
    percent,
    percent_at_least,
    percent_at_most,
)

_MOST_CLASSES = 12
_CONDITIONS = (
    "The limits are on the population that the rows came from. They hold if rows are independent, "
    "the labels are right, and each class's labelled rows are typical of it."
)


def summarise(result: ClassShares) -> str:
    """Return each class's share, the unseen share, and what is proven of them."""
    size, confidence = result.n_mixture, level(result.confidence)
    largest = result.classes.nlargest(_MOST_CLASSES, "share")
    lines = [f"Of {size:,} rows (estimates, and limits proven with {confidence} confidence):"]
    lines += [
        f"  about {share * size:,.0f} ({percent(share)}) are {label!r}; "
        f"at most {percent_at_most(upper)}"
        for label, share, upper in zip(
            largest.index.tolist(), largest["share"], largest["upper"], strict=True
        )
    ]
    if n_more := len(result.classes) - len(largest):
        rest = result.shares.drop(largest.index).sum()
        lines.append(f"  about {rest * size:,.0f} ({percent(rest)}) are in the {n_more} others")
    if result.all_known:
        lines.append("No class was taken to be missing.")
    else:
        lines.append(
            f"  about {result.unseen * size:,.0f} ({percent(result.unseen)}) are of no known "
            f"class; at least {percent_at_least(result.unseen_lower)}"
        )
    return paragraphs([*lines, _CONDITIONS], result.notes)
