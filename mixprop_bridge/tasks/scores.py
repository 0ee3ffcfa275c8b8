"""κ from scores that the user already has: p-values, or a model's output on unseen rows."""

from typing import Any

import pandas as pd

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.scores import is_distribution, read_scores, tail_probabilities
from mixprop_bridge.sieve.given_scores import against_distribution, against_sample
from mixprop_bridge.sieve.settings import RandomSource, Settings, seed_from
from mixprop_bridge.tasks.estimate import check_max_bias
from mixprop_bridge.tasks.estimate_result import Estimate, Evidence
from mixprop_bridge.tasks.result import Run

_WRONG_WAY = 4  # standard errors


def estimate_from_scores(
    *,
    mixture: Any,
    reference: Any,
    confidence: float = 0.95,
    max_bias: float = 1,
    rng: RandomSource = 0,
) -> Estimate:
    """Estimate and bound κ from one score for each row. Higher is more like the reference.

    For p-values pass `reference=scipy.stats.uniform()`; κ is then the share of true nulls.

    Args:
        mixture: The mixture's scores.
        reference: A SciPy distribution, which is taken as exact, or the reference's scores. The
            bound holds only if whatever gave the scores never trained on these rows.
        confidence: The least probability with which the bound holds.
        max_bias: As in `estimate`.
        rng: A seed, a NumPy generator, or None for fresh randomness.
    """
    settings = Settings(seed=seed_from(rng), confidence=confidence)
    check_max_bias(max_bias)
    scores, index = read_scores(mixture, "mixture")
    if is_distribution(reference):
        found = against_distribution(*tail_probabilities(scores, reference), settings)
    else:
        found = against_sample(scores, read_scores(reference, "reference")[0], settings)

    if found.tally.excess > _WRONG_WAY:
        raise InputError(
            "The mixture scores clearly higher than the reference. Scores must be higher for rows "
            "that are more like the reference: negate yours, or check that the samples are not "
            "swapped. For p-values, check that the tests fit their null distribution."
        )
    upper = min(1.0, max_bias * found.upper)
    return Estimate(
        kappa=min(found.estimate, found.upper),
        upper=upper,
        confidence=float(confidence),
        method="exact",
        max_bias=float(max_bias),
        families=pd.DataFrame(
            {"upper": upper, "delta": settings.delta, "weight": 1.0, "provider": "the caller"},
            index=pd.Index(["scores"], name="family"),
        ).assign(error=None),
        capped=found.upper < found.estimate,
        n_reference=None if found.tally.is_exact else len(found.reference_scores),
        n_mixture=len(scores),
        rows=pd.DataFrame({"p_reference": found.p_reference}, index=index),
        notes=[],
        run=Run.of(settings),
        evidence=Evidence(
            order=found.tally,
            held_out=found.tally,
            reference_scores=found.reference_scores,
            mixture_scores=found.mixture_scores,
        ),
    )
