"""Real data with a known answer, for demonstrations."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer


class Example(NamedTuple):
    """Two samples, and for each mixture row whether it truly is of the reference's class."""

    reference: pd.DataFrame
    mixture: pd.DataFrame
    truth: pd.Series


def breast_cancer() -> Example:
    """Return 100 known cancers and 469 unlabelled biopsies, of which 112 are cancers.

    The data is the Breast Cancer Wisconsin (Diagnostic) table of Wolberg, Street and Mangasarian,
    as scikit-learn ships it.
    """
    biopsies, is_benign = load_breast_cancer(return_X_y=True, as_frame=True)
    is_cancer = (is_benign == 0).rename("cancer")
    known = np.random.default_rng(0).choice(biopsies.index[is_cancer], 100, replace=False)
    return Example(biopsies.loc[np.sort(known)], biopsies.drop(known), is_cancer.drop(known))
