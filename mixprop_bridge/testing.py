"""A conformance kit for families: `check_family(family)` in a test, or `mixprop check NAME`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask, read_only
from mixprop_bridge.data.encoding import Column, Encoder
from mixprop_bridge.data.features import Features
from mixprop_bridge.host.family import PLUGIN_FAULTS, Family, Scorer, Training, describe_fault
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.panel import checked_scores
from mixprop_bridge.sieve.streams import Streams
from mixprop_bridge.sieve.workers import serial_blas

__all__ = ["Check", "ConformanceError", "check_family", "run_checks"]

_N_TRAINING, _N_SCORED, _N_TINY = 240, 80, 2
_NUMBERS = tuple(Column(name) for name in ("x", "y", "z"))
_LEAST_AUC = 0.7  # chance gives 0.5 ± 0.065, and any one column gives 0.98


@dataclass(frozen=True)
class Check:
    """How one family did in one check.

    Attributes:
        problem: What went wrong and what to change, or None.
    """

    family: str
    name: str
    problem: str | None

    @property
    def passed(self) -> bool:
        """Whether the check found nothing wrong."""
        return self.problem is None


class ConformanceError(AssertionError):
    """A family breaks the contract. The message has one line for each failed check."""


def check_family(family: FamilyRequest) -> None:
    """Raise a `ConformanceError` that says what to change, unless `family` passes every check.

    Args:
        family: Whatever `families=` takes: a name, a `Family`, an unfitted scikit-learn classifier
            or the path of an R script.
    """
    failed = [check for check in run_checks(family) if not check.passed]
    if failed:
        lines = (f"{check.family} fails '{check.name}': {check.problem}" for check in failed)
        raise ConformanceError("\n".join(lines))


def run_checks(family: FamilyRequest) -> list[Check]:
    """Return the outcome of each check, for each family that `family` stands for.

    A family that cannot give one finite score for each row gets no further checks.
    """
    checks = []
    with serial_blas():
        for member in resolve(family).families:
            for rule in _RULES:
                checks.append(Check(member.name, rule.name, _problem(rule, member)))
                if rule.is_basic and not checks[-1].passed:
                    break
    return checks


class _Broken(Exception):
    """What a check saw, as a sentence."""


class _Trial:
    """Two well-separated samples in alternate rows: first those to train on, then those to score.

    A check may edit `values` and `columns` before it fits.
    """

    def __init__(self, family: Family, rng: np.random.Generator) -> None:
        self.family = family
        self.columns = list(_NUMBERS)
        rows = np.arange(_N_TRAINING + _N_SCORED)
        self.training, self.scored = np.split(rows, [_N_TRAINING])
        self.is_reference: Mask = rows % 2 == 0
        self.values = rng.normal(size=(len(rows), len(_NUMBERS))) + 3.0 * self.is_reference[:, None]

    def add_column(
        self, name: str, values: Floats | Mask, levels: tuple[str, ...] | None = None
    ) -> None:
        self.columns.append(Column(name, levels))
        self.values = np.column_stack([self.values, values])

    def fit(self, rows: Ints | None = None, *, swapped: bool = False) -> Scorer:
        rng = np.random.default_rng(0)
        rows = rng.permutation((self.training if rows is None else rows)[: self.family.max_rows])
        labels = read_only(self.is_reference[rows] != swapped)
        return self.family.fit(Training(features=self.features(rows), is_reference=labels, rng=rng))

    def score(self, scorer: Scorer, rows: Ints | None = None) -> Floats:
        return checked_scores(scorer, self.features(self.scored if rows is None else rows))

    def features(self, rows: Ints) -> Features:
        return Features(self.values[rows], Encoder(self.values, self.columns))


def _shape(trial: _Trial) -> None:
    shape = np.asarray(trial.fit()(trial.features(trial.scored)), dtype=float).shape
    if shape not in ((_N_SCORED,), (_N_SCORED, 1)):
        raise _Broken(f"It gave scores of shape {shape} for {_N_SCORED} rows.")


def _finite(trial: _Trial) -> None:
    trial.values[trial.scored[:2]] = [[-60.0], [60.0]]
    if not np.isfinite(np.asarray(trial.fit()(trial.features(trial.scored)), dtype=float)).all():
        raise _Broken("Some scores were NaN or infinite, in a table with two far-off rows.")


def _direction(trial: _Trial) -> None:
    for swapped in (False, True):
        scores = trial.score(trial.fit(swapped=swapped))
        is_reference = trial.is_reference[trial.scored] != swapped
        auc = (1 + np.sign(scores[is_reference, None] - scores[~is_reference]).mean()) / 2
        if auc < _LEAST_AUC:
            samples = "once the labels were swapped" if swapped else "on well-separated samples"
            raise _Broken(f"A reference row outscored another row in {auc:.0%} of pairs {samples}.")


def _same_seed(trial: _Trial) -> None:
    if not np.array_equal(trial.score(trial.fit()), trial.score(trial.fit())):
        raise _Broken("Two fits on the same rows with the same seed gave different scores.")


def _no_state(trial: _Trial) -> None:
    scorer = trial.fit()
    before = trial.score(scorer)
    trial.fit(trial.scored, swapped=True)
    if not np.array_equal(trial.score(scorer), before):
        raise _Broken("A scorer gave different scores after another fit.")
    if not np.array_equal(trial.score(trial.fit()), before):
        raise _Broken("A fit gave different scores after a fit on other labels.")


def _row_by_row(trial: _Trial) -> None:
    scorer = trial.fit()
    together = trial.score(scorer)
    positions = np.arange(_N_SCORED)
    for chunk in (positions[::-1], positions[::2], positions[:1], positions[1:2]):
        apart = trial.score(scorer, trial.scored[chunk])
        # In float32 a matrix product's rounding depends on how many rows it has.
        if not np.allclose(apart, together[chunk], rtol=1e-6, atol=1e-3 * np.ptp(together)):
            raise _Broken("A row's score changed with the rows around it.")


def _gaps(trial: _Trial) -> None:
    trial.add_column("empty in training", trial.values[:, 1])
    trial.add_column("kind", trial.is_reference, ("a", "b"))
    trial.values[trial.training, 3] = np.nan
    trial.values[::5, 0] = trial.values[::7, 4] = trial.values[trial.scored[0]] = np.nan
    trial.score(trial.fit())


def _unseen_categories(trial: _Trial) -> None:
    trial.add_column("kind", trial.is_reference, ("a", "b", "c"))
    trial.add_column("one level in training", np.ones(len(trial.values)), ("a", "b"))
    trial.values[trial.scored[::3], 3:] = [2, 0]
    trial.score(trial.fit())


def _tiny_samples(trial: _Trial) -> None:
    trial.add_column("constant in training", np.isin(np.arange(len(trial.values)), trial.scored))
    few_of_each, others = np.split(trial.training, [2 * _N_TINY])
    for extra in (others[:0], others[::2], others[1::2]):
        trial.score(trial.fit(np.concatenate([few_of_each, extra])))


class _Rule(NamedTuple):
    name: str
    test: Callable[[_Trial], None]
    remedy: str
    is_basic: bool = False


_RULES = (
    _Rule(
        "shape",
        _shape,
        "`fit` must return a function that gives one number for each row, such as "
        "`predict_proba(features.matrix)[:, 1]`.",
        is_basic=True,
    ),
    _Rule(
        "finite",
        _finite,
        "Clip or smooth whatever you divide by or take the logarithm of.",
        is_basic=True,
    ),
    _Rule(
        "direction",
        _direction,
        "Learn from `training.is_reference` in every fit, and score the rows like those where it "
        "is true higher.",
    ),
    _Rule(
        "same seed",
        _same_seed,
        "Draw every seed from `training.rng`, and use at most `training.n_threads` threads.",
    ),
    _Rule(
        "no state",
        _no_state,
        "Build a new model inside `fit`, seed it from `training.rng`, and keep nothing outside it: "
        "remembered labels make the bound wrong.",
    ),
    _Rule(
        "row by row",
        _row_by_row,
        "Work out means, scales and ranks in `fit`, not from the rows being scored, and accept a "
        "single row.",
    ),
    _Rule(
        "gaps",
        _gaps,
        "Use `features.matrix`, which has no gaps, or handle NaN in any column, even one that "
        "was full or empty in training.",
    ),
    _Rule(
        "unseen categories",
        _unseen_categories,
        "Use `features.matrix`, or take the levels from `features.columns`: the training rows may "
        "show only one of them.",
    ),
    _Rule(
        "tiny samples",
        _tiny_samples,
        f"Cope with {_N_TINY} rows of either label and with a constant column: cap neighbours, "
        "folds and components by the rows at hand.",
    ),
)


def _problem(rule: _Rule, family: Family) -> str | None:
    try:
        # Each check has rows of its own, so that a family cannot have met them in an earlier one.
        rule.test(_Trial(family, Streams.of(0).rng(rule.name)))
    except _Broken as broken:
        return f"{broken} {rule.remedy}"
    except PLUGIN_FAULTS as error:
        return f"It failed with {describe_fault(error).rstrip('.')}. {rule.remedy}"
    return None
