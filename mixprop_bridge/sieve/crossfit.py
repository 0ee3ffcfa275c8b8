"""Score each row by models that did not train on it. For estimates only, never for the bound."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.sieve.blend import Blend, Weights, blended_scores, standardised
from mixprop_bridge.sieve.panel import Fit, Lesson, Panel
from mixprop_bridge.sieve.pool import deal
from mixprop_bridge.sieve.steering import Steering, indispensable, steer

N_FOLDS = 5
_PILOT_FOLDS = 3


@dataclass(frozen=True, eq=False)
class CrossFit:
    """Out-of-fold scores, and the models that gave them.

    Attributes:
        scores: The blend's score for each row.
        folds: Each row's fold.
        blends: For each fold the blend that never saw it. It scores new rows on the same scale.
        weights: Each family's average weight in those blends.
    """

    scores: Floats
    folds: Ints
    blends: tuple[Blend, ...]
    weights: Weights


@dataclass(frozen=True, eq=False)
class _Folds:
    folds: Ints
    fits: list[dict[str, Fit]]
    scores: dict[str, Floats]


def cross_fit(
    panel: Panel,
    features: Features,
    is_reference: Mask,
    *,
    stage: str = "cross-fitting",
    steering: Steering = Steering(),  # noqa: B008  # frozen
    lean: bool = False,
) -> CrossFit:
    """Cross-fit the panel's families and blend them. Each label needs two rows or more.

    A `lean` blend is for scoring many more rows, so it does without the families that add little.
    """
    out = _fit_folds(panel, features, is_reference, stage, steering, N_FOLDS)
    names = list(out.scores)
    if lean:
        names = indispensable(out.scores, is_reference, _slowest_first(out.fits[0]))
    scores, blends, weights = np.empty(len(features)), [], []
    for fold, fits in enumerate(out.fits):
        # Weights that had seen this fold's labels would flatter it.
        rest = out.folds != fold
        others = {name: out.scores[name][rest] for name in names}
        weights.append(steer(others, is_reference[rest]).weights)
        scores[~rest] = blended_scores(fits, weights[-1])
        blends.append(Blend.of(fits, weights[-1]))
    average = {name: float(np.mean([each.get(name, 0) for each in weights])) for name in out.scores}
    return CrossFit(scores, out.folds, tuple(blends), average)


def pilot_scores(
    panel: Panel, features: Features, is_reference: Mask, *, stage: str = "pilot"
) -> dict[str, Floats]:
    """Return every family's standardised out-of-fold scores, from a few folds."""
    return _fit_folds(panel, features, is_reference, stage, Steering(), _PILOT_FOLDS).scores


def _slowest_first(fits: dict[str, Fit]) -> list[str]:
    """Guess from what the families declare, since timing them would make the answer vary."""
    families = [fit.family for fit in fits.values()]
    families.sort(key=lambda each: (not each.main_thread, each.max_rows or 0, each.name))
    return [family.name for family in families]


def _fit_folds(
    panel: Panel,
    features: Features,
    is_reference: Mask,
    stage: str,
    steering: Steering,
    n_folds: int,
) -> _Folds:
    folds = deal(is_reference, n_folds, panel.streams.rng(stage))
    held_out = [folds == fold for fold in range(folds.max() + 1)]
    lessons = [
        Lesson.split(features, is_reference, ~rows, rows, steering.ceiling) for rows in held_out
    ]
    fits = panel.teach(stage, lessons, steering.weights)
    scores: dict[str, Floats] = {name: np.empty(len(features)) for name in fits[0]}
    for rows, fold_fits in zip(held_out, fits, strict=True):
        for name, fit in fold_fits.items():
            scores[name][rows] = standardised(fit.scores)
    return _Folds(folds, fits, scores)
