"""κ when known cases are typical only within strata. docs/biased-reference.md has the proof."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq

from mixprop_bridge.data.arrays import Floats, Ints
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.calibration import Calibration
from mixprop_bridge.sieve.classes.shares import find_shares
from mixprop_bridge.sieve.engine import BLEND, Finding, run_sieve
from mixprop_bridge.sieve.settings import Settings

_MOST_FOUND = 5
_LEARNT_FOR_EACH = 20
_MOST_CLUSTERED = 4000
_CHUNK_ROWS = 65_536


@dataclass(frozen=True, kw_only=True, eq=False)
class StrataFinding(Finding):
    """A finding in which the reference is weighted to the mixture's own shares of the strata.

    Attributes:
        strata: For each stratum: its rows in the reference, the estimated share of the mixture
            that is like them, and a bound on that share.
    """

    strata: pd.DataFrame


def run_strata(samples: Samples, families: Sequence[Family], settings: Settings) -> StrataFinding:
    """Bound and estimate κ by the many-sample κ*.

    `samples.reference_strata` has each row's stratum as a category, or as a number to cut into
    bands. If it is None, the strata are clusters of the reference.
    """
    strata = _Strata(samples)
    shares = find_shares(samples, strata.classify, families, settings, score_reference=True)
    # Only now may the families see every label again.
    plain = run_sieve(samples, families, settings)
    # The reference is one mixture of its strata, so their κ* is at least its own.
    estimate = max(shares.estimate, plain.estimate)
    kappa = min(estimate, shares.limits.total)
    each = shares.posterior[:, :-1].mean(axis=0) + 1e-12
    sizes = np.bincount(shares.classes)
    each *= max(kappa, 1e-12) / each.sum()
    table = pd.DataFrame(
        {"n_reference": sizes, "share": each, "upper": np.maximum(shares.limits.each, each)},
        index=pd.Index(strata.names, name="stratum"),
    )
    levels, blocks = np.unique(
        np.r_[shares.reference_scores, shares.mixture_scores], return_inverse=True
    )
    known, mixed = np.split(blocks, [len(shares.classes)])
    weights = (each / sizes)[shares.classes]
    # Weighted rows are as precise as a smaller number of equal ones.
    weighted = np.bincount(known, weights * weights.sum() / (weights @ weights), len(levels))
    assert shares.held_out is not None
    finding = replace(
        plain,
        estimate=estimate,
        bounds={BLEND: shares.limits.total},
        deltas=dict.fromkeys(plain.deltas, 0.0) | {BLEND: settings.delta},
        failures=plain.failures | shares.failures,
        notes=sorted({*plain.notes, *shares.notes}),
        order=shares.held_out,
        held_out=shares.held_out,
        reference_scores=shares.reference_scores,
        reference_rows=np.arange(len(shares.classes)),
        mixture_scores=shares.mixture_scores,
        calibration=Calibration.fit(levels, weighted, np.bincount(mixed, None, len(levels)), kappa),
    )
    return StrataFinding(**vars(finding), strata=table)


class _Strata:
    """Sorts the reference's rows into strata, and remembers their names."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self.names: list[str] = []

    def classify(self, learnt: Ints, rng: np.random.Generator) -> Ints:
        # Clusters and bands come from uncounted rows, so that the counted ones stay independent.
        cells = self._samples.reference_strata
        n_strata = int(np.clip(len(learnt) // _LEARNT_FOR_EACH, 2, _MOST_FOUND))
        if cells is None:
            strata = _clusters(self._samples, learnt[:_MOST_CLUSTERED], n_strata, rng)
        elif isinstance(cells.dtype, pd.CategoricalDtype):
            strata = pd.Categorical(cells)
        else:
            strata = _bands(cells.to_numpy(float), learnt, n_strata)
        codes, classes = np.unique(strata.codes, return_inverse=True)
        self.names = [str(strata.categories[code]) if code >= 0 else "(no value)" for code in codes]
        return classes


def _clusters(
    samples: Samples, learnt: Ints, n_clusters: int, rng: np.random.Generator
) -> "pd.Categorical[Any]":
    encoder = Encoder(samples.reference[learnt], samples.columns)
    centres = kmeans(encoder.matrix(samples.reference[learnt]), n_clusters, iter=5, rng=rng)[0]
    nearest = [
        vq(encoder.matrix(samples.reference[start : start + _CHUNK_ROWS]), centres)[0]
        for start in range(0, samples.reference.shape[0], _CHUNK_ROWS)
    ]
    names = pd.Index([f"subtype {number + 1}" for number in range(len(centres))])
    return pd.Categorical.from_codes(np.concatenate(nearest), categories=names)


def _bands(numbers: Floats, learnt: Ints, n_bands: int) -> "pd.Categorical[Any]":
    shares = np.arange(1, n_bands) / n_bands
    cuts = pd.Series(numbers[learnt]).quantile(shares, interpolation="lower").dropna().unique()
    return pd.Categorical(pd.cut(numbers, np.r_[-np.inf, cuts, np.inf]))
