"""Phrases that every summary shares."""

from collections.abc import Callable, Iterable
from math import ceil, floor

CONDITIONS = (
    "The bound holds if rows are independent, the reference is typical of its class, and columns "
    "and families were chosen without looking at these labels."
)


def percent(share: float) -> str:
    """Format a share, with a decimal where a whole number would read as none or all."""
    return _rounded(share, round)


def percent_at_most(bound: float) -> str:
    """Format an upper bound. It is rounded up, so that what is printed is a bound too."""
    return _rounded(bound, ceil)


def percent_at_least(bound: float) -> str:
    """Format a lower bound, rounded down."""
    return _rounded(bound, floor)


def _rounded(share: float, rounding: Callable[[float], int]) -> str:
    decimals = int(0 < min(share, 1 - share) < 0.05)
    steps = 100 * 10**decimals
    return f"{rounding(round(share * steps, 9)) / steps:.{decimals}%}"


def level(confidence: float) -> str:
    """Format a confidence level without rounding it."""
    return f"{100 * confidence:g}%"


def paragraphs(lines: Iterable[str], notes: Iterable[str]) -> str:
    """Join a summary's sentences and its notes."""
    return "\n".join([*lines, *(f"Note: {note}" for note in notes)])
