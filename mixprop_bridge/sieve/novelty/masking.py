"""Order a mixture by novelty while held-back reference rows hide in it as decoys.

No family ever learns which masked rows are decoys. docs/novelties.md has the proof.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Floats, Ints, Mask, Values
from mixprop_bridge.data.encoding import Encoder
from mixprop_bridge.data.features import Features
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.blend import Blend, standardised
from mixprop_bridge.sieve.novelty.discovery import Ladder, binned_q_values
from mixprop_bridge.sieve.novelty.geometry import DISTANCE, ISOLATION, WALK, Walks
from mixprop_bridge.sieve.novelty.stacking import novelty_weights
from mixprop_bridge.sieve.panel import Fit, Lesson, Panel, open_panel
from mixprop_bridge.sieve.pool import Pool, deal
from mixprop_bridge.sieve.retry import despite_failures
from mixprop_bridge.sieve.scoring import score_mingled
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.shuffle import shuffle
from mixprop_bridge.sieve.tally import Tally
from mixprop_bridge.sieve.workers import Workers

MAX_MASKED = 40_000
MAX_TEACHING = 10_000
N_FOLDS = 5

_ENOUGH_DECOYS = 250
_HYPERGEOMETRIC_LIMIT = 10**9  # NumPy's
_LAST_ROWS = 40
_NULL_SHARE = 0.8  # a guess at the masked rows', for families that model it
_N_REWALKS = 8
_N_BINS = 2000
_SLIGHT = 0.1  # of the heaviest weight: not worth the time to score every row
_PRIOR = {DISTANCE.name: 0.6, ISOLATION.name: 0.4, WALK.name: 0.6}
_PRIOR_OF_FAMILIES = 0.5


@dataclass(frozen=True, kw_only=True, eq=False)
class Ranking:
    """Each mixture row's q-value and place, in the mixture's own order. Low places are novel."""

    q_values: Floats
    places: Floats
    ladder: Ladder
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Sorter:
    """A frozen blend, and bins along its score. It was made without telling decoys apart.

    Attributes:
        edges: Falling scores. The first is the median of the teaching rows.
    """

    blend: Blend
    encoder: Encoder
    edges: Floats

    def scores(
        self, tables: Sequence[tuple[Values, Ints]], workers: Workers, rng: np.random.Generator
    ) -> list[Floats]:
        """Score some rows of each table. They are mingled, so that no chunk is all decoys."""
        return score_mingled(self.blend, self.encoder, tables, workers, rng)

    def bins(self, scores: Floats) -> Ints:
        """Return each score's bin. Bin 0 is the ordinary end."""
        return np.searchsorted(-self.edges, -scores)

    def counts(self, scores: Floats) -> Ints:
        """Return how many scores each bin has. The counts of a table's parts add up."""
        return np.bincount(self.bins(scores), minlength=len(self.edges) + 1)


def rank_novelties(samples: Samples, families: Sequence[Family], settings: Settings) -> Ranking:
    """Give each mixture row a q-value."""
    both = [samples.reference, samples.mixture]
    shuffled = shuffle(both, samples.columns, settings.seed, n_jobs=settings.n_jobs)
    reference_rows, mixture_rows = shuffled.rows
    teaching_rows, decoy_rows = np.split(reference_rows, [n_teaching(len(reference_rows))])
    n_masked = len(decoy_rows) + len(mixture_rows)
    rng = shuffled.streams.rng("pool")
    n_decoys, n_mixed = n_drawn(len(decoy_rows), len(mixture_rows), rng)
    pool = Pool.of(
        samples,
        reference_rows[: len(teaching_rows) + n_decoys],
        mixture_rows[:n_mixed],
        rng,
    )
    teaching = pool.is_reference & np.isin(pool.rows, teaching_rows)

    fits_in_pool = n_masked <= MAX_MASKED
    # With every row in the pool, walks need no scorer for new rows and can use the whole graph.
    learners = [*families, DISTANCE, ISOLATION, *([] if fits_in_pool else [WALK])]
    with open_panel(learners, shuffled.streams, settings) as panel:
        if fits_in_pool:
            scores, fits = _held_out_scores(panel, pool.features, teaching)
            walks = Walks(pool.features.matrix)
            order, n_ordinary = unmask(
                scores, _prior(fits), walks, teaching, pool.is_reference, rng
            )
            is_decoy = pool.is_reference[order]
            ladder = Ladder(Tally.from_counts(1 * is_decoy, 1 * ~is_decoy), n_ordinary)
            steps = np.flatnonzero(~is_decoy)[np.argsort(pool.rows[order[~is_decoy]])]
            q_values, places = ladder.q_values[steps], -1.0 * steps
        else:
            tables = (samples.reference, decoy_rows), (samples.mixture, np.sort(mixture_rows))

            def score() -> tuple[Sorter, list[Floats]]:
                sorter = freeze(panel, pool, teaching, len(mixture_rows) / n_masked)
                return sorter, sorter.scores(tables, panel.workers, rng)

            sorter, (decoys, places) = despite_failures(panel, score)
            ladder, by_bin = binned_q_values(sorter.counts(decoys), sorter.counts(places), 1)
            q_values = by_bin[sorter.bins(places)]
    return Ranking(q_values=q_values, places=places, ladder=ladder, notes=panel.notes)


def n_teaching(n_reference: int) -> int:
    """How many reference rows teach. Few decoys forbid short lists, so they are served first."""
    n_decoys = np.clip(_ENOUGH_DECOYS, 2 * n_reference // 5, 3 * n_reference // 4)
    return min(n_reference - int(n_decoys), MAX_TEACHING)


def n_drawn(n_decoys: int, n_mixture: int, rng: np.random.Generator) -> tuple[int, int]:
    """How many of each a uniform draw takes. Fixed numbers would tell the two apart."""
    n_masked = n_decoys + n_mixture
    size = min(n_masked, MAX_MASKED)
    if max(n_decoys, n_mixture) < _HYPERGEOMETRIC_LIMIT:
        decoys = int(rng.hypergeometric(n_decoys, n_mixture, size))
    else:
        decoys = int(np.count_nonzero(rng.choice(n_masked, size, replace=False) < n_decoys))
    return decoys, size - decoys


def freeze(panel: Panel, pool: Pool, teaching: Mask, mixture_share: float) -> Sorter:
    """Fit a blend to the teaching rows and a uniform draw from all the masked rows.

    `mixture_share` is the mixture's share of all the masked rows, not of those drawn.
    """
    scores, fits = _held_out_scores(panel, pool.features, teaching)
    masked = ~teaching
    n_mixture = max(1, round(mixture_share * masked.sum()))
    nothing = np.zeros_like(masked)
    weights = novelty_weights(
        scores, _prior(fits), masked, nothing, n_mixture, masked.sum() - n_mixture
    )
    weights[weights < _SLIGHT * weights.max()] = 0
    blended = scores @ (weights / weights.sum())
    middle = np.median(blended[teaching])
    # Bins narrow towards the novel end, where short lists are decided.
    edges = np.quantile(blended[masked], np.linspace(0, 1, _N_BINS) ** 2)
    blend = Blend.of(fits, dict(zip(fits, weights.tolist(), strict=True)))
    return Sorter(blend, pool.encoder, np.r_[middle, np.unique(edges[edges < middle])[::-1]])


def _held_out_scores(
    panel: Panel, features: Features, teaching: Mask
) -> tuple[Floats, dict[str, Fit]]:
    """Cross-fit teaching rows against masked ones. Return each family's column, and one fold."""
    folds = deal(teaching, N_FOLDS, panel.streams.rng("folds"))
    held_out = [folds == fold for fold in range(N_FOLDS)]
    ceiling = teaching.sum() / (teaching.sum() + _NULL_SHARE * (~teaching).sum())
    lessons = [Lesson.split(features, teaching, ~rows, rows, ceiling) for rows in held_out]
    fits = panel.teach("learning", lessons)
    scores = np.empty((len(features), len(fits[0])))
    for rows, fold in zip(held_out, fits, strict=True):
        scores[rows] = np.column_stack([standardised(fit.scores) for fit in fold.values()])
    return scores, fits[0]


def _prior(names: Collection[str]) -> Floats:
    each = _PRIOR_OF_FAMILIES / max(1, len(set(names) - set(_PRIOR)))
    return np.array([_PRIOR.get(name, each) for name in names])


def unmask(
    scores: Floats,
    prior: Floats,
    walks: Walks,
    teaching: Mask,
    is_reference: Mask,
    rng: np.random.Generator,
) -> tuple[Ints, int]:
    """Unmask rows from the reference-like end, and weigh the families again after each step.

    Return the masked rows in order, and how many the first step took.
    """
    masked = ~teaching
    sizes = int((~is_reference).sum()), int((is_reference & masked).sum())
    first_walks = walks.held_out_scores(teaching, rng)
    prior = np.r_[prior, np.full(2 * first_walks.shape[1], _PRIOR[WALK.name] / 3)]
    latest_walks = first_walks
    steps: list[Ints] = []
    while masked.any():
        if 0 < len(steps) <= _N_REWALKS:
            # Each unmasked decoy is one more reference row at which a walk can stop.
            latest_walks = walks.held_out_scores(~masked & is_reference, rng)
        columns = np.column_stack([scores, first_walks, latest_walks])
        weights = novelty_weights(columns, prior, masked, ~masked & ~is_reference, *sizes)
        order = np.lexsort((rng.random(len(scores)), -(columns @ weights)))
        if not steps:
            order = order[: np.flatnonzero(teaching[order])[teaching.sum() // 2]]
        order = order[masked[order]]
        steps.append(order[: len(order) // 4] if steps and len(order) > _LAST_ROWS else order)
        masked[steps[-1]] = False
    return np.concatenate(steps), len(steps[0])
