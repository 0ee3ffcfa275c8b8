"""The main job: what share of the mixture is like the reference?"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import pandas as pd

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.prepare import prepare, split_labelled
from mixprop_bridge.host.family import Family
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.engine import Finding, run_sieve
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.tasks.estimate_result import Estimate, Evidence
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.result import Run


def estimate(
    *,
    mixture: Any,
    reference: Any,
    families: FamilyRequest = None,
    confidence: float = 0.95,
    method: str = "exact",
    ignore: Sequence[Hashable] = (),
    keep: Sequence[Hashable] = (),
    groups: Hashable | None = None,
    max_bias: float = 1,
    rng: RandomSource = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Estimate:
    """Estimate and bound the share κ of `mixture` that is distributed like `reference`.

    The bound holds if rows are independent, the reference is typical of its class, and columns
    and families were chosen without looking at which sample each row is in.

    Args:
        mixture: The mixed sample, from κ·P0 + (1−κ)·P1.
        reference: The pure sample, from P0, in the same columns.
        families: None for the default families, "all", or a list of names, `Family` records,
            unfitted scikit-learn classifiers and paths of R scripts.
        confidence: The least probability with which the bound holds.
        method: "exact", or "vc" for the VC sieve.
        ignore: Columns to leave out.
        keep: Columns to use even though they look like identifiers or dates.
        groups: A column that names each row's subject. One random row of each is counted.
        max_bias: Γ, if no kind of case is over-represented in the reference more than Γ times.
            The bound is multiplied by it.
        rng: A seed, a NumPy generator, or None for fresh randomness.
        n_jobs: The number of threads, by default one for each core. It never changes the answer.
        progress: Whether to show a progress bar. By default only terminals and notebooks get one.
    """
    settings = Settings(seed=seed_from(rng), confidence=confidence, n_jobs=n_jobs)
    check_max_bias(max_bias)
    if method != "exact":
        raise InputError(f"method is {method!r}. Choose 'exact' or 'vc'.")
    samples = prepare(mixture=mixture, reference=reference, ignore=ignore, keep=keep, groups=groups)
    selection = resolve(families)
    with showing_progress(settings, progress) as settings:
        finding = run_sieve(samples, selection.families, settings)
    table = _family_table(finding, selection.families, max_bias)
    return Estimate(
        kappa=finding.kappa,
        upper=float(table["upper"].min()),
        confidence=float(confidence),
        method=method,
        max_bias=float(max_bias),
        families=table,
        capped=finding.kappa < finding.estimate,
        n_reference=samples.reference.shape[0],
        n_mixture=len(samples.index),
        rows=pd.DataFrame(
            {"p_reference": finding.calibration(finding.mixture_scores)}, index=samples.index
        ),
        notes=[*samples.notes, *selection.notes, *finding.notes],
        run=Run.of(settings, selection.families),
        evidence=Evidence(
            order=finding.order,
            held_out=finding.held_out,
            reference_scores=finding.reference_scores,
            mixture_scores=finding.mixture_scores,
            samples=samples,
        ),
    )


def estimate_from_labels(
    X: Any, y: Any, *, reference_value: Hashable = 1, **options: Any
) -> Estimate:
    """Run `estimate` on one table, in which rows with `y == reference_value` are the reference.

    All other rows are the mixture. `options` are those of `estimate`.
    """
    parts = split_labelled(X, pd.Series(y) == reference_value)
    result = estimate(mixture=parts[False], reference=parts[True], **options)
    return replace(result, one_table=True)


def check_max_bias(max_bias: float) -> None:
    """Refuse a Γ that would lower the bound."""
    if not isinstance(max_bias, Real) or not 1 <= max_bias < float("inf"):
        raise InputError(f"max_bias is {max_bias!r}. Give a number from 1, which means no bias.")


def _family_table(finding: Finding, families: Sequence[Family], max_bias: float) -> pd.DataFrame:
    columns = {
        "upper": {name: min(1.0, max_bias * bound) for name, bound in finding.bounds.items()},
        "delta": finding.deltas,
        "weight": finding.weights,
        "provider": {family.name: family.provider for family in families},
        "error": finding.failures,
    }
    return pd.DataFrame(columns, index=pd.Index(list(finding.deltas), name="family"))
