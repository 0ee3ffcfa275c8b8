"""A scikit-learn classifier that learns the true classes from one-sided label noise."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import balanced_accuracy_score
from sklearn.utils import _safe_indexing, check_array, check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.data.copies import find_copies
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.lazy import refuse_lazy
from mixprop_bridge.data.prepare import prepare
from mixprop_bridge.data.pu_labels import check_share, reference_mask
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.data.suspects import cautions
from mixprop_bridge.host.resolve import FamilyRequest, resolve
from mixprop_bridge.sieve.calibration import inside
from mixprop_bridge.sieve.posterior import FEWEST_OF_A_CLASS, learn_posterior
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.workers import Workers
from mixprop_bridge.tasks.thresholds import (
    minimax_threshold,
    n_reserved,
    neyman_pearson_threshold,
)

_CRITERIA = ("error", "minimax", "neyman_pearson")
_FEWEST_ROWS = 2  # of each label, for cross-fitting
_HAIR = 1e-12


class PUClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learn the true classes from a pure sample and a mixed one.

    In `fit`, rows with `y == reference_value` are the reference and the rest are the mixture.
    `predict` returns `reference_value` for rows of the reference's class, and the mixture's label
    for the others. Tables may hold text, categories and gaps.

    Args:
        estimator: An unfitted scikit-learn classifier to learn with, in place of `families`.
        reference_value: The label of the pure sample.
        families: As in `estimate`. By default the registered families are blended.
        kappa: The share of the mixture that is of the reference's class, if it is known.
        criterion: "error" for the fewest errors, "minimax" for the least max(R0, R1), or
            "neyman_pearson" for the least R1 with R0 <= `alpha`.
        alpha: The share of the reference's class that "neyman_pearson" may call other.
        prior: The share of the reference's class among the rows to predict. By default it is κ, as
            in the mixture. "table" means that of the whole training table, (n0 + κ·n1)/(n0 + n1).
        ignore: Columns to leave out.
        keep: Columns to use even though they look like identifiers or dates.
        random_state: A seed, a NumPy generator or RandomState, or None for fresh randomness.
        n_jobs: The number of threads, as in `estimate`. It never changes the answer.

    Attributes:
        kappa_: The estimate of κ, or the value that was given.
        prior_: The share of the reference's class that the probabilities assume.
        threshold_: The least probability at which a row is given `reference_value`.
        classes_: The two labels, sorted. They order the columns of `predict_proba`.
        notes_: What was dropped, repaired or looks suspect.
    """

    def __init__(
        self,
        estimator: Any = None,
        reference_value: Hashable = 1,
        *,
        families: FamilyRequest = None,
        kappa: float | None = None,
        criterion: str = "error",
        alpha: float = 0.05,
        prior: float | str | None = None,
        ignore: Sequence[Hashable] = (),
        keep: Sequence[Hashable] = (),
        random_state: RandomSource | np.random.RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.reference_value = reference_value
        self.families = families
        self.kappa = kappa
        self.criterion = criterion
        self.alpha = alpha
        self.prior = prior
        self.ignore = ignore
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        """Estimate κ, learn the classes and choose the threshold."""
        self._check_options()
        settings = Settings(seed=self._seed(), n_jobs=self.n_jobs)
        selection = resolve(self.families if self.estimator is None else [self.estimator])
        labels = self._check_labels(y)
        X = self._check_table(X, reset=True)
        check_consistent_length(X, labels)
        is_reference = reference_mask(labels, self.reference_value)

        samples, reserved = self._training_rows(X, is_reference, settings.seed)
        assert samples.schema is not None
        copied = 1 - len(samples.index) / np.count_nonzero(~is_reference)
        given = None if self.kappa is None else max(0, self.kappa - copied) / (1 - copied)
        posterior = learn_posterior(samples, selection.families, settings, given)

        self._schema, self._posterior = samples.schema, posterior
        self.classes_ = np.unique(labels)
        self._reference_last = bool(self.classes_[1] == self.reference_value)
        estimate = copied + (1 - copied) * posterior.kappa
        self.kappa_ = float(estimate if self.kappa is None else self.kappa)
        self.prior_ = self._choose_prior(int(is_reference.sum()), int((~is_reference).sum()))
        doubts = cautions(samples, posterior.kappa)
        self.notes_ = [*doubts, *samples.notes, *selection.notes, *posterior.notes]
        if self.criterion == "minimax":
            log_odds = posterior.held_out + logit(inside(self.prior_))
            cut = minimax_threshold(log_odds, posterior.is_reference, posterior.kappa)
        elif self.criterion == "neyman_pearson":
            cut = neyman_pearson_threshold(self._log_odds(_safe_indexing(X, reserved)), self.alpha)
        else:
            cut = 0.0
        # A hair lower, so that rows on the threshold fall on the reference's side.
        self._cut, self.threshold_ = cut - _HAIR, float(expit(cut))
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each row's true class, as one of the labels that `fit` was given."""
        is_last = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_last.astype(int)])

    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each true class, in the order of `classes_`."""
        check_is_fitted(self)
        last = expit(self._towards_last(self._log_odds(self._check_table(X, reset=False))))
        return np.column_stack([1 - last, last])

    def decision_function(self, X: Any) -> Floats:
        """Return log odds less those of the threshold. Positive values predict `classes_[1]`."""
        check_is_fitted(self)
        return self._towards_last(self._log_odds(self._check_table(X, reset=False)) - self._cut)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the balanced accuracy, which ranks models alike on noisy labels and on true ones.

        Plain accuracy on noisy labels would favour a model that copies the noise.
        """
        return float(balanced_accuracy_score(y, self.predict(X), sample_weight=sample_weight))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "threshold_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        return tags

    def _check_options(self) -> None:
        if self.estimator is not None and self.families is not None:
            raise InputError("Give `estimator` or `families`. To blend, list all in `families`.")
        if self.criterion not in _CRITERIA:
            raise InputError(f"criterion is {self.criterion!r}. Choose from {_CRITERIA}.")
        if self.kappa is not None:
            check_share("kappa", self.kappa, below_one=True)
        if self.prior not in (None, "table"):
            check_share("prior", self.prior)

    def _check_labels(self, y: Any) -> NDArray[Any]:
        refuse_lazy(y, "list of labels")
        if isinstance(y, pd.Series):
            reference_mask(y, self.reference_value)  # Names a gap better than scikit-learn does.
        labels: NDArray[Any] = validate_data(self, y=y)
        check_classification_targets(labels)
        return labels

    def _check_table(self, X: Any, *, reset: bool) -> Any:
        refuse_lazy(X, "table")
        if hasattr(X, "columns") and not len(X):
            raise InputError("The table has no rows. Give at least one.")
        if not hasattr(X, "columns"):
            X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
        elif not reset and hasattr(self, "feature_names_in_"):
            return X  # The schema finds its columns by name, in any order.
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _seed(self) -> int:
        if isinstance(self.random_state, np.random.RandomState):
            return int(self.random_state.randint(2**31 - 1))
        return seed_from(self.random_state)

    def _training_rows(self, X: Any, is_reference: Mask, seed: int) -> tuple[Samples, Ints]:
        """Return the rows to learn from, and the positions of those reserved for a threshold."""
        reference, mixture = np.flatnonzero(is_reference), np.flatnonzero(~is_reference)
        samples, reserved = self._prepare(X, reference, mixture), reference[:0]
        # Left in, a reference row's copy would teach the families to call it other.
        copies = find_copies(samples.census)
        if copies:
            mixture = mixture[~copies.rows]
        if self.criterion == "neyman_pearson":
            # Drawn by position alone, a sorted table would always give up the same quantiles.
            (order,) = shuffle([samples.reference], samples.columns, seed).rows
            reserved, reference = np.split(reference[order], [n_reserved(len(order), self.alpha)])
        if copies or len(reserved):
            samples = self._prepare(X, np.sort(reference), mixture)
        if copies:
            samples = replace(samples, notes=(*samples.notes, copies.note))
        return samples, reserved

    def _prepare(self, X: Any, reference: Ints, mixture: Ints) -> Samples:
        return prepare(
            mixture=_safe_indexing(X, mixture),
            reference=_safe_indexing(X, reference),
            ignore=self.ignore,
            keep=self.keep,
            min_rows=_FEWEST_ROWS,
        )

    def _choose_prior(self, n0: int, n1: int) -> float:
        in_table = (n0 + self.kappa_ * n1) / (n0 + n1)
        if self.prior is None:
            # At a prior of 0, clean labels would give a classifier that never says "reference".
            return max(self.kappa_, min(FEWEST_OF_A_CLASS / n1, in_table))
        return in_table if self.prior == "table" else float(self.prior)

    def _log_odds(self, X: Any) -> Floats:
        values, _ = self._schema.read(X)
        log_ratios = self._posterior(values, Workers(self.n_jobs, None))
        return np.asarray(log_ratios + logit(inside(self.prior_)))

    def _towards_last(self, towards_reference: Floats) -> Floats:
        return towards_reference if self._reference_last else -towards_reference
