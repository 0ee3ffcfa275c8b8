"""Let the families pick sets from their classes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isqrt

import numpy as np

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.panel import Fit, Lesson, Panel
from mixprop_bridge.sieve.vc.infimum import affordable_rows
from mixprop_bridge.sieve.vc.pairs import Pair
from mixprop_bridge.sieve.vc.split import Split
from mixprop_bridge.sieve.workers import Workers

_TRIAL_ROWS = 4096


def search_classes(
    pairs: Sequence[Pair], split: Split, workers: Workers
) -> tuple[dict[Pair, Fit], dict[str, str]]:
    """Return each pair's fit, with its scores on some counted rows, and why any family failed."""
    fits: dict[Pair, Fit] = {}
    failures: dict[str, str] = {}
    for stage, taught, lesson in _lessons(pairs, split):
        by_name = {str(pair.j): pair for pair in taught}
        learners = [_learner(pair, split.pool.features) for pair in taught]
        panel = Panel(learners, split.streams, workers)
        # A panel refuses when all its members fail, but the other lesson's may still work.
        with suppress(InputError):
            fits |= {by_name[name]: fit for name, fit in panel.teach(stage, [lesson])[0].items()}
        for name, why in panel.failures.items():
            failures.setdefault(by_name[name].family.name, why)
    return fits, failures


def _lessons(pairs: Sequence[Pair], split: Split) -> Iterator[tuple[str, list[Pair], Lesson]]:
    """Searches see the split-off rows and a few counted ones. All others see no counted label."""
    trial = [rows[: max(_TRIAL_ROWS, isqrt(len(rows)))] for rows in split.counted]
    scored, _ = split.mingle(trial, "trial")
    if others := [pair for pair in pairs if not pair.is_search]:
        yield "fitting", others, Lesson(split.pool.features, split.pool.is_reference, scored)
    if searches := [pair for pair in pairs if pair.is_search]:
        # The least ε of all sets the limit, in case a plugin's classes share a model.
        penalties = np.min([pair.epsilons for pair in pairs], axis=0)
        shown = [
            np.concatenate([aside, counted[: affordable_rows(len(counted), penalty)]])
            for aside, counted, penalty in zip(split.aside, split.counted, penalties, strict=True)
        ]
        yield "searching", searches, Lesson(*split.mingle(shown, "shown"), scored)


def _learner(pair: Pair, aside: Features) -> Family:
    """Dress a pair as a family, so that a panel can fit it."""
    fit = pair.family.fit
    if pair.declared and pair.declared.partition:
        fit = pair.declared.partition
    elif pair.declared and (search := pair.declared.search):
        return replace(pair.family, name=str(pair.j), fit=lambda training: search(training, aside))
    return replace(pair.family, name=str(pair.j), fit=fit)
