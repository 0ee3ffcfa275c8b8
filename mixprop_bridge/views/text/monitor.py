"""A monitor and its checks in counts and plain words."""

from math import ceil, floor

import pandas as pd

from mixprop_bridge.sieve.monitor.sentry import UNUSUAL_SHARE
from mixprop_bridge.tasks.monitor import BatchCheck, Monitor
from mixprop_bridge.views.text.words import level, paragraphs, percent, percent_at_least

_MOST_NAMED = 3


def summarise_monitor(monitor: Monitor) -> str:
    """Return what the monitor knows, and what is proven of its alarms."""
    lines = [
        f"A monitor fitted on {monitor.n_reference:,} reference rows and {monitor.n_baseline:,} "
        "ordinary batches.",
        f"A typical ordinary batch differs from the reference by {percent(monitor.usual_differs)} "
        "(an estimate).",
        _promise(monitor.false_alarms, monitor.proven_false_alarms),
    ]
    return paragraphs(lines, monitor.notes)


def summarise_check(check: BatchCheck) -> str:
    """Return the verdict, how much differs and where, and what is proven."""
    batch = "this batch" if check.name is None else f"batch {check.name}"
    verdict = f"ALARM: {batch} stands" if check.alarm else f"No alarm: {batch} does not stand"
    lines = [
        f"{verdict} out from ordinary batches (p = {check.p_value:.2g}).",
        f"About {percent(check.differs)} of its {check.n_rows:,} rows differ from the reference, "
        f"where {percent(check.usual_differs)} is usual (estimates).",
    ]
    if at_least := floor(check.differs_lower * check.n_rows):
        lines.append(
            f"At least {at_least:,} ({percent_at_least(check.differs_lower)}) differ, with "
            f"{level(check.confidence)} confidence (proven, if rows are independent)."
        )
    lines.append(
        f"Unusual rows: {check.n_unusual:,}, where ordinary batches average at most "
        f"{ceil(UNUSUAL_SHARE * check.n_rows):,}."
    )
    if check.alarm:
        lines += _where(check.columns)
    return paragraphs(
        [*lines, _promise(check.false_alarms, check.proven_false_alarms)], check.notes
    )


def _where(columns: pd.DataFrame) -> list[str]:
    lines = []
    if len(shifted := columns[columns["shifted"]]):
        named = [
            f"{name} ({percent(row['shift'])} of rows moved, usually {percent(row['usual_shift'])})"
            for name, row in shifted[:_MOST_NAMED].iterrows()
        ]
        more = f", and {len(shifted) - len(named)} more" if len(shifted) > len(named) else ""
        lines.append(f"Shifted columns: {', '.join(named)}{more}.")
    blamed = columns["in_unusual_rows"].nlargest(_MOST_NAMED)
    if named := [f"{name} ({percent(share)})" for name, share in blamed.items() if share >= 0.01]:
        lines.append(f"The unusual rows stand apart most in: {', '.join(named)}.")
    return lines


def _promise(asked: float, proven: float) -> str:
    if proven <= asked:
        return f"At most {level(asked)} of batches like the baseline's raise an alarm (proven)."
    return (
        f"At most 1 in {round(1 / proven)} batches like the baseline's raises an alarm (proven). "
        f"The aim of {level(asked)} rests on a model until the baseline has "
        f"{ceil(1 / asked - 1)} batches."
    )
