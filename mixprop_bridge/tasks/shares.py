"""What share of a new batch is in each known class, and what share is in none?"""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.headers import ColumnNames
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.classes.shares import find_shares
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.tasks.labelled import by_label, read_classes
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
    with showing_progress(settings, progress) as settings:
        found = find_shares(
            samples, lambda *_: labelled.codes, selection.families, settings, all_known=all_known
        )

    labels = pd.Index(labelled.classes, name="label", tupleize_cols=False)
    chances, shares = found.posterior, found.posterior.mean(axis=0)
    floor = 0.0 if all_known else 1 - found.limits.total
    classes = {
        "n_labelled": np.bincount(labelled.codes),
        "share": shares[:-1],
        # Raising a limit keeps it valid.
        "upper": np.maximum(found.limits.each, shares[:-1]),
    }
    rows = {
        "label": labels.astype(object).insert(len(labels), UNSEEN)[chances.argmax(axis=1)],
        "p_label": chances.max(axis=1),
        "p_unseen": chances[:, -1],
    }
    return ClassShares(
        unseen=max(float(shares[-1]), floor),
        unseen_lower=floor,
        all_known=bool(all_known),
        confidence=float(confidence),
        classes=pd.DataFrame(classes, index=labels),
        probabilities=pd.DataFrame(chances[:, :-1], index=samples.index, columns=labels),
        rows=pd.DataFrame(rows, index=samples.index),
        notes=[*labelled.notes, *samples.notes, *selection.notes, *found.notes],
        run=Run.of(settings, selection.families),
    )
