"""From marks to probabilities of the true class, when the label seen may not be the true one."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import softmax

from mixprop_bridge.data.arrays import Floats, Ints

# Standard deviations of the priors on: a family's weight, its change for one class, what one
# class's marks say of another class, and the offsets.
_SPREADS = (10.0, 0.5, 2.0, 10.0)
_START = 6.0
_NEVER = 1e-9
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class NoisySoftmax:
    """The model P(label j | x) = Σ_i g_i(x)·T_ij, where g is a softmax of weighted marks.

    Where classes overlap, labels grow purer as the marks rise, and g explains them. Where labels
    were flipped, the purity levels off below 1, and only T can.

    Attributes:
        weights: Of each family's mark for each class, in that class's score.
        contrasts: Of each class's mean mark in every class's score. They part close neighbours.
        transitions: T, the probability of each label given each true class.
    """

    weights: Floats
    contrasts: Floats
    offsets: Floats
    transitions: Floats

    def classes(self, marks: Floats) -> Floats:
        """Return g: the probability of each true class, before the row's label is seen."""
        own = np.einsum("ncf,cf->nc", marks, self.weights)
        return np.asarray(softmax(own + _mean(marks) @ self.contrasts + self.offsets, axis=1))

    def given_labels(self, classes: Floats, labels: Ints) -> Floats:
        """Update the probabilities from `classes` with each row's label."""
        joint = classes * self.transitions.T[labels] + _TINY
        return np.asarray(joint / joint.sum(axis=1, keepdims=True))

    @classmethod
    def fit(cls, marks: Floats, labels: Ints, prior: Floats, caps: Floats) -> "NoisySoftmax":
        """Maximise the posterior, with `prior` as pseudo-counts for T and T_ij <= caps_ij·T_ii."""
        _, n_classes, n_families = marks.shape
        seen, means = np.eye(n_classes)[labels], _mean(marks)
        sizes = [n_families, n_classes * n_families, n_classes**2, n_classes]
        ends, spreads = np.cumsum(sizes), np.repeat(_SPREADS, sizes)

        def unpack(theta: Floats) -> "NoisySoftmax":
            shared, own, contrasts, offsets, logits = np.split(theta, ends)
            weights = shared + own.reshape(n_classes, -1)
            transitions = softmax(logits.reshape(prior.shape), axis=1)
            return cls(weights, contrasts.reshape(prior.shape), offsets, transitions)

        def loss(theta: Floats) -> tuple[float, Floats]:
            model = unpack(theta)
            classes = model.classes(marks)
            joint = classes * model.transitions.T[labels] + _TINY
            likelihood = joint.sum(axis=1)
            posterior = joint / likelihood[:, None]
            excess = classes - posterior
            by_weight = np.einsum("nc,ncf->cf", excess, marks)
            counts = posterior.T @ seen + prior
            by_logit = model.transitions * counts.sum(axis=1, keepdims=True) - counts
            parts = [by_weight.sum(axis=0), by_weight, means.T @ excess, excess.sum(axis=0)]
            shrunk = theta[: ends[-1]] / spreads
            gradient = np.r_[np.concatenate(parts, axis=None) + shrunk / spreads, by_logit.ravel()]
            on_prior = (prior * np.log(model.transitions + _TINY)).sum()
            return shrunk @ shrunk / 2 - np.log(likelihood).sum() - on_prior, gradient

        is_flip, free = ~np.eye(n_classes, dtype=bool).ravel(), np.full(ends[-1], np.inf)
        highest = is_flip * np.log(caps.clip(_NEVER)).ravel()
        limits = Bounds(np.r_[-free, is_flip * np.log(_NEVER)], np.r_[free, highest])
        start = np.r_[np.zeros(ends[-1]), np.minimum(is_flip * -np.log(3 * n_classes), highest)]
        start[:n_families] = _START / n_families
        return unpack(minimize(loss, start, jac=True, bounds=limits, options={"maxiter": 300}).x)


def _mean(marks: Floats) -> Floats:
    return np.asarray(np.einsum("ncf->nc", marks) / marks.shape[2])
