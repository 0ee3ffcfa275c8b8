"""`estimate` on samples that stay on the workers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Floats
from mixprop_bridge.data.cluster.checks import refuse_copies, refuse_numbering
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.hashing import row_hashes
from mixprop_bridge.data.limits import check_size
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.suspects import REPEATS, many_repeat
from mixprop_bridge.data.tables import Table
from mixprop_bridge.host.resolve import resolve
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.sieve.cluster.engine import ClusterFinding, draw_streams, run_on_partitions
from mixprop_bridge.sieve.cluster.frozen import Frozen
from mixprop_bridge.sieve.study import Plan
from mixprop_bridge.tasks.conclusion import conclude
from mixprop_bridge.tasks.doubts import find_doubts
from mixprop_bridge.tasks.estimate_result import Estimate
from mixprop_bridge.tasks.outcome import Outcome, sift
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.request import Request

_REPEATED = f"{REPEATS}. If they are copies, the bound does not hold: remove them."
_NOT_ON_DASK = {
    "groups": "groups= cannot be used on large Dask input. Keep one random row of each subject.",
    "strata": "strata= cannot be used on large Dask input. Compute a random sample of the rows.",
    "vc": "method='vc' cannot be used on large Dask input. Compute a random sample of the rows.",
}


def estimate_on_dask(
    mixture: Any,
    reference: Any,
    request: Request,
    *,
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
    if refused := [_NOT_ON_DASK[option] for option, is_given in asked.items() if is_given]:
        raise InputError(" ".join(refused))

    selection = resolve(families)
    rng = draw_streams(reference, mixture, settings.seed).rng("draw")
    known, reference_rows = reference.sample(plan.n_reference, rng)
    mixed, mixture_rows = mixture.sample(plan.n_mixture, rng)
    samples = prepare(mixture=mixed, reference=known, ignore=ignore, keep=keep)
    assert samples.schema is not None
    refuse_numbering({"mixture": mixture, "reference": reference}, samples.schema, ignore, keep)
    tables = (reference, reference_rows), (mixture, mixture_rows)
    sieve = partial(run_on_partitions, tables, plan, selection.families)
    with showing_progress(settings, progress) as shown:

        def fit(version: Samples) -> Outcome:
            return sift(version, None, sieve, shown, max_bias)

        outcome = fit(samples)
        finding = outcome.finding
        assert isinstance(finding, ClusterFinding)
        refuse_copies(*finding.distinct)
        on_repeats = [_REPEATED] if many_repeat(*finding.distinct) else []
        doubts = find_doubts(samples, None, outcome, fit)
    if isinstance(mixture.whole, Table):
        samples = replace(samples, source=mixture.whole)
    result = conclude(samples, outcome, doubts, selection, settings, "fixed")
    return replace(
        result,
        n_reference=len(reference),
        n_mixture=len(mixture),
        rows=mixture.rows(_Probabilities.of(finding, mixed), {"p_reference": float}),
        notes=[*on_repeats, *result.notes],
    )


@dataclass(frozen=True, eq=False)
class _Probabilities:
    """Gives the rows of a partition their `p_reference`.

    The blend has learnt the drawn rows, so they keep their held-out scores. They are known by their
    hashes, because Dask may cut the partitions differently when `rows` is computed.
    """

    frozen: Frozen
    calibration: Calibration
    drawn: "pd.Index[int]"
    held_out: Floats

    @classmethod
    def of(cls, finding: ClusterFinding, drawn: Table) -> "_Probabilities":
        frozen = Frozen(finding.schema, finding.encoder, finding.blend)
        hashes, first = np.unique(row_hashes(frozen.read(drawn)), return_index=True)
        return cls(frozen, finding.calibration, pd.Index(hashes), finding.mixture_scores[first])

    def __call__(self, part: Table) -> pd.DataFrame:
        values = self.frozen.read(part)
        places = self.drawn.get_indexer(pd.Index(row_hashes(values)))
        scores = self.held_out[places]
        scores[places < 0] = self.frozen.score(values, np.flatnonzero(places >= 0))
        return pd.DataFrame({"p_reference": self.calibration(scores)}, index=part.index)
