"""What share of a new batch is in each known class, and what share is in none?"""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.copies import find_copies
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import ColumnNames
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.suspects import cautions
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.classes.limits import binomial_upper
from mixprop_bridge.sieve.classes.shares import find_shares
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.tasks.labelled import by_label, read_classes
from mixprop_bridge.tasks.outcome import spare_for_copies, spare_for_test
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.result import Result, Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNSEEN = "unseen"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ClassShares(Result):
    """How a mixture divides among the known classes and an unseen one.

    Attributes:
        unseen: The best estimate of the share that is in no known class, never below its floor.
        unseen_lower: A proven floor on that share, in the population that the mixture came from.
            It and every class's `upper` hold together with probability `confidence`.
        all_known: Whether the caller said that no class is missing.
        classes: For each class, its `n_labelled` rows, its estimated `share` of the mixture, and a
            proven limit `upper` on its share of the population.
        rows: On the mixture's index: the likeliest `label`, which may be "unseen", its probability
            `p_label`, and the probability `p_unseen`.
        probabilities: On the mixture's index, a column for each known class.
    """

    unseen: float
    unseen_lower: float
    all_known: bool
    confidence: float
    classes: pd.DataFrame
    probabilities: pd.DataFrame

    @property
    def shares(self) -> pd.Series:
        """Each known class's estimated share. With `unseen` they sum to 1."""
        return self.classes["share"]

    @property
    def n_mixture(self) -> int:
        """The size of the mixture."""
        return len(self.rows)

    def summary(self) -> str:
        from mixprop_bridge.views.text.shares import summarise

        return summarise(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from mixprop_bridge.views.plots.shares import plot_shares

        return plot_shares(self, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        names = ("unseen", "unseen_lower", "all_known", "confidence", "n_mixture")
        return {
            "shares": self.shares.rename(index=str).to_dict(),
            **{name: getattr(self, name) for name in names},
            "classes": by_label(self.classes),
            "notes": list(self.notes),
            "run": asdict(self.run),
        }


def class_shares(
    X: Any,
    y: Any,
    *,
    mixture: Any,
    all_known: bool = False,
    families: FamilyRequest = None,
    confidence: float = 0.95,
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    rng: RandomSource = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> ClassShares:
    """Estimate the share of `mixture` in each labelled class, and bound the share in none.

    The limits hold if rows are independent, the labels are right, and each class's labelled rows
    are typical of that class in the mixture. The classes' shares may have changed in any way.

    Args:
        X: The labelled rows.
        y: A label for each row, or the name of the column of `X` that has them.
        mixture: The new rows, in the same columns.
        all_known: Whether it is certain that the mixture has no other class.

    The other arguments are those of `estimate`.
    """
    settings = Settings(seed=seed_from(rng), confidence=confidence, n_jobs=n_jobs)
    if all_known not in (True, False):
        raise InputError(f"all_known is {all_known!r}. Give True or False.")
    labelled = read_classes(X, y)
    if UNSEEN in labelled.classes and not all_known:
        raise InputError(f"A class is named {UNSEEN!r}, which marks rows of no class. Rename it.")
    samples = prepare(mixture=mixture, reference=labelled.table, ignore=ignore, keep=keep)
    selection = resolve(families)
    is_copy, copied, notes = _copies(samples, labelled.codes)
    rest, spared = samples, 0.0
    if is_copy.any():
        rest, (settings, spared) = samples.take(mixture=~is_copy), spare_for_copies(settings)
    else:
        settings = spare_for_test(settings)
    # A repair that was chosen by comparing the samples may raise the limits, but never lower them.
    versions = [rest] if rest.as_given is None else [rest, rest.as_given]
    with showing_progress(settings, progress) as settings:
        findings = [
            find_shares(version, lambda *_: labelled.codes, selection.families, settings, all_known)
            for version in versions
        ]

    labels = pd.Index(labelled.classes, name="label", tupleize_cols=False)
    chances = np.zeros((len(is_copy), len(labels) + 1))
    chances[is_copy, copied], chances[~is_copy] = 1, findings[0].posterior
    shares = chances.mean(axis=0)
    floor = 0.0 if all_known else 1 - max(found.limits.total for found in findings)
    upper = np.max([found.limits.each for found in findings], axis=0)
    if is_copy.any():
        floor, upper = _with_copies(floor, upper, copied, len(is_copy), spared)
    classes = {
        "n_labelled": np.bincount(labelled.codes),
        "share": shares[:-1],
        "upper": upper.clip(shares[:-1], 1),  # raising a limit keeps it valid
    }
    rows = {
        "label": labels.astype(object).insert(len(labels), UNSEEN)[chances.argmax(axis=1)],
        "p_label": chances.max(axis=1),
        "p_unseen": chances[:, -1],
    }
    notes = [*cautions(rest, 1 - shares[-1]), *labelled.notes, *samples.notes, *notes]
    return ClassShares(
        unseen=max(float(shares[-1]), floor),
        unseen_lower=floor,
        all_known=bool(all_known),
        confidence=float(confidence),
        classes=pd.DataFrame(classes, index=labels),
        probabilities=pd.DataFrame(chances[:, :-1], index=samples.index, columns=labels),
        rows=pd.DataFrame(rows, index=samples.index),
        notes=[*notes, *selection.notes, *findings[0].notes],
        run=Run.of(settings, selection.families),
    )


def _with_copies(
    floor: float, upper: Floats, copied: Ints, size: int, delta: float
) -> tuple[float, Floats]:
    """Turn limits for the rows that are not copies into limits for the whole population."""
    counts = np.r_[len(copied), size - len(copied), np.bincount(copied, minlength=len(upper))]
    most = binomial_upper(counts, size, delta / len(counts))
    most_copied, most_fresh, by_class = float(most[0]), most[1], most[2:]
    return (1 - most_copied) * floor, by_class + most_fresh * upper


def _copies(samples: Samples, classes: Ints) -> tuple[Mask, Ints, list[str]]:
    """Return which rows of the mixture are labelled rows over again, their classes, and notes.

    Left in, they would let a family tell the samples apart by what it had memorised.
    """
    census = samples.census
    copies = find_copies(census)
    if census is None or copies is None:
        return np.zeros(len(samples.index), dtype=bool), classes[:0], []
    if not copies.count:
        raise InputError("Nearly every row of the mixture is a labelled row. Give new rows.")
    class_of = np.zeros(len(census.in_reference), dtype=np.intp)
    class_of[census.reference] = classes
    return copies.rows, class_of[census.mixture[copies.rows]], [copies.note]
