"""What an estimate says about the other class: its rows' weights, and the ROC curve."""

import numpy as np
import pandas as pd

from mixprop_bridge.data.errors import InputError
from mixprop_bridge.sieve.tally import Tally


def empirical_roc(held_out: Tally, kappa: float, upper: float) -> pd.DataFrame:
    """Return the ROC curve of the reference against the mixture, with the slopes that κ implies.

    Each row is a cut of the held-out scores. `alpha` and `beta` are the shares of the reference and
    of the mixture below it. `estimate` and `bound` are the lines through (1, 1) whose slopes are
    `kappa` and `upper`. The population's curve stays on or below the line of slope κ*.
    """
    reference_above, mixture_above = (shares[::-1] for shares in held_out.curve)
    return pd.DataFrame(
        {
            "alpha": 1 - reference_above,
            "beta": 1 - mixture_above,
            "estimate": 1 - kappa * reference_above,
            "bound": 1 - upper * reference_above,
        }
    )


def residual_weights(p_reference: "pd.Series[float]") -> "pd.Series[float]":
    """Return weights on the mixture's rows, summing to 1, under which they represent P1.

    A row's weight is proportional to 1 − `p_reference`, since (1 − κ)·dP1 = (1 − p)·dF.
    """
    p_other = 1 - p_reference
    if np.isclose(p_other.mean(), 0, atol=1e-6):
        raise InputError("κ is estimated as 1, so there is no other class to describe.")
    return (p_other / p_other.sum()).rename("weight")
