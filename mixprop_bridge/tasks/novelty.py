"""Which rows of the mixture are not like the reference?"""

from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.copies import find_copies
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import is_lazy
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.repeats import without_repeats
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.separation import separation
from mixprop_bridge.data.suspects import cautions
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.novelty.discovery import Ladder
from mixprop_bridge.sieve.novelty.masking import rank_novelties
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.request import Request
from mixprop_bridge.tasks.result import Result, Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Novelties(Result):
    """A list of novel rows. On average, at most `fdr` of such a list is in truth ordinary.

    Attributes:
        rows: On the mixture's index. `novel` marks the list, `q_value` is the least `fdr` that
            would list the row, and `rank` is 1 for the most novel row.
        ladder: The counts that the list was read from.
        listed: The reference and the listed rows, or None. Of large Dask input, a random sample.
        n_copies: The mixture's rows that are copies of reference rows. They are never listed.
    """

    fdr: float
    n_reference: int
    ladder: Ladder
    listed: Samples | None = None
    n_copies: int = 0

    @property
    def n_mixture(self) -> int:
        """The size of the mixture."""
        return self.ladder.tally.n_mixture + self.n_copies

    @property
    def n_novel(self) -> int:
        """The length of the list."""
        return self.ladder.n_listed(self.fdr)

    @property
    def fewest(self) -> int:
        """The shortest list that this reference can vouch for; above `n_mixture` if none."""
        return ceil(min(self.ladder.rows_per_decoy / self.fdr, self.n_mixture + 1))

    def columns(self) -> pd.DataFrame:
        """Return which columns set the listed rows apart, laid out as in `Estimate.columns`."""
        if (listed := self.listed) is None:
            raise InputError("columns() needs listed rows in memory, and this result has none.")
        return separation(listed.reference, listed.mixture, listed.columns)

    def summary(self) -> str:
        from mixprop_bridge.views.text.novelty import summarise

        return summarise(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from mixprop_bridge.views.plots.novelty import plot_lists

        return plot_lists(self, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        names = ("n_novel", "fdr", "fewest", "n_reference", "n_mixture")
        figures = {name: getattr(self, name) for name in names}
        return figures | {"notes": list(self.notes), "run": asdict(self.run)}


def find_novelties(
    *,
    mixture: Any,
    reference: Any,
    fdr: float = 0.1,
    families: FamilyRequest = None,
    ignore: Sequence[Hashable] = (),
    keep: Sequence[Hashable] = (),
    rng: RandomSource = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Novelties:
    """List the rows of `mixture` that are not like `reference`, at a proven false discovery rate.

    The rate holds for any families and sample sizes, if the reference and the mixture's ordinary
    rows are independent draws from one distribution.

    Args:
        mixture: The rows to search. If they are a Dask data frame or array, `rows` is lazy.
        reference: Ordinary rows, in the same columns.
        fdr: The most that the expected share of ordinary rows in the list may be.

    The other arguments are those of `estimate`. Learners that measure distance from the
    reference always join `families`.
    """
    settings = Settings(seed=seed_from(rng), n_jobs=n_jobs)
    check_rate("fdr", fdr)
    request = Request(families, ignore, keep, settings, progress)
    if is_lazy(mixture) or is_lazy(reference):
        from mixprop_bridge.tasks.cluster.novelty import find_novelties_on_dask

        return find_novelties_on_dask(mixture, reference, fdr, request)
    return find_novelties_in_memory(mixture, reference, fdr, request)


def find_novelties_in_memory(
    mixture: Any, reference: Any, fdr: float, request: Request
) -> Novelties:
    """Do the work of `find_novelties`, whose options have been checked."""
    samples = prepare(
        mixture=mixture, reference=reference, ignore=request.ignore, keep=request.keep
    )
    distinct, repairs = without_repeats(samples.reference, [samples.mixture])
    samples = replace(samples, reference=distinct)
    # Left in, copies of reference rows would make the reference itself look novel.
    is_fresh = np.ones(len(samples.index), dtype=bool)
    if copies := find_copies(samples.census):
        is_fresh = ~copies.rows
        repairs.append(copies.note_for_novelties)
    fresh = samples.take(mixture=is_fresh) if copies else samples
    selection = resolve(request.families)
    with showing_progress(request.settings, request.progress) as settings:
        ranking = rank_novelties(fresh, selection.families, settings)
    q_values, places = np.ones(len(is_fresh)), np.full(len(is_fresh), np.inf)
    q_values[is_fresh], places[is_fresh] = ranking.q_values, ranking.places
    is_novel = q_values <= fdr
    doubts = cautions(fresh, 1 - is_novel[is_fresh].mean()) if is_novel.any() else []
    columns = {
        "novel": is_novel,
        "q_value": q_values,
        "rank": pd.Series(places).rank(method="min").to_numpy(int),
    }
    return Novelties(
        fdr=float(fdr),
        n_reference=samples.reference.shape[0],
        ladder=ranking.ladder,
        listed=samples.take(mixture=is_novel) if is_novel.any() else None,
        n_copies=int((~is_fresh).sum()),
        rows=pd.DataFrame(columns, index=samples.index),
        notes=[*doubts, *samples.notes, *repairs, *selection.notes, *ranking.notes],
        run=Run.of(settings, selection.families),
    )


def check_rate(name: str, rate: float) -> None:
    """Refuse an error rate that is not strictly between 0 and 1."""
    if not isinstance(rate, Real) or not 0 < float(rate) < 1:
        raise InputError(f"{name} is {rate!r}. Give a share between 0 and 1, such as 0.05.")
