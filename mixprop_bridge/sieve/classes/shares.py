"""The share of each known class in a mixture, and of the rows that belong to none of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.special import log_expit

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.blend import MemberFailed
from mixprop_bridge.sieve.classes.jury import cross_mark, hold_out
from mixprop_bridge.sieve.classes.membership import Membership, posterior
from mixprop_bridge.sieve.classes.programme import ShareLimits, share_limits
from mixprop_bridge.sieve.classes.rows import MAX_COUNTED, ClassRows, Split
from mixprop_bridge.sieve.panel import Panel, open_panel
from mixprop_bridge.sieve.pool import stack
from mixprop_bridge.sieve.retry import despite_failures
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.tally import Tally

_LEFT_OUT = np.array([0.01, 0.07, 0.3, 0.7])  # the known rows that each set leaves out

Classify: TypeAlias = Callable[[Ints, np.random.Generator], Ints]
"""Numbers the class of each row of the reference from 0, learning from the given rows only."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Shares:
    """What the engine found.

    Attributes:
        classes: The class of each row of the reference.
        estimate: The share of the mixture that is of a known class, before the limit caps it.
        posterior: For each row of the mixture, its probability of each class and then of none.
        reference_scores: Held-out scores that are higher for a row that is like some class.
            Empty unless they were asked for.
        held_out: The tally that gave the estimate, or None if no class can be missing.
    """

    classes: Ints
    estimate: float
    limits: ShareLimits
    posterior: Floats
    reference_scores: Floats
    mixture_scores: Floats
    held_out: Tally | None
    failures: dict[str, str]
    notes: list[str]


def find_shares(
    samples: Samples,
    classify: Classify,
    families: Sequence[Family],
    settings: Settings,
    all_known: bool = False,
    *,
    score_reference: bool = False,
) -> Shares:
    """Bound and estimate the share of the mixture that is like each class of the reference."""
    tables = [samples.reference, samples.mixture]
    groups = [samples.reference_groups, samples.mixture_groups]
    shuffled = shuffle(tables, samples.columns, settings.seed, groups, settings.n_jobs)
    streams, n_known = shuffled.streams, samples.reference.shape[0]
    order = streams.rng("pool").permutation(np.r_[shuffled.rows[0], n_known + shuffled.rows[1]])
    split = Split.of(order, order >= n_known, streams.rng("split"))
    uncounted = np.r_[split.teach, split.tune]
    classes = classify(uncounted[uncounted < n_known], streams.rng("classes"))
    n_classes = int(classes.max()) + 1
    data = ClassRows(
        values=stack(tables),
        columns=samples.columns,
        labels=np.r_[classes, np.full(samples.mixture.shape[0], n_classes)],
        n_classes=n_classes,
        order=order,
        is_open=not all_known,
    )
    with open_panel(families, streams, settings) as panel:
        # The limits come first: cross-fitting shows every label to the families.
        limits = _held_out_limits(panel, data, split, settings.delta)
        first = 0 if score_reference else n_known
        model, scores = despite_failures(panel, partial(_cross_fitted, panel, data, first))
    of_reference, of_mixture = np.split(scores, [n_known - first])
    estimate = 1 - model.unseen
    unseen = 0.0 if all_known else 1 - min(estimate, limits.total)
    return Shares(
        classes=classes,
        estimate=estimate,
        limits=limits,
        posterior=posterior(of_mixture, unseen),
        reference_scores=of_reference[:, -1],
        mixture_scores=of_mixture[:, -1],
        held_out=model.held_out,
        failures=panel.failures,
        notes=panel.notes,
    )


def _held_out_limits(panel: Panel, data: ClassRows, split: Split, delta: float) -> ShareLimits:
    """Bound the shares, along scores and in sets that the counted rows had no part in."""
    if not data.is_open and len(np.unique(data.labels[split.teach])) < 3:
        return ShareLimits(np.ones(data.n_classes), 1.0)
    counted = data.thin(split.count, MAX_COUNTED)
    attempt = partial(_scores_and_sets, panel, data, split, counted)
    try:
        likeness, sets = attempt()
    except MemberFailed as failure:
        panel.failures.setdefault(*failure.args)
        likeness, sets = despite_failures(panel, attempt)
        # The counted rows have now had a say in the scores. An order allows that; a set does not.
        sets = np.ones_like(sets)
    return share_limits(likeness, sets, data.labels[counted], delta, panel.streams)


def _scores_and_sets(
    panel: Panel, data: ClassRows, split: Split, counted: Ints
) -> tuple[Floats, Mask]:
    marked = hold_out(panel, data, split.teach, split.tune)
    labels = data.labels[marked.rows]
    model = Membership.fit(marked.marks, labels, data.n_classes)
    cuts = np.quantile(model.scores(marked.marks)[labels < data.n_classes, -1], _LEFT_OUT)
    scores = marked.jury.judge(data.values, counted, model.scores, panel.workers)
    by_class, known = scores[:, :-1], scores[:, -1:]
    return by_class + log_expit(known), known >= cuts


def _cross_fitted(panel: Panel, data: ClassRows, first: int) -> tuple[Membership, Floats]:
    marked = cross_mark(panel, data)
    model = Membership.fit(marked.marks, data.labels[marked.rows], data.n_classes)
    return model, marked.judge_all(data.values, model.scores, panel.workers, first)
