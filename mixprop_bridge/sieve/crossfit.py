"""Score each row by models that did not train on it. For estimates only, never for the bound."""

from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.features import Features
from mixprop_bridge.sieve.blend import Blend, Weights, blended_scores, learn_weights, standardised
from mixprop_bridge.sieve.panel import Lesson, Panel
from mixprop_bridge.sieve.pool import deal

N_FOLDS = 5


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


def cross_fit(
    panel: Panel, features: Features, is_reference: Mask, *, stage: str = "cross-fitting"
) -> CrossFit:
    """Cross-fit the panel's families and blend them. Each label needs two rows or more."""
    folds = deal(is_reference, N_FOLDS, panel.streams.rng(stage))
    held_out = [folds == fold for fold in range(folds.max() + 1)]
    lessons = [Lesson.split(features, is_reference, ~rows, rows) for rows in held_out]
    fits = panel.teach(stage, lessons)

    by_family = {name: np.empty(len(features)) for name in fits[0]}
    for rows, fold_fits in zip(held_out, fits, strict=True):
        for name, fit in fold_fits.items():
            by_family[name][rows] = standardised(fit.scores)

    scores, blends, weights = np.empty(len(features)), [], []
    for rows, fold_fits in zip(held_out, fits, strict=True):
        # Weights that had seen this fold's labels would flatter it.
        others = {name: family_scores[~rows] for name, family_scores in by_family.items()}
        weights.append(learn_weights(others, is_reference[~rows]))
        scores[rows] = blended_scores(fold_fits, weights[-1])
        blends.append(Blend.of(fold_fits, weights[-1]))
    average = {name: float(np.mean([fold[name] for fold in weights])) for name in by_family}
    return CrossFit(scores, folds, tuple(blends), average)
