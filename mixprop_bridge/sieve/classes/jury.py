"""Marks for every class from families that tell only two samples apart: one against the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.features import Features
from mixprop_bridge.data.scan import take_rows
from mixprop_bridge.host.family import PLUGIN_FAULTS, Scorer, describe_fault
from mixprop_bridge.sieve.blend import MemberFailed
from mixprop_bridge.sieve.classes.rows import ClassRows
from mixprop_bridge.sieve.panel import Fit, Lesson, Panel, checked_scores
from mixprop_bridge.sieve.pool import deal
from mixprop_bridge.sieve.workers import Job, Workers

N_FOLDS = 5
_CHUNK_ROWS = 8192
_FARTHEST = 3.0


@dataclass(frozen=True, eq=False)
class _Juror:
    """One family's scorer for one class, scaled so that a perfect one has a gap of 1."""

    scorer: Scorer
    size: float
    centre: float
    unit: float

    @classmethod
    def of(cls, fit: Fit, share: float) -> "_Juror":
        size = float(np.abs(fit.scores).max()) or 1.0
        scores = fit.scores / size
        unit = max(scores.std(), 1e-12) / np.sqrt(share * (1 - share))
        return cls(fit.scorer, size, float(scores.mean()), float(unit))

    def mark(self, scores: Floats) -> Floats:
        return np.clip((scores / self.size - self.centre) / self.unit, -_FARTHEST, _FARTHEST)


@dataclass(frozen=True, eq=False)
class Jury:
    """Frozen scorers. Marks are indexed by row, class and family; higher is more like the class.

    If the classes are open, one more follows the known ones: the rows of none of them.

    Attributes:
        jurors: For each family, the scorer of each lesson that had rows on both sides.
        signs: How each class's mark follows from the lessons' marks.
    """

    encoder: Encoder
    jurors: dict[str, list[_Juror]]
    signs: Floats
    main_thread: bool

    def judge(
        self, values: Values, rows: Ints, verdict: Callable[[Floats], Floats], workers: Workers
    ) -> Floats:
        """Return what `verdict` makes of the marks of `rows`, or raise `MemberFailed`."""

        def judge_chunk(start: int) -> Floats:
            features = Features(take_rows(values, rows[start : start + _CHUNK_ROWS]), self.encoder)
            marks = []
            for name, jurors in self.jurors.items():
                try:
                    marks.append([one.mark(checked_scores(one.scorer, features)) for one in jurors])
                except PLUGIN_FAULTS as error:
                    raise MemberFailed(name, describe_fault(error)) from error
            return verdict(_by_class(marks, self.signs))

        starts = range(0, len(rows), _CHUNK_ROWS)
        jobs = [Job(partial(judge_chunk, start), self.main_thread) for start in starts]
        return np.concatenate(workers.run("scoring", jobs))


@dataclass(frozen=True, eq=False)
class Marked:
    """Rows, their marks from families that did not learn from them, and a jury for other rows."""

    rows: Ints
    marks: Floats
    jury: Jury

    def judge_all(
        self, values: Values, verdict: Callable[[Floats], Floats], workers: Workers, first: int = 0
    ) -> Floats:
        """Return a verdict on every row from `first` on, from these marks where there are any."""
        known = verdict(self.marks)
        verdicts = np.empty((values.shape[0], known.shape[1]))
        verdicts[self.rows] = known
        rest = np.setdiff1d(np.arange(first, len(verdicts)), self.rows, assume_unique=True)
        if len(rest):
            verdicts[rest] = self.jury.judge(values, rest, verdict, workers)
        return verdicts[first:]


def hold_out(panel: Panel, data: ClassRows, teach: Ints, tune: Ints) -> Marked:
    """Teach on some rows and mark others. Nothing in the result depends on any further row."""
    teach, tune = data.thin(teach), data.thin(tune)
    rows = np.r_[teach, tune]
    encoder = Encoder(data.values[rows], data.columns)
    features = Features(data.values[rows], encoder)
    taught = np.arange(len(rows)) < len(teach)
    jury, marks = _teach(panel, "holding out", data, rows, features, encoder, taught)
    return Marked(tune, marks, jury)


def cross_mark(panel: Panel, data: ClassRows) -> Marked:
    """Mark each row by families that learnt from the other folds. For estimates only."""
    rows = data.thin(data.order)
    encoder = Encoder(data.values[rows], data.columns)
    features = Features(data.values[rows], encoder)
    folds = deal(data.labels[rows], N_FOLDS, panel.streams.rng("folds"))
    parts = []
    for fold in np.unique(folds):
        stage = f"cross-fitting, fold {fold + 1}"
        jury, marks = _teach(panel, stage, data, rows, features, encoder, folds != fold)
        parts.append((list(jury.jurors), marks))
    # The last jury has only the families that never failed.
    kept = [marks[..., np.isin(names, list(jury.jurors))] for names, marks in parts]
    return Marked(rows[np.argsort(folds, kind="stable")], np.concatenate(kept), jury)


def _teach(
    panel: Panel,
    stage: str,
    data: ClassRows,
    rows: Ints,
    features: Features,
    encoder: Encoder,
    taught: Mask,
) -> tuple[Jury, Floats]:
    features.matrix  # noqa: B018  # Encoded once here, and sliced for every lesson.
    labels, scored = data.labels[rows[taught]], features.take(~taught)
    everyone, is_known = features.take(taught), labels < data.n_classes
    known = everyone if is_known.all() else everyone.take(is_known)

    signs = np.eye(data.n_classes + data.is_open)
    sides = [(known, labels[is_known] == label) for label in range(data.n_classes)]
    if data.is_open:
        sides.append((everyone, is_known))
        signs[-1, -1] = -1
    if data.n_classes == 2:  # The second lesson would mirror the first.
        signs[0] -= signs[1]
    wanted = [
        number
        for number, (_, inside) in enumerate(sides)
        if 0 < inside.sum() < len(inside) and (number, data.n_classes) != (1, 2)
    ]
    lessons = [Lesson(*sides[number], scored) for number in wanted]
    fits = panel.teach(stage, lessons)

    jurors = {
        name: [
            _Juror.of(by_name[name], float(lesson.is_reference.mean()))
            for by_name, lesson in zip(fits, lessons, strict=True)
        ]
        for name in fits[0]
    }
    marks = [
        [juror.mark(by_name[name].scores) for juror, by_name in zip(own, fits, strict=True)]
        for name, own in jurors.items()
    ]
    main_thread = any(fit.family.main_thread for fit in fits[0].values())
    jury = Jury(encoder, jurors, signs[wanted], main_thread)
    return jury, _by_class(marks, jury.signs)


def _by_class(marks: Sequence[Sequence[Floats]], signs: Floats) -> Floats:
    return np.asarray(np.einsum("fln,lc->ncf", marks, signs, optimize=True))
