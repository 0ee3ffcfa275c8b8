"""An estimate in counts and plain words."""

from math import ceil

from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.views.text.words import CONDITIONS, level, paragraphs, percent


def summarise(result: Estimate) -> str:
    """Return the answer, what is proven of it, and the notes."""
    size = result.n_mixture
    like = round(result.kappa * size)
    lines = [
        f"About {like:,} of {size:,} rows ({percent(result.kappa)}) are like the reference "
        "(an estimate).",
        f"At most {ceil(result.upper * size):,} ({percent(result.upper)}) are, with "
        f"{level(result.confidence)} confidence (a proven bound).",
    ]
    if result.upper == 1:
        lines.append("A bound of 100% means no evidence of a difference, not that there is none.")
    if result.capped:
        lines.append("The estimate lay above the bound and was lowered to it.")
    if result.max_bias > 1:
        lines.append(
            f"The bound allows for cases over-represented up to {result.max_bias:g} times in the "
            "reference; the estimate does not."
        )
    if result.one_table and result.n_reference:
        alike, total = like + result.n_reference, size + result.n_reference
        lines.append(
            f"With the {result.n_reference:,} reference rows, that is about {alike:,} of all "
            f"{total:,} rows ({percent(alike / total)})."
        )
    return paragraphs([*lines, CONDITIONS], result.notes)
