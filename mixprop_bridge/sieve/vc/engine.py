"""κ̂: the infimum of the penalised ratio over every class of every family."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.engine import Finding, run_sieve
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.vc.counting import count_rows
from mixprop_bridge.sieve.vc.infimum import least_ratio
from mixprop_bridge.sieve.vc.pairs import Pair, number_pairs
from mixprop_bridge.sieve.vc.schedule import Budget
from mixprop_bridge.sieve.vc.search import search_classes
from mixprop_bridge.sieve.vc.split import Split
from mixprop_bridge.sieve.workers import Workers


@dataclass(frozen=True, kw_only=True, eq=False)
class VCFinding(Finding):
    """A finding whose `kappa` and `upper` are both κ̂. There is no blend among its `bounds`.

    Attributes:
        levels: For each j its family, level, sets, dimension, the two ε and its bound.
        confidence: What the schedule proves.
    """

    levels: pd.DataFrame
    confidence: float


def run_vc_sieve(
    samples: Samples, families: Sequence[Family], settings: Settings, schedule: str = "fixed"
) -> VCFinding:
    """Bound κ by the VC sieve. A family that fails forfeits all of its pairs."""
    split = Split.of(samples, settings.seed)
    budget = Budget.of(schedule, len(split.counted[0]), len(split.counted[1]), settings.confidence)
    pairs, undeclared = number_pairs(families, len(split.pool.encoder.sources), budget)
    workers = Workers(settings.n_jobs, settings.progress)
    fits, unfitted = search_classes([pair for pair in pairs if not pair.is_vacuous], split, workers)
    tallies, uncounted = count_rows(fits, split, workers)
    failures = uncounted | unfitted | undeclared

    working = [family for family in families if family.name not in failures]
    if not working:
        raise InputError(" ".join(["No family worked.", *_failure_notes(failures)]))
    # The rows' probabilities come last, because they show every label to the families.
    rows = run_sieve(samples, working, settings)
    notes = [*_failure_notes(failures), *rows.notes, *_budget_notes(schedule, budget, pairs)]
    failures |= rows.failures

    uppers = {
        pair: least_ratio(tallies[pair], *pair.epsilons) if pair in tallies else 1.0
        for pair in pairs
        if pair.family.name not in failures
    }
    best = min(uppers, key=uppers.__getitem__)
    own = {family.name: [pair for pair in pairs if pair.family is family] for family in families}
    found: dict[str, Any] = {field.name: getattr(rows, field.name) for field in fields(rows)} | {
        "estimate": uppers[best],
        "bounds": {name: min(uppers[p] for p in own[name]) for name in own if name not in failures},
        "deltas": {name: sum(budget.risk(pair.j) for pair in own[name]) for name in own},
        "failures": failures,
        "notes": notes,
        "order": tallies.get(best, rows.order),
    }
    return VCFinding(**found, levels=_table(pairs, uppers), confidence=budget.confidence)


def _table(pairs: Sequence[Pair], uppers: Mapping[Pair, float]) -> pd.DataFrame:
    records = [
        {
            "j": pair.j,
            "family": pair.family.name,
            "level": pair.level,
            "sets": pair.sets,
            "dimension": pair.dimension,
            "epsilon_reference": pair.epsilons[0],
            "epsilon_mixture": pair.epsilons[1],
            "upper": uppers.get(pair, np.nan),
        }
        for pair in pairs
    ]
    return pd.DataFrame(records).set_index("j")


def _failure_notes(failures: Mapping[str, str]) -> list[str]:
    return [f"Family {name} failed: {why}" for name, why in sorted(failures.items())]


def _budget_notes(schedule: str, budget: Budget, pairs: Sequence[Pair]) -> list[str]:
    notes = []
    if schedule != "fixed":
        notes.append(
            f"The {schedule} schedule takes its confidence from the sample sizes and not from "
            "`confidence`."
        )
    if all(pair.is_vacuous for pair in pairs):
        notes.append(
            f"With {budget.sizes[0]:,} and {budget.sizes[1]:,} counted rows the VC bound is 100% "
            "whatever the data. The exact method needs far fewer rows."
        )
    return notes
