"""`estimate` on samples that stay on the workers."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.data.cluster.equal_rows import on_repeats, set_aside
from mixprop_bridge.data.cluster.groups import Chosen, choose_rows
from mixprop_bridge.data.cluster.numbering import refuse_numbering
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.copies import cross_too_often
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import as_names
from mixprop_bridge.data.limits import check_size
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.tables import Table
from mixprop_bridge.host.family import Family
from mixprop_bridge.host.resolve import resolve
from mixprop_bridge.sieve.cluster.engine import ClusterFinding, draw_streams, run_on_partitions
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.study import Plan
from mixprop_bridge.tasks.cluster.probabilities import Probabilities
from mixprop_bridge.tasks.conclusion import conclude
from mixprop_bridge.tasks.doubts import find_doubts
from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.tasks.outcome import Outcome, sift_rest
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.request import Request


def estimate_on_dask(
    mixture: Any,
    reference: Any,
    request: Request,
    groups: Hashable | None,
    max_bias: float,
    in_memory: Callable[[Table, Table], Estimate],
    asked: dict[str, bool],
) -> Estimate:
    """Fit on a random sample and count the rest. Samples that the pool would hold are computed.

    `asked` says which of the options that need every row in memory were given.
    """
    families, ignore, keep, settings, progress = request
    mixture, reference = Partitions.of(mixture, "mixture"), Partitions.of(reference, "reference")
    for table in (mixture, reference):
        check_size(table.title, len(table))
    plan = Plan.of(len(reference), len(mixture))
    if (plan.n_reference, plan.n_mixture) == (len(reference), len(mixture)):
        result = in_memory(mixture.compute(), reference.compute())
        return replace(result, rows=mixture.like(result.rows))
    if refused := [option for option, is_given in asked.items() if is_given]:
        raise InputError(
            f"{refused[0]} cannot be used on large Dask input. Compute a random sample of the rows."
        )

    selection = resolve(families)
    streams = draw_streams(reference, mixture, settings.seed)
    chosen = Chosen(reference, mixture, len(reference), [])
    if groups is not None:
        chosen = choose_rows(reference, mixture, groups, streams.rng("lots"))
        ignore = as_names(ignore) + as_names([groups])

    def draw(rest: Partitions, purpose: str) -> _Draw:
        rng = streams.rng(purpose)
        return _Draw.of(chosen.reference, rest, request, groups, selection.families, rng)

    drawn, copied, copies = draw(chosen.mixture, "draw"), None, None
    rng = streams.rng("numbering")
    refuse_numbering((mixture, reference), drawn.tables, drawn.samples, ignore, keep, rng)
    with showing_progress(settings, progress) as shown:

        def fit(version: Samples) -> Outcome:
            return sift_rest(version, copies, drawn.sieve, shown, max_bias)

        outcome = fit(drawn.samples)
        # With groups, the user has said which rows belong together, so equal rows mean nothing.
        if groups is None and cross_too_often(*drawn.distinct[0]):
            assert drawn.samples.schema is not None
            rest, copied = set_aside(reference, mixture, drawn.samples.schema)
            drawn = draw(rest, "draw without copies")
            copies = replace(copied.copies, rows=np.zeros(len(drawn.samples.index), dtype=bool))
            outcome = fit(drawn.samples)
        repeats = on_repeats(*drawn.distinct[0]) if groups is None else []
        doubts = find_doubts(drawn.samples, None, outcome, fit)
    samples = replace(drawn.samples, notes=(*drawn.samples.notes, *chosen.notes))
    if isinstance(mixture.whole, Table):
        samples = replace(samples, source=mixture.whole)
    result = conclude(samples, outcome, doubts, selection, settings, "fixed")
    assert isinstance(outcome.finding, ClusterFinding)
    probabilities = Probabilities.of(outcome.finding, drawn.tables[0], groups, copied)
    return replace(
        result,
        n_reference=chosen.n_reference,
        n_mixture=len(mixture),
        n_groups=None if groups is None else len(chosen.mixture),
        rows=mixture.rows(probabilities, {"p_reference": float}),
        notes=[*repeats, *result.notes],
    )


@dataclass(frozen=True, eq=False)
class _Draw:
    """A checked random sample, and the sieve that counts the rows outside it.

    Attributes:
        tables: The drawn rows of the mixture and of the reference, as they were given.
        distinct: As in `Counted`, from each run so far. The first is of the repaired rows.
    """

    samples: Samples
    tables: tuple[Table, Table]
    positions: Sequence[tuple[Partitions, Ints]]
    plan: Plan
    families: Sequence[Family]
    distinct: list[tuple[Ints, Ints]] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        reference: Partitions,
        mixture: Partitions,
        request: Request,
        groups: Hashable | None,
        families: Sequence[Family],
        rng: np.random.Generator,
    ) -> "_Draw":
        plan = Plan.of(len(reference), len(mixture))
        known, reference_rows = reference.sample(plan.n_reference, rng)
        mixed, mixture_rows = mixture.sample(plan.n_mixture, rng)
        samples = prepare(
            mixture=mixed, reference=known, ignore=request.ignore, keep=request.keep, groups=groups
        )
        positions = (reference, reference_rows), (mixture, mixture_rows)
        return cls(samples, (mixed, known), positions, plan, families)

    def sieve(self, version: Samples, settings: Settings) -> ClusterFinding:
        finding = run_on_partitions(self.positions, self.plan, self.families, version, settings)
        self.distinct.append(finding.distinct)
        return finding
