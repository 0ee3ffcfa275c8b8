"""From marks to probabilities of the true class, when the label seen may not be the true one."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from mixprop_bridge.data.arrays import Floats, Ints

# Standard deviations of the priors on the weights.
_SHARED_SPREAD = 10.0
_OWN_SPREAD = 1.0
_OFFSET_SPREAD = 10.0
_START = 6.0


@dataclass(frozen=True, eq=False)
class NoisySoftmax:
    """The model P(label j | x) = Σ_i g_i(x)·T_ij, where g is a softmax of weighted marks.

    Where classes overlap, labels grow purer as the marks rise, and g explains them. Where labels
    were flipped, the purity levels off below 1, and only T can.

    Attributes:
        weights: For each class and family.
        transitions: T, the probability of each label given each true class.
    """

    weights: Floats
    offsets: Floats
    transitions: Floats

    def classes(self, marks: Floats) -> Floats:
        """Return g: the probability of each true class, before the row's label is seen."""
        return np.asarray(softmax(np.einsum("ncf,cf->nc", marks, self.weights) + self.offsets, 1))

    def given_labels(self, classes: Floats, labels: Ints | int) -> Floats:
        """Update the probabilities from `classes` with each row's label."""
        joint = classes * self.transitions.T[labels] + 1e-300
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    @classmethod
    def fit(cls, marks: Floats, labels: Ints, prior: Floats) -> "NoisySoftmax":
        """Maximise the posterior. `prior` holds pseudo-counts for T, and 0 where T must be 0."""
        _, n_classes, n_families = marks.shape
        seen = np.eye(prior.shape[1])[labels]
        ends = np.cumsum([n_families, n_classes * n_families, n_classes])
        spreads = np.repeat([_SHARED_SPREAD, _OWN_SPREAD, _OFFSET_SPREAD], np.diff(ends, prepend=0))

        def unpack(theta: Floats) -> "NoisySoftmax":
            shared, own, offsets, logits = np.split(theta, ends)
            logits = np.where(prior > 0, logits.reshape(prior.shape), -np.inf)
            return cls(shared + own.reshape(n_classes, -1), offsets, softmax(logits, axis=1))

        def loss(theta: Floats) -> tuple[float, Floats]:
            model = unpack(theta)
            classes = model.classes(marks)
            joint = classes * model.transitions.T[labels] + 1e-300
            likelihood = joint.sum(axis=1)
            posterior = joint / likelihood[:, None]
            excess = classes - posterior
            by_weight = np.einsum("nc,ncf->cf", excess, marks)
            counts = posterior.T @ seen + prior
            by_logit = model.transitions * counts.sum(axis=1, keepdims=True) - counts
            gradient = np.r_[by_weight.sum(0), by_weight.ravel(), excess.sum(0), by_logit.ravel()]
            shrunk = theta[: ends[-1]] / spreads
            gradient[: ends[-1]] += shrunk / spreads
            on_prior = (prior * np.log(model.transitions + 1e-300)).sum()
            return shrunk @ shrunk / 2 - np.log(likelihood).sum() - on_prior, gradient

        start = np.r_[np.zeros(ends[-1]), np.log(prior.ravel() + 1e-9)]
        start[:n_families] = _START / n_families
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300})
        return unpack(best.x)
