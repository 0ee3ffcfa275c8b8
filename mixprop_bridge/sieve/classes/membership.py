"""For a row of the mixture, the probability of each known class and of none."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit

from mixprop_bridge.data.arrays import Floats, Ints, Mask
from mixprop_bridge.sieve.classes.softmax import NoisySoftmax
from mixprop_bridge.sieve.point import point_estimate
from mixprop_bridge.sieve.tally import Tally

_TINY = 1e-9
_SLOPE_SPREAD = 10.0
_TYPICAL = 0.3  # the quantile of the known rows' strangeness that counts as none
_FIRST_BLOCK = 60  # rows of the heaviest weight
_PARSIMONY = 0.6  # nats charged for each standard error's worth of unseen rows
_EVEN_ODDS = 7.0  # the gain in log-likelihood at which an unseen class is as likely as not


@dataclass(frozen=True, eq=False)
class _Strangeness:
    """The log-odds that a row belongs to no known class.

    A class that has merely grown looks new to the families. So each mark is measured from what is
    usual for the known class that the row resembles.

    Attributes:
        gain: How much better the samples are told apart with an unseen class than without.
    """

    usual: Floats
    slopes: Floats
    offset: float
    gain: float

    def __call__(self, marks: Floats, classes: Floats) -> Floats:
        excess = _signs_of_novelty(marks, classes) - classes @ self.usual
        return np.asarray(excess @ self.slopes + self.offset)

    @classmethod
    def fit(cls, marks: Floats, classes: Floats, in_mixture: Mask) -> "_Strangeness":
        """Fit odds(mixture | x) = Σ_i c_i·classes_i(x) · (1 + exp(strangeness(x)))."""
        signs = _signs_of_novelty(marks, classes)
        known, n_classes, n_signs = classes[~in_mixture], classes.shape[1], signs.shape[1]
        gram = known.T @ known + 1e-3 * np.eye(n_classes)
        usual = np.linalg.solve(gram, known.T @ signs[~in_mixture])
        excess = signs - classes @ usual
        # Any share of unseen rows that look just like known ones fits equally well: prefer none.
        charge = _PARSIMONY * in_mixture * np.sqrt(len(known) / len(signs) / in_mixture.sum())

        def loss(theta: Floats) -> tuple[float, Floats]:
            scales, slopes = np.exp(theta[:n_classes]), theta[n_classes:-1]
            strangeness, base = excess @ slopes + theta[-1], classes @ scales
            unseen, odds = expit(strangeness), np.log(base) - log_expit(-strangeness)
            misfit = expit(odds) - in_mixture
            pull = unseen * (misfit + charge * (1 - unseen))
            value = charge @ unseen - log_expit(np.where(in_mixture, odds, -odds)).sum()
            shrunk = slopes / _SLOPE_SPREAD
            by_slope = excess.T @ pull + shrunk / _SLOPE_SPREAD
            gradient = np.r_[(misfit / base) @ classes * scales, by_slope, pull.sum()]
            return value + shrunk @ shrunk / 2, gradient

        def best(offsets: tuple[float, float]) -> tuple[float, Floats]:
            start = np.r_[np.zeros(n_classes), np.full(n_signs, 8 / n_signs), -3]
            limits = [(-12, 12)] * n_classes + [(0.05, np.inf)] * n_signs + [offsets]
            found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits)
            return found.fun, found.x

        (with_unseen, theta), (without, _) = best((-30, 10)), best((-30, -30))
        return cls(usual, theta[n_classes:-1], theta[-1], without - with_unseen)


def _signs_of_novelty(marks: Floats, classes: Floats) -> Floats:
    """From each family: how like the mixture a row is, and how unlike its own class."""
    return np.asarray(np.c_[marks[:, -1], -np.einsum("nc,ncf->nf", classes, marks[:, :-1])])


@dataclass(frozen=True, eq=False)
class Membership:
    """Turns a jury's marks into probabilities for rows of the mixture.

    Attributes:
        growth: Each class's share of the mixture's known rows, over its share of the labelled ones.
        strangeness: None if no class can be missing.
        held_out: The mixture along the order of strangeness, against the labelled rows weighted to
            its own shares of the classes.
        unseen: The estimated share of no known class, which fades to 0 where nothing shows one.
    """

    known: NoisySoftmax
    growth: Floats
    strangeness: _Strangeness | None = None
    held_out: Tally | None = None
    unseen: float = 0.0

    @classmethod
    def fit(cls, marks: Floats, labels: Ints, n_classes: int) -> "Membership":
        """Fit to held-out marks. Rows of the mixture have the label `n_classes`."""
        in_mixture = labels == n_classes
        own = marks[:, :n_classes]
        no_flips = np.zeros((n_classes, n_classes))
        known = NoisySoftmax.fit(own[~in_mixture], labels[~in_mixture], no_flips, no_flips)
        classes = known.classes(own) + _TINY
        before = classes[~in_mixture].mean(axis=0)
        ratios = classes[in_mixture] / before
        if marks.shape[1] == n_classes:
            return cls(known, _likeliest_shares(ratios, np.ones(len(ratios))) / before)

        strangeness = _Strangeness.fit(marks, classes, in_mixture)
        odds = strangeness(marks, classes)
        shares = _likeliest_shares(ratios, expit(-odds[in_mixture]))
        weights = np.r_[shares, 0][labels] / np.bincount(labels)[labels]
        held_out = _weighted_tally(odds, weights, in_mixture)
        # Strangeness that even the known rows have is no sign of an unseen class.
        usual = np.quantile(odds, _TYPICAL, weights=weights, method="inverted_cdf")
        modelled = max(0, 1 - expit(-odds[in_mixture]).mean() / expit(-usual))
        # The model reads the strange end of the order and the engine the other. They err apart.
        unseen = (modelled + 1 - point_estimate(held_out)) / 2
        belief = expit(strangeness.gain - _EVEN_ODDS)
        return cls(known, shares / before, strangeness, held_out, float(belief * unseen))

    def scores(self, marks: Floats) -> Floats:
        """Return the log-odds that a row is known, after each class's log-probability if so."""
        classes = self.known.classes(marks[:, : len(self.growth)]) + _TINY
        grown = classes * self.growth
        odds = self.strangeness(marks, classes) if self.strangeness else np.full(len(marks), -50.0)
        return np.asarray(np.c_[np.log(grown / grown.sum(axis=1, keepdims=True)), -odds])


def posterior(scores: Floats, unseen: float) -> Floats:
    """Return each row's probability of each class and then of none, which averages `unseen`."""
    odds = -scores[:, -1]
    if 0 < unseen < 1:
        reach = np.abs(odds).max() + 800
        chances = expit(odds + brentq(lambda by: expit(odds + by).mean() - unseen, -reach, reach))
    else:
        chances = np.full(len(odds), unseen)
    return np.asarray(np.c_[np.exp(scores[:, :-1]) * (1 - chances[:, None]), chances])


def _likeliest_shares(ratios: Floats, weights: Floats) -> Floats:
    """Find the mixing weights by EM, with one imagined row in each class."""
    shares = np.full(ratios.shape[1], 1 / ratios.shape[1])
    for _ in range(1000):
        counts = shares * ((weights / (ratios @ shares)) @ ratios) + 1
        shares, previous = counts / counts.sum(), shares
        if np.abs(shares - previous).max() < 1e-7:
            break
    return shares


def _weighted_tally(odds: Floats, weights: Floats, in_mixture: Mask) -> Tally:
    """Count the weighted rows as the smaller number of equal rows that would be as precise."""
    # A few heavy rows would sway the first counts, so those are tied into one.
    first = min(0.5, _FIRST_BLOCK * weights.max() / weights.sum())
    tied = odds.clip(np.quantile(odds, first, weights=weights, method="inverted_cdf"))
    blocks = np.unique(tied, return_inverse=True)[1]
    running = np.bincount(blocks, weights * weights.sum() / (weights @ weights)).cumsum()
    reference = np.diff(running.round(), prepend=0).astype(np.intp)
    return Tally.from_counts(reference, np.bincount(blocks[in_mixture], minlength=len(running)))
