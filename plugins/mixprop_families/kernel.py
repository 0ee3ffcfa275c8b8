"""Kernel sets. They win on smooth, curved edges and on many small clusters."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

import mixprop_bridge as mp
from mixprop_families import vc
from mixprop_families.columns import Screen
from mixprop_families.logistic import fit_logistic, probability

Rows: TypeAlias = NDArray[Any]

_FEWEST_CENTRES, _MOST_CENTRES, _ROWS_PER_CENTRE = 80, 200, 70
_METRIC_ROWS = 800
_SURFACE_ROWS = 400
_ROUNDNESS = 0.5
_NEIGHBOURS = 3
_CHANCE = 0.002  # that a reference-like row lies in a ball that is taken to hold only others
# Rows whose distances fit in the processor's cache. Smaller blocks make threads wait on each other.
_BLOCK, _BLOCK_FOR_CENTRES = 256, 1024


def fit_nystrom(training: mp.Training) -> mp.Scorer:
    """Fit Gaussian bumps at a few centres, after learning how much each column matters."""
    screen = Screen.of(training)
    rows, labels = screen(training.features), training.is_reference
    # Labels under a ceiling say little, so it takes many of them to support more centres.
    supported = _FEWEST_CENTRES + len(rows) // _ROWS_PER_CENTRE
    n_centres = supported if training.ceiling < 1 else _MOST_CENTRES
    chosen = np.r_[np.flatnonzero(labels)[: n_centres // 3], np.flatnonzero(~labels)][:n_centres]
    stretch = _unit_spread(rows, np.ones(rows.shape[1]))
    stretch = _unit_spread(rows, _relevance(rows * stretch, labels, chosen, stretch))

    centres = rows[chosen] * stretch
    root = cholesky(_gram(centres))
    whiten = solve_triangular(root, np.eye(len(centres))).astype(np.float32)
    design = _bumps(rows * stretch, centres) @ whiten
    weights, offset = fit_logistic(design, training, penalty=0.1)
    heights = whiten @ weights

    def score(features: mp.Features) -> Rows:
        blocks = _blocks(screen(features) * stretch, _BLOCK_FOR_CENTRES)
        return probability(np.concatenate([_bumps(b, centres) @ heights for b in blocks]) + offset)

    return score


def fit_neighbours(training: mp.Training) -> mp.Scorer:
    """Compare the distance to the reference with that to mixture rows that are surely other."""
    screen = Screen.of(training)
    strength = np.sqrt(screen.strength) + 1e-9
    stretch = np.sqrt(strength / strength.mean() + 0.3).astype(np.float32)
    rows = screen(training.features) * stretch
    across = _across_surface(rows[training.is_reference][:_SURFACE_ROWS])
    rows, metric = rows @ across, stretch[:, None] * across
    reference, mixture = rows[training.is_reference], rows[~training.is_reference]

    # A row is surely other if a ball round it holds many mixture rows and no reference row.
    to_mixture, to_reference = _gaps_to(mixture), _gaps_to(reference)
    in_ball = np.concatenate(
        [
            np.count_nonzero(to_mixture(block) < to_reference(block).min(1)[:, None], 1)
            for block in _blocks(mixture)
        ]
    )
    needed = 1 + np.log(_CHANCE) / np.log1p(-min(training.ceiling, 0.9))
    others = mixture[in_ball >= min(needed, np.sort(in_ball)[-10:][0])]

    def score(features: mp.Features) -> Rows:
        new = screen(features) @ metric
        to_others = _nearness(new, others)
        return np.asarray(to_others / (to_others + _nearness(new, reference)))

    return score


def _across_surface(reference: Rows) -> Rows:
    """A map that stretches the directions in which neighbouring reference rows hardly differ."""
    gaps = _gaps_to(reference)(reference)
    np.fill_diagonal(gaps, np.inf)
    steps = (reference - reference[gaps.argmin(axis=1)]).astype(np.float64)
    spreads, directions = np.linalg.eigh(steps.T @ steps)
    relative = spreads / (spreads.mean() + 1e-9)
    return np.asarray(directions / np.sqrt(relative + _ROUNDNESS), dtype=np.float32)


def _relevance(rows: Rows, labels: NDArray[np.bool_], chosen: Rows, stretch: Rows) -> Rows:
    """Weigh each column by the mean squared slope of a first, least-squares fit along it."""
    centres = rows[chosen]
    bumps = _bumps(rows, centres)
    target = (labels - labels.mean()).astype(np.float32)
    system = bumps.T @ bumps + _gram(centres) + 1e-5 * len(rows) * np.eye(len(centres))
    pulls = bumps[-_METRIC_ROWS:] * np.linalg.solve(system, target @ bumps).astype(np.float32)
    slopes = pulls @ centres - pulls.sum(axis=1)[:, None] * rows[-_METRIC_ROWS:]
    energy = np.square(slopes * stretch, dtype=np.float64).sum(axis=0) + 1e-30
    return np.asarray(np.sqrt(energy / energy.mean() + 0.1))


def _unit_spread(rows: Rows, weights: Rows) -> Rows:
    """Scale the columns' weights so that the weighted rows have a total variance of 1."""
    return np.asarray(weights / np.sqrt(rows.var(axis=0) @ weights**2 + 1e-3), dtype=np.float32)


def _gaps_to(centres: Rows) -> Callable[[Rows], Rows]:
    """Squared distances, less each row's own squared length, in one matrix product."""
    right = np.vstack([-2 * centres.T, np.square(centres).sum(axis=1)])
    return lambda rows: np.column_stack([rows, np.ones(len(rows), dtype=rows.dtype)]) @ right


def _bumps(rows: Rows, centres: Rows) -> Rows:
    exponents = _gaps_to(centres)(rows)
    np.subtract(-np.square(rows).sum(axis=1)[:, None], exponents, out=exponents)
    # The lower limit avoids subnormal numbers, which are slow to multiply.
    return np.asarray(np.exp(exponents.clip(-30, 0, out=exponents), out=exponents))


def _gram(centres: Rows) -> Rows:
    precise = centres.astype(np.float64)
    return _bumps(precise, precise) + 1e-4 * np.eye(len(centres))


def _nearness(rows: Rows, targets: Rows) -> Rows:
    """The mean distance from each row to its nearest few targets."""
    nearest, to_targets = [], _gaps_to(targets)
    for block in _blocks(rows):
        gaps, each, found = to_targets(block), np.arange(len(block)), []
        for _ in range(min(_NEIGHBOURS, len(targets))):
            found.append(gaps.argmin(axis=1))
            gaps[each, found[-1]] = np.inf
        # Measured afresh, because the fast form loses the digits of a small distance.
        nearest.append(np.linalg.norm(targets[np.array(found)] - block, axis=2).mean(axis=0))
    return np.concatenate(nearest).astype(np.float64) + 1e-2


def _blocks(rows: Rows, size: int = _BLOCK) -> list[Rows]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(
        name="kernel.nystrom",
        fit=fit_nystrom,
        description="Gaussian kernel features, with a learnt weight for each column",
        vc_classes=vc.kernel_classes,
        max_rows=8_000,
    )
    yield mp.Family(
        name="kernel.neighbours",
        fit=fit_neighbours,
        description="Distances to the nearest rows of each kind",
        max_rows=3_000,
    )
