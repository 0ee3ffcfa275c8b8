"""How many of a table's labels are wrong, and which?"""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mixprop_bridge.data.align import align
from mixprop_bridge.data.giveaways import refuse_label_copies
from mixprop_bridge.data.headers import ColumnNames, listed
from mixprop_bridge.data.limits import MIN_ROWS
from mixprop_bridge.data.repeats import repeats_caution
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.classes.flips import find_flips
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.tasks.labelled import by_label, read_classes
from mixprop_bridge.tasks.progress import showing_progress
from mixprop_bridge.tasks.result import Result, Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class LabelAudit(Result):
    """The wrong labels in a table.

    Attributes:
        n_wrong: The best estimate of their number. It is never above `at_most`.
        at_most: A proven ceiling on their number in this table. It and every `flip_upper` hold
            together with probability `confidence`.
        flip_rates: The estimated share of each true class (row) that got each label (column).
        classes: For each label, `n_rows` that have it, the estimated `n_wrong` among them, and
            their share, `contamination`. For the true class of that name, the estimated
            `flip_rate` to any other label, and a proven limit `flip_upper` on its probability.
        rows: On the table's index: the `label`, the estimated probability `p_wrong` that it is
            wrong, and the likeliest true class, `suggested`.
    """

    n_wrong: int
    at_most: int
    confidence: float
    flip_rates: pd.DataFrame
    classes: pd.DataFrame

    @property
    def n_rows(self) -> int:
        """The size of the table."""
        return len(self.rows)

    def summary(self) -> str:
        from mixprop_bridge.views.text.audit import summarise

        return summarise(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from mixprop_bridge.views.plots.audit import plot_flip_rates

        return plot_flip_rates(self, ax=ax)

    def to_dict(self) -> dict[str, Any]:
        return {
            "n_rows": self.n_rows,
            "n_wrong": self.n_wrong,
            "at_most": self.at_most,
            "confidence": self.confidence,
            "classes": by_label(self.classes),
            "flip_rates": by_label(self.flip_rates),
            "notes": list(self.notes),
            "run": asdict(self.run),
        }


def audit_labels(
    X: Any,
    y: Any,
    *,
    families: FamilyRequest = None,
    confidence: float = 0.95,
    ignore: ColumnNames = (),
    keep: ColumnNames = (),
    rng: RandomSource = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> LabelAudit:
    """Estimate and bound the number of wrong labels among two or more classes, and find them.

    The ceiling holds if rows are independent, the chance of each mistake depends only on the true
    class, and each class gets its own label more often than it gets any other, and more often than
    any other class gets that label. Classes may overlap.

    Args:
        X: The rows.
        y: A label for each row, or the name of the column of `X` that has them.

    The other arguments are those of `estimate`.
    """
    settings = Settings(seed=seed_from(rng), confidence=confidence, n_jobs=n_jobs)
    labelled = read_classes(X, y)
    aligned = align({"table": labelled.table}, ignore=ignore, keep=keep, min_rows=MIN_ROWS)
    refuse_label_copies(aligned, labelled.codes)
    selection, codes = resolve(families), labelled.codes
    with showing_progress(settings, progress) as settings:
        flips = find_flips(
            aligned.values["table"], aligned.schema.columns, codes, selection.families, settings
        )

    labels, sizes = (
        pd.Index(labelled.classes, name="label", tupleize_cols=False),
        np.bincount(codes),
    )
    joint = np.array([np.bincount(codes, weights=chances) for chances in flips.posterior.T])
    rates = joint / joint.sum(axis=1, keepdims=True)
    wrong = (sizes - joint.diagonal()).clip(0)
    classes = {
        "n_rows": sizes,
        "n_wrong": wrong,
        "contamination": wrong / sizes,
        "flip_rate": 1 - rates.diagonal(),
        "flip_upper": flips.ceiling.flip_rates,
    }
    rows = {
        "label": labels[codes],
        "p_wrong": 1 - flips.posterior[np.arange(len(codes)), codes],
        "suggested": labels[flips.posterior.argmax(axis=1)],
    }
    notes = [*labelled.notes, *aligned.notes, *selection.notes, *flips.notes]
    notes += repeats_caution(aligned.values["table"])
    if flips.is_faint.any():
        notes.append(
            f"No rows clearly belong to {listed(labels[flips.is_faint])}, so mistakes there cannot "
            "be told from overlap. The estimate takes them to be no commoner than elsewhere."
        )
    return LabelAudit(
        n_wrong=min(round(float(wrong.sum())), flips.ceiling.n_wrong),
        at_most=flips.ceiling.n_wrong,
        confidence=float(confidence),
        flip_rates=pd.DataFrame(rates, labels.rename("true"), labels.rename("observed")),
        classes=pd.DataFrame(classes, index=labels),
        rows=pd.DataFrame(rows, index=labelled.table.index),
        notes=notes,
        run=Run.of(settings, selection.families),
    )
