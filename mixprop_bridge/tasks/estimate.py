"""The main job: what share of the mixture is like the reference?"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

from mixprop_bridge.data.align import NO_WEIGHTS
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.hashing import Census
from mixprop_bridge.data.headers import ColumnNames
from mixprop_bridge.data.labels import read_labels
from mixprop_bridge.data.lazy import is_lazy
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.classes.strata import run_strata
from mixprop_bridge.sieve.engine import run_sieve
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.sieve.vc import check_schedule, run_vc_sieve
from mixprop_bridge.tasks.conclusion import conclude
from mixprop_bridge.tasks.doubts import find_doubts
from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.tasks.outcome import Sieve, sift
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.request import Request


def estimate(
    *,
    mixture: Any,
    reference: Any,
    families: FamilyRequest = None,
    confidence: float = 0.95,
    method: str = "exact",
    schedule: str = "fixed",
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    groups: Hashable | None = None,
    strata: Hashable | None = None,
    max_bias: float = 1,
    rng: RandomSource = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    sample_weight: None = None,
) -> Estimate:
    """Estimate and bound the share κ of `mixture` that is distributed like `reference`.

    The bound holds if rows are independent, the reference is typical of its class, and columns
    and families were chosen without looking at which sample each row is in.

    Args:
        mixture: The mixed sample, from κ·P0 + (1−κ)·P1: a table in memory, a file's path,
            or a Dask data frame or array, for which `rows` is lazy.
        reference: The pure sample, from P0, in the same columns.
        families: None for the default families, "all", or a list of names, `Family` records,
            unfitted scikit-learn classifiers and paths of R scripts.
        confidence: The least probability with which the bound holds.
        method: "exact", or "vc" for the VC sieve.
        schedule: For `method="vc"`: "fixed" holds at `confidence`; "weak", "strong" and "growing"
            set their own, rising with the sample sizes.
        ignore: Columns to leave out.
        keep: Columns to use even though they look like identifiers, dates or clerical slips.
        groups: A column that names each row's subject. One random row of each is counted, and κ
            is a share of the subjects.
        strata: A column of the reference, or "auto" to find subtypes, within which known cases
            are typical. The column is a feature only if it is in `keep`.
        max_bias: Γ, if no kind of case is over-represented in the reference more than Γ times.
            The bound is multiplied by it.
        rng: A seed, a NumPy generator, or None for fresh randomness.
        n_jobs: The number of threads, by default one for each core where that is faster. It
            never changes the answer.
        progress: Whether to show a progress bar. By default only terminals and notebooks get one.
        sample_weight: Always refused, because the bound has no weighted form.

    Raises:
        InputError: If the input cannot give a trustworthy answer. docs/inputs.md lists the cases.
    """
    settings = Settings(seed=seed_from(rng), confidence=confidence, n_jobs=n_jobs)
    check_max_bias(max_bias)
    _check_method(method, schedule, strata)
    if sample_weight is not None:
        raise InputError(f"{NO_WEIGHTS} Leave them out for an answer about the rows as they are.")
    request = Request(families, ignore, keep, settings, progress)
    in_memory = partial(_estimate_in_memory, request, method, schedule, groups, strata, max_bias)
    if is_lazy(mixture) or is_lazy(reference):
        from mixprop_bridge.tasks.cluster.estimate import estimate_on_dask

        asked = {"strata=": strata is not None, "method='vc'": method == "vc"}
        return estimate_on_dask(mixture, reference, request, groups, max_bias, in_memory, asked)
    return in_memory(mixture, reference)


def _estimate_in_memory(
    request: Request,
    method: str,
    schedule: str,
    groups: Hashable | None,
    strata: Hashable | None,
    max_bias: float,
    mixture: Any,
    reference: Any,
) -> Estimate:
    families, ignore, keep, settings, progress = request
    samples = prepare(
        mixture=mixture, reference=reference, ignore=ignore, keep=keep, groups=groups, strata=strata
    )
    selection = resolve(families)
    sieve = _sieve(selection.families, method, schedule, strata)
    with showing_progress(settings, progress) as shown:
        census = _census(samples)
        outcome = sift(samples, census, sieve, shown, max_bias)
        doubts = find_doubts(
            samples, census, outcome, lambda less: sift(less, _census(less), sieve, shown, max_bias)
        )
    return conclude(samples, outcome, doubts, selection, settings, schedule)


def estimate_from_labels(
    X: Any,
    y: Any,
    *,
    reference_value: Hashable = 1,
    families: FamilyRequest = None,
    confidence: float = 0.95,
    method: str = "exact",
    schedule: str = "fixed",
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    groups: Hashable | None = None,
    strata: Hashable | None = None,
    max_bias: float = 1,
    rng: RandomSource = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
    sample_weight: None = None,
) -> Estimate:
    """Run `estimate` on one table, in which rows with `y == reference_value` are the reference.

    All other rows are the mixture, those with no label too. κ is a share of the mixture alone, and
    `rows` lists only its rows. The options that are not described here are those of `estimate`.

    Args:
        X: The table.
        y: A label for each row, in order, or the name of the column of `X` that holds them. For a
            Dask data frame it must be a name.
        reference_value: The reference's label. 1, True and "1" are the same, and case is ignored.
    """
    if is_lazy(X) or is_lazy(y):
        from mixprop_bridge.data.cluster.labels import split_lazily

        mixture, reference = split_lazily(X, y, reference_value)
        notes, in_mixture = [], None
    else:
        labelled = read_labels(X, y)
        notes, in_mixture = list(labelled.notes), ~labelled.rows_of(reference_value)
        mixture, reference = labelled.table.take(in_mixture), labelled.table.take(~in_mixture)
    result = estimate(
        mixture=mixture,
        reference=reference,
        families=families,
        confidence=confidence,
        method=method,
        schedule=schedule,
        ignore=ignore,
        keep=keep,
        groups=groups,
        strata=strata,
        max_bias=max_bias,
        rng=rng,
        n_jobs=n_jobs,
        progress=progress,
        sample_weight=sample_weight,
    )
    return replace(
        result,
        one_table=True,
        notes=[*result.notes, *notes],
        evidence=replace(result.evidence, in_mixture=in_mixture),
    )


def check_max_bias(max_bias: float) -> None:
    """Refuse a Γ that would lower the bound."""
    if not isinstance(max_bias, Real) or not 1 <= max_bias < float("inf"):
        raise InputError(f"max_bias is {max_bias!r}. Give a number from 1, which means no bias.")


def _check_method(method: str, schedule: str, strata: Hashable | None) -> None:
    if method not in ("exact", "vc"):
        raise InputError(f"method is {method!r}. Choose 'exact' or 'vc'.")
    check_schedule(schedule)
    if method == "exact" and schedule != "fixed":
        raise InputError("Only the VC sieve has a schedule. Pass method='vc', or leave it out.")
    if method == "vc" and strata is not None:
        raise InputError("The VC sieve has no form for strata. Pass method='exact'.")


def _sieve(
    families: Sequence[Family], method: str, schedule: str, strata: Hashable | None
) -> Sieve:
    if method == "vc":
        return lambda samples, settings: run_vc_sieve(samples, families, settings, schedule)
    run = run_sieve if strata is None else run_strata
    return lambda samples, settings: run(samples, families, settings)


def _census(samples: Samples) -> Census | None:
    """With groups, the user has said which rows belong together, so equal rows mean nothing."""
    return samples.census if samples.mixture_groups is None else None
