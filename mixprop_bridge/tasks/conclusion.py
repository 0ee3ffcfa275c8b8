"""From what the sieve found to the `Estimate` that the user gets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.host.resolve import Selection
from mixprop_bridge.sieve.classes.strata import StrataFinding
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.vc import VCFinding
from mixprop_bridge.sieve.workers import Workers
from mixprop_bridge.tasks.doubts import Doubt
from mixprop_bridge.tasks.estimate_result import Estimate, Evidence
from mixprop_bridge.tasks.outcome import Outcome
from mixprop_bridge.tasks.result import Run
from mixprop_bridge.tasks.strata import strata_notes


def conclude(
    samples: Samples,
    outcome: Outcome,
    doubts: tuple[Doubt, ...],
    selection: Selection,
    settings: Settings,
    schedule: str,
) -> Estimate:
    """Return the figures for the whole mixture, with every note on how they came about."""
    finding, copies, groups = outcome.finding, outcome.copies, samples.mixture_groups
    p_reference = outcome.p_reference(Workers(settings.n_jobs))
    result = Estimate(
        kappa=outcome.kappa,
        upper=outcome.upper,
        confidence=float(settings.confidence),
        method="exact",
        max_bias=float(outcome.max_bias),
        families=_family_table(outcome, selection.families),
        capped=bool(finding.kappa < finding.estimate),
        n_reference=samples.reference.shape[0],
        n_mixture=len(samples.index),
        n_groups=None if groups is None else len(np.unique(groups)),
        n_copies=copies.count if copies else 0,
        proven=copies is None or copies.is_certain,
        doubts=doubts,
        rows=pd.DataFrame({"p_reference": p_reference}, index=samples.index),
        notes=[
            *(doubt.tell(outcome.kappa, outcome.upper) for doubt in doubts),
            *samples.notes,
            *([copies.note] if copies else []),
            *selection.notes,
            *finding.notes,
            *strata_notes(outcome.sifted, finding, is_doubted=bool(doubts)),
        ],
        run=Run.of(settings, selection.families),
        evidence=Evidence(
            order=finding.order,
            held_out=finding.held_out,
            reference_scores=finding.reference_scores,
            mixture_scores=finding.mixture_scores,
            samples=samples,
        ),
    )
    if isinstance(finding, StrataFinding):
        # A copy may be of any stratum, so each stratum's bound allows for all of them.
        strata = _lifted(finding.strata, outcome)
        scale = outcome.kappa / finding.kappa if finding.kappa else 1.0
        return replace(result, strata=strata.assign(share=scale * strata["share"]))
    if isinstance(finding, VCFinding):
        own = finding.confidence - outcome.copies_delta
        return replace(
            result,
            method="vc",
            schedule=schedule,
            confidence=result.confidence if schedule == "fixed" else own,
            levels=_lifted(finding.levels, outcome),
        )
    return result


def _lifted(table: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    return table.assign(upper=table["upper"].map(outcome.lift, na_action="ignore"))


def _family_table(outcome: Outcome, families: Sequence[Family]) -> pd.DataFrame:
    finding = outcome.finding
    columns = {
        "upper": {name: outcome.lift(bound) for name, bound in finding.bounds.items()},
        "delta": finding.deltas,
        "weight": finding.weights,
        "provider": {family.name: family.provider for family in families},
        "error": finding.failures,
    }
    return pd.DataFrame(columns, index=pd.Index(list(finding.deltas), name="family"))
