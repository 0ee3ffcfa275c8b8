"""Look for a kind of case that the reference has too few of. It is a sign, not a test.

If the reference is typical, the mixture holds κ times the reference's share of every kind of
case, and any excess comes from the other class. Such an excess thins out towards the kind's most
reference-like rows. An excess that stays level right up to them is more likely the kind itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.vq import kmeans, vq

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.sieve.engine import Finding

_MOST_REFERENCE, _MOST_MIXTURE = 600, 2000
_N_KINDS = 6
_FEWEST_ROWS = 15
_TAIL = 0.15  # of a kind's reference rows, where the other class may crowd in
_STANDARD_ERRORS = 3.5
_LEVEL = 0.12  # Somers' D between the two samples' scores within a kind
_LEAST_APART = 0.3
_LEAST_EXCESS = 0.03


@dataclass(frozen=True)
class RareKind:
    """A kind of row that is too common in the mixture for the bound: its share of each sample."""

    in_reference: float
    in_mixture: float


def find_rare_kind(samples: Samples, finding: Finding) -> RareKind | None:
    """Cluster the reference, and return the cluster with the largest level excess, if any."""
    if samples.as_given and samples.columns != finding.encoder.columns:
        samples = samples.as_given
    known_scores = finding.reference_scores[:_MOST_REFERENCE]
    groups = samples.mixture_groups
    n_independent = len(finding.mixture_scores) if groups is None else len(np.unique(groups))
    rows = _spread(finding.mixture_scores, min(n_independent, _MOST_MIXTURE))
    mixed_scores = finding.mixture_scores[rows]
    # Where the classes overlap throughout, an excess is no surprise anywhere.
    if np.mean(mixed_scores < np.quantile(known_scores, 0.02)) < _LEAST_APART * (1 - finding.kappa):
        return None
    known = finding.encoder.matrix(samples.reference[finding.reference_rows[:_MOST_REFERENCE]])
    mixed = finding.encoder.matrix(samples.mixture[rows])
    centres = kmeans(known, known[_spread(known_scores, _N_KINDS)], thresh=0.01)[0]
    known_kinds, mixed_kinds = vq(known, centres)[0], vq(mixed, centres)[0]

    found = []
    for kind in np.flatnonzero(np.bincount(known_kinds) >= _FEWEST_ROWS):
        both = known_scores[known_kinds == kind], mixed_scores[mixed_kinds == kind]
        middle, bottom = np.quantile(both[0], [0.5, _TAIL])
        n_known, n_mixed = ((scores >= middle).sum() + 0.5 for scores in both)
        margin = np.exp(_STANDARD_ERRORS * np.sqrt(1 / n_known + 1 / n_mixed))
        own, others = (scores[scores >= bottom] for scores in both)
        shares = RareKind(len(own) / len(known), len(others) / len(mixed))
        if (
            n_mixed / len(mixed) > margin * finding.upper * n_known / len(known)
            and shares.in_mixture - finding.kappa * shares.in_reference > _LEAST_EXCESS
            and np.mean(np.sign(own[:, None] - others)) < _LEVEL
        ):
            found.append(shares)
    return max(found, key=lambda kind: kind.in_mixture, default=None)


def _spread(scores: Floats, size: int) -> Ints:
    """Choose rows at even steps along their scores, so that their order does not matter."""
    places = (np.arange(size) + 0.5) * len(scores) / size
    return np.argsort(scores)[places.astype(np.intp)]
