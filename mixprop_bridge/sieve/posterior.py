"""Learn the true classes: one fit on the given labels, and one on those that it makes likely."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from mixprop_bridge.data.arrays import Floats, Mask, Values
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.hashing import row_hashes
from mixprop_bridge.data.limits import MIN_ROWS
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.blend import Blend
from mixprop_bridge.sieve.calibration import Calibration, inside
from mixprop_bridge.sieve.crossfit import CrossFit, cross_fit
from mixprop_bridge.sieve.engine import conclude
from mixprop_bridge.sieve.panel import Panel, open_panel
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.pool import Pool
from mixprop_bridge.sieve.scoring import score_rows
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.study import MAX_POOLED, Plan, Study
from mixprop_bridge.sieve.tally import Tally
from mixprop_bridge.sieve.workers import Workers, serial_blas

FEWEST_OF_A_CLASS = 10
_LEAST_EXPLAINED = 1 / 3
_PLENTY = 20_000  # rows of each sample


@dataclass(frozen=True, eq=False)
class Stage:
    """The folds' models of one cross-fit, and what their scores are worth."""

    blends: tuple[Blend, ...]
    calibration: Calibration
    kappa: float

    @classmethod
    def of(cls, fit: CrossFit, is_reference: Mask, kappa: float) -> "Stage":
        reference, mixture = fit.scores[is_reference], fit.scores[~is_reference]
        # A mean over a handful of rows would only add noise to the odds.
        match_mean = kappa * len(mixture) >= FEWEST_OF_A_CLASS
        calibration = Calibration.from_scores(reference, mixture, kappa, match_mean=match_mean)
        blends = fit.blends[:1] if _is_plenty(is_reference) else fit.blends
        return cls(blends, calibration, kappa)

    def log_ratios(self, scores: Floats) -> Floats:
        """Return log(dP0/dP1): the log odds in the mixture, less the prior's."""
        probabilities = self.calibration(scores).clip(1e-100, 1 - 1e-15)
        return np.asarray(logit(probabilities) - logit(inside(self.kappa)))


@dataclass(frozen=True, kw_only=True, eq=False)
class Posterior:
    """Gives a row's log likelihood ratio log(dP0/dP1), as the mean over the stages.

    Attributes:
        held_out: Its out-of-fold value for each training row.
        is_reference: Which of those rows were in the reference.
        seen: `held_out`, indexed by a hash of the row. Equal rows share their mean.
    """

    kappa: float
    notes: list[str]
    stages: tuple[Stage, ...]
    encoder: Encoder
    held_out: Floats
    is_reference: Mask
    seen: "pd.Series[float]"

    def __call__(self, values: Values, workers: Workers) -> Floats:
        # Models echo the noisy labels that they trained on, so training rows keep held-out values.
        log_ratios: Floats = self.seen.reindex(row_hashes(values)).to_numpy(copy=True)
        new = np.flatnonzero(np.isnan(log_ratios))

        def judge(stage: Stage) -> Floats:
            scores = [score_rows(each, self.encoder, values, workers, new) for each in stage.blends]
            return stage.log_ratios(np.mean(scores, axis=0))

        with serial_blas():
            log_ratios[new] = np.mean([judge(stage) for stage in self.stages], axis=0)
        return log_ratios


def learn_posterior(
    samples: Samples, families: Sequence[Family], settings: Settings, kappa: float | None = None
) -> Posterior:
    """Fit both stages. κ comes from the first alone, since new labels would bias it low."""
    tables = [samples.reference, samples.mixture]
    shuffled = shuffle(tables, samples.columns, settings.seed, n_jobs=settings.n_jobs)
    reference_rows, mixture_rows = (rows[:MAX_POOLED] for rows in shuffled.rows)
    pool = Pool.of(samples, reference_rows, mixture_rows, shuffled.streams.rng("pool"))
    with open_panel(families, shuffled.streams, settings) as panel:
        first, estimate = _first_stage(panel, pool, settings)
        kappa = estimate if kappa is None else kappa
        fits, stages = [first], [Stage.of(first, pool.is_reference, kappa)]
        if _worth_refitting(stages[0].log_ratios(first.scores[~pool.is_reference]), kappa):
            labels = _relabel(first.scores, pool.is_reference, kappa)
            lean = _is_plenty(pool.is_reference)
            fits.append(cross_fit(panel, pool.features, labels, stage="refitting", lean=lean))
            stages.append(Stage.of(fits[-1], pool.is_reference, kappa))
    by_stage = [stage.log_ratios(fit.scores) for stage, fit in zip(stages, fits, strict=True)]
    held_out = np.mean(by_stage, axis=0)
    return Posterior(
        kappa=kappa,
        notes=panel.notes,
        stages=tuple(stages),
        encoder=pool.encoder,
        held_out=held_out,
        is_reference=pool.is_reference,
        seen=pd.Series(held_out).groupby(row_hashes(pool.features.values)).mean().astype(float),
    )


def _is_plenty(is_reference: Mask) -> bool:
    """Whether both samples are so large that further models of the same rows add little."""
    return bool(min(is_reference.sum(), (~is_reference).sum()) > _PLENTY)


def _first_stage(panel: Panel, pool: Pool, settings: Settings) -> tuple[CrossFit, float]:
    """Cross-fit on the given labels, and estimate κ as the engine does."""
    sizes = int(pool.is_reference.sum()), int((~pool.is_reference).sum())
    if min(sizes) < MIN_ROWS:  # too few to set some aside for steering
        fit = cross_fit(panel, pool.features, pool.is_reference)
        return fit, point_estimate(Tally.from_scores(fit.scores, pool.is_reference))
    # Here the bound only caps κ, and on a large pool a single round makes it tight enough.
    study = Study.of(panel, pool, Plan(*sizes, counts_rest=_is_plenty(pool.is_reference)))
    return study.fit, conclude(study, settings, study.fit.scores[~pool.is_reference]).kappa


def _worth_refitting(log_ratios: Floats, kappa: float) -> bool:
    """Whether the first stage explains enough of the variance of the mixture's true classes.

    A row's label reaches the second stage through the new labels of the other folds. That is slight
    beside a strong signal, but it makes a weak one look surer than it is.
    """
    if (1 - kappa) * len(log_ratios) < FEWEST_OF_A_CLASS:
        return False
    probabilities = expit(log_ratios + logit(inside(kappa)))
    unexplained = np.mean(probabilities * (1 - probabilities))
    return bool(unexplained <= (1 - _LEAST_EXPLAINED) * kappa * (1 - kappa))


def _relabel(scores: Floats, is_reference: Mask, kappa: float) -> Mask:
    """Move the share κ of the mixture that scores highest over to the reference."""
    mixture = np.flatnonzero(~is_reference)
    best_first = mixture[np.argsort(-scores[mixture], kind="stable")]
    labels = is_reference.copy()
    labels[best_first[: round(kappa * len(mixture))]] = True
    return labels
