"""Fit families and check their scores. A family that fails leaves the panel; the run goes on."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask, read_only
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import PLUGIN_FAULTS, Family, Scorer, Training, describe_fault
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.streams import Streams
from mixprop_bridge.sieve.workers import Job, Workers, serial_blas

# Past these, more rows of the larger sample cost time and teach next to nothing.
_LARGER_SAMPLE_ROWS, _MOST_IMBALANCE = 5000, 5
_ROWS_WORTH_THREADS = 8000


@dataclass(frozen=True, eq=False)
class Lesson:
    """Labelled rows to learn from, and other rows to score. `ceiling` is as in `Training`."""

    features: Features
    is_reference: Mask
    scored: Features
    ceiling: float = 1.0

    @classmethod
    def split(
        cls, features: Features, is_reference: Mask, train: Mask, score: Mask, ceiling: float = 1.0
    ) -> "Lesson":
        """Learn from the rows in `train` and score those in `score`."""
        features.matrix  # noqa: B018  # Encoded once here, and sliced for every lesson.
        return cls(features.take(train), is_reference[train], features.take(score), ceiling)


@dataclass(frozen=True, eq=False)
class Fit:
    """What one family made of one lesson."""

    family: Family
    scorer: Scorer
    scores: Floats


class Panel:
    """The families of one run.

    Attributes:
        failures: Why each family that has left the panel failed.
    """

    def __init__(self, families: Sequence[Family], streams: Streams, workers: Workers) -> None:
        self.families = tuple(families)
        self.streams = streams
        self.workers = workers
        self.failures: dict[str, str] = {}

    @property
    def notes(self) -> list[str]:
        """One sentence for each failure."""
        return [f"Family {name} failed: {why}" for name, why in sorted(self.failures.items())]

    def teach(
        self, stage: str, lessons: Sequence[Lesson], names: Collection[str] | None = None
    ) -> list[dict[str, Fit]]:
        """Fit the working families, or those of them in `names`, afresh on each lesson.

        `stage` picks the random streams, so it must differ between calls. If every family in
        `names` fails, the others stand in.
        """
        working = [family for family in self.families if family.name not in self.failures]
        if not working:
            raise InputError(" ".join(["No family worked.", *self.notes]))
        chosen = [family for family in working if family.name in (names or ())] or working
        pairs = [(number, family) for number in range(len(lessons)) for family in chosen]
        jobs = [
            Job(
                partial(_fit, family, lessons[number], self.streams.within(stage, number)),
                family.main_thread or self._is_brief(family, lessons[number]),
            )
            for number, family in pairs
        ]
        fits: list[dict[str, Fit]] = [{} for _ in lessons]
        for (number, family), outcome in zip(pairs, self.workers.run(stage, jobs), strict=True):
            if isinstance(outcome, Fit):
                fits[number][family.name] = outcome
            else:
                self.failures.setdefault(family.name, outcome)
        survivors = [family.name for family in chosen if family.name not in self.failures]
        if not survivors:
            return self.teach(stage, lessons, names)
        return [{name: by_name[name] for name in survivors} for by_name in fits]

    def _is_brief(self, family: Family, lesson: Lesson) -> bool:
        """Whether threads would mostly wait for each other. Slow families are not defaults."""
        n_rows = len(lesson.features) + len(lesson.scored)
        return self.workers.is_automatic and family.default and n_rows < _ROWS_WORTH_THREADS


@contextmanager
def open_panel(families: Sequence[Family], streams: Streams, settings: Settings) -> Iterator[Panel]:
    """Yield a panel, with BLAS on one thread so that sums come out the same on any machine size."""
    with serial_blas():
        yield Panel(families, streams, Workers(settings.n_jobs, settings.progress))


def checked_scores(scorer: Scorer, features: Features) -> Floats:
    """Return one finite float for each row, or raise a ValueError that says what is wrong."""
    scores = np.array(scorer(features), dtype=float)
    if scores.shape not in ((len(features),), (len(features), 1)):
        raise ValueError(f"it returned scores of shape {scores.shape} for {len(features)} rows")
    if not np.isfinite(scores).all():
        raise ValueError("it returned scores that are not finite")
    return scores.ravel()


def _fit(family: Family, lesson: Lesson, streams: Streams) -> Fit | str:
    features, is_reference, ceiling = lesson.features, lesson.is_reference, lesson.ceiling
    n_fewer = int(min(is_reference.sum(), (~is_reference).sum()))
    useful = n_fewer + max(_LARGER_SAMPLE_ROWS, _MOST_IMBALANCE * n_fewer)
    if len(features) > (size := min(useful, family.max_rows or useful)):
        rows = _thin(is_reference, size, streams.rng("thin", family.name))
        features, is_reference = features.take(rows), is_reference[rows]
        shift = _odds(is_reference) / _odds(lesson.is_reference)
        ceiling = shift * ceiling / (shift * ceiling + 1 - ceiling)
    training = Training(
        features=features,
        is_reference=read_only(is_reference),
        rng=streams.rng("fit", family.name),
        ceiling=ceiling,
    )
    try:
        scorer = family.fit(training)
        return Fit(family, scorer, checked_scores(scorer, lesson.scored))
    except PLUGIN_FAULTS as error:
        return describe_fault(error)


def _odds(is_reference: Mask) -> float:
    return float(is_reference.sum() / (~is_reference).sum())


def _thin(is_reference: Mask, size: int, rng: np.random.Generator) -> Ints:
    """Choose `size` rows, taking the cut from the larger sample first."""
    few, many = sorted((np.flatnonzero(is_reference), np.flatnonzero(~is_reference)), key=len)
    few = rng.permutation(few)[: size // 2]
    return np.sort(np.concatenate([few, rng.permutation(many)[: size - len(few)]]))
