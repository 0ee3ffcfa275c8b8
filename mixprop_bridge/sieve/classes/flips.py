"""Wrong labels among any number of classes. docs/label-audit.md has the proof of the ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.stats import binom

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values
from mixprop_bridge.data.encoding import Column
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.classes.jury import Marked, cross_mark, hold_out
from mixprop_bridge.sieve.classes.limits import binomial_upper
from mixprop_bridge.sieve.classes.rows import MAX_COUNTED, ClassRows, Split
from mixprop_bridge.sieve.classes.softmax import NoisySoftmax
from mixprop_bridge.sieve.panel import Panel, open_panel
from mixprop_bridge.sieve.retry import despite_failures
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle

_DEPTHS = np.array([0.1, 0.35, 0.7, 0.95])  # into each class, from its surest row
_BORROWED_ROWS = 10
_CLEAR_LEAD, _FEWEST_CLEAR = 1.25, 3


@dataclass(frozen=True, eq=False)
class Ceiling:
    """Limits that hold together: on the number of wrong labels, and on each class's flip rate."""

    n_wrong: int
    flip_rates: Floats


@dataclass(frozen=True, eq=False)
class Flips:
    """What the engine found.

    Attributes:
        posterior: For each row, the estimated probability of each true class given its label.
        is_faint: Which labels are nowhere clearly the commonest.
    """

    posterior: Floats
    is_faint: Mask
    ceiling: Ceiling
    notes: list[str]


def find_flips(
    values: Values,
    columns: tuple[Column, ...],
    labels: Ints,
    families: Sequence[Family],
    settings: Settings,
) -> Flips:
    """Bound and estimate how many of `labels`, which are numbered from 0, are wrong."""
    shuffled = shuffle([values], columns, settings.seed, n_jobs=settings.n_jobs)
    data = ClassRows(
        values=values,
        columns=columns,
        labels=labels,
        n_classes=int(labels.max()) + 1,
        order=shuffled.rows[0],
    )
    with open_panel(families, shuffled.streams, settings) as panel:
        # The ceiling comes first: cross-fitting shows every label to the families.
        classes, counted = despite_failures(panel, partial(_held_out_classes, panel, data))
        ceiling = flip_ceiling(classes, labels[counted], np.bincount(labels), settings.delta)
        posterior, is_faint = despite_failures(panel, partial(_cross_fitted, panel, data))
    return Flips(posterior, is_faint, ceiling, panel.notes)


def flip_ceiling(classes: Floats, labels: Ints, sizes: Ints, delta: float) -> Ceiling:
    """Bound the wrong labels of a table that has `sizes` rows of each label.

    `classes` gives some of its rows a probability of each class. It may be any guess that was made
    without those rows' `labels`.
    """
    n_rows, n_classes = int(sizes.sum()), len(sizes)
    rates = np.array(
        [
            _flip_limit(classes[:, label], labels != label, 0.3 * delta / n_classes)
            for label in range(n_classes)
        ]
    ).clip(max=1 - 1 / n_classes)
    # At worst, the classes that flip most are as large as their labels' counts allow.
    room = binomial_upper(sizes, n_rows, 0.05 * delta / n_classes) / (1 - rates)
    worst_first = np.argsort(-rates)
    by_class = np.diff(room[worst_first].cumsum().clip(max=1), prepend=0) @ rates[worst_first]
    pooled = binomial_upper((classes.argmax(axis=1) != labels).sum(), len(labels), 0.35 * delta)
    return Ceiling(int(binom.isf(0.3 * delta, n_rows, min(by_class, pooled))), rates)


def _flip_limit(sureness: Floats, has_other_label: Floats, delta: float) -> float:
    """In any set of rows, at least a class's flip rate of them are expected to lack its label."""
    depths = np.ceil(_DEPTHS * sureness.sum()).astype(int)
    others = np.r_[0, has_other_label[np.argsort(-sureness, kind="stable")].cumsum()]
    return float(binomial_upper(others[depths], depths, delta / len(depths)).min())


def _held_out_classes(panel: Panel, data: ClassRows) -> tuple[Floats, Ints]:
    # The split must not look at labels: the proof treats those of counted rows as still undrawn.
    split = Split.of(data.order, np.zeros_like(data.order), panel.streams.rng("split"))
    counted = split.count[:MAX_COUNTED]
    if np.ptp(data.labels[split.teach]) == 0:
        return np.eye(data.n_classes)[np.full(len(counted), data.labels[split.teach[0]])], counted
    marked = hold_out(panel, data, split.teach, split.tune)
    verdict = _fit(data, marked)[0].classes
    return marked.jury.judge(data.values, counted, verdict, panel.workers), counted


def _cross_fitted(panel: Panel, data: ClassRows) -> tuple[Floats, Mask]:
    marked = cross_mark(panel, data)
    model, is_faint = _fit(data, marked)
    classes = marked.judge_all(data.values, model.classes, panel.workers)
    return model.given_labels(classes, data.labels), is_faint


def _fit(data: ClassRows, marked: Marked) -> tuple[NoisySoftmax, Mask]:
    """Fit twice, so that a class with little evidence of its own leans on the others' flip rate.

    Also return which labels are faint: nowhere clearly the commonest. Such a class could be
    explained away as mistakes in the class around it, so it may flip no more than the others do.
    """
    marks, labels = marked.marks, data.labels[marked.rows]
    kept = np.eye(data.n_classes)
    flipped = (1 - kept) / (data.n_classes - 1)
    first = NoisySoftmax.fit(marks, labels, kept + flipped, np.ones_like(kept))
    classes = first.classes(marks)
    is_faint = _is_faint(classes @ first.transitions, labels)

    is_clear = np.outer(~is_faint, ~is_faint)
    joint = first.given_labels(classes, labels).T @ kept[labels] * is_clear
    rate = (joint.sum() - joint.trace()) / max(joint.sum(), 1)
    prior = kept + 0.2 * flipped + _BORROWED_ROWS * ((1 - rate) * kept + rate * flipped)
    caps = np.where(is_clear, 1, rate * flipped)
    return NoisySoftmax.fit(marks, labels, prior, caps), is_faint


def _is_faint(chances: Floats, labels: Ints) -> Mask:
    runner_up = np.sort(chances, axis=1)[:, -2]
    leads = chances[np.arange(len(labels)), labels] > _CLEAR_LEAD * runner_up
    return np.bincount(labels[leads], minlength=chances.shape[1]) < _FEWEST_CLEAR
