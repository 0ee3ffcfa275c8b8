"""Where a classifier cuts its scores. Rows at or above a threshold are called reference."""

from math import ceil, floor

import numpy as np

from mixprop_bridge.data.arrays import Floats, Mask
from mixprop_bridge.data.errors import InputError
from mixprop_bridge.data.pu_labels import check_share
from mixprop_bridge.metrics import corrected_roc_curve


def minimax_threshold(scores: Floats, is_reference: Mask, kappa: float) -> float:
    """Return the cut of held-out scores with the least corrected max(R0, R1)."""
    # With κ = 1 there is no other class to correct for, and any cut is as good as another.
    r1, kept, cuts = corrected_roc_curve(is_reference, scores, kappa=kappa if kappa < 1 else 0)
    return float(cuts[1 + np.maximum(1 - kept, r1)[1:].argmin()])


def n_reserved(n_reference: int, alpha: float) -> int:
    """Return how many reference rows will set a Neyman–Pearson threshold, and train nothing."""
    if not check_share("alpha", alpha, below_one=True):
        raise InputError("alpha is 0, which no sample can prove. Give a level such as 0.05.")
    fewest = ceil(1 / alpha) - 1
    if n_reference < 2 * fewest:
        raise InputError(
            f"alpha={alpha} needs {2 * fewest} reference rows, and there are "
            f"{n_reference}. Raise alpha or add rows."
        )
    return max(fewest, n_reference // 3)


def neyman_pearson_threshold(reserved_scores: Floats, alpha: float) -> float:
    """Return the ⌊α(m+1)⌋-th lowest of m scores. One more such score is lower with chance <= α."""
    rank = max(1, floor(alpha * (len(reserved_scores) + 1)))
    return float(np.sort(reserved_scores)[rank - 1])
