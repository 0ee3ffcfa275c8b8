"""Phrases that every summary shares."""

from collections.abc import Iterable

CONDITIONS = (
    "The bound holds if rows are independent, the reference is typical of its class, and columns "
    "and families were chosen without looking at these labels."
)


def percent(share: float) -> str:
    """Format a share, with a decimal where a whole number would read as none or all."""
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.05 else f"{share:.0%}"


def level(confidence: float) -> str:
    """Format a confidence level without rounding it."""
    return f"{100 * confidence:g}%"


def paragraphs(lines: Iterable[str], notes: Iterable[str]) -> str:
    """Join a summary's sentences and its notes."""
    return "\n".join([*lines, *(f"Note: {note}" for note in notes)])
