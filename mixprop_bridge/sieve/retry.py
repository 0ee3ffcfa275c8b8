"""Carry on when a family that was fitted without fault fails on further rows."""

from collections.abc import Callable
from typing import TypeVar

from mixprop_bridge.sieve.blend import MemberFailed
from mixprop_bridge.sieve.panel import Panel

_Outcome = TypeVar("_Outcome")


def despite_failures(panel: Panel, attempt: Callable[[], _Outcome]) -> _Outcome:
    """Call `attempt`, which teaches the panel and scores rows, until no family fails in it.

    Which families are left then depends on those rows' features. A proof must allow for that.
    """
    while True:
        try:
            return attempt()
        except MemberFailed as failure:
            panel.failures.setdefault(*failure.args)
