"""A list of novel rows in counts and plain words."""

from mixprop_bridge.tasks.novelty import Novelties
from mixprop_bridge.views.text.words import level, paragraphs


def summarise(result: Novelties) -> str:
    """Return the list's length, what is proven of it, and the notes."""
    rate = level(result.fdr)
    if result.n_novel:
        lines = [
            f"{result.n_novel:,} of {result.n_mixture:,} rows are listed as novel.",
            f"On average at most {rate} of such a list is ordinary (a proven false discovery "
            "rate). Rows that are not listed may be novel too.",
        ]
    else:
        lines = [
            f"None of {result.n_mixture:,} rows can be listed as novel at a proven false discovery "
            f"rate of {rate}. That does not show that none is novel.",
            _what_would_help(result),
        ]
    conditions = (
        "The rate holds if the reference and the mixture's ordinary rows are independent draws "
        "from one distribution."
    )
    return paragraphs([*lines, conditions], result.notes)


def _what_would_help(result: Novelties) -> str:
    if result.fewest > result.n_mixture:
        return f"{result.n_reference:,} reference rows support no list: give more, or raise fdr."
    return (
        f"{result.n_reference:,} reference rows support no list shorter than {result.fewest:,}. "
        'More of them, or a higher fdr, allow shorter lists; rows["rank"] gives the order.'
    )
