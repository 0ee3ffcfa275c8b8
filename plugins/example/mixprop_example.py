"""Naive Bayes as a family for mixprop_bridge."""

from collections.abc import Iterator

import mixprop_bridge as mp


def fit(training: mp.Training) -> mp.Scorer:
    """Fit a normal curve to each column of each sample. A row's score is its log odds."""
    # Imported here because every installed plugin loads whenever any family is looked up.
    from sklearn.naive_bayes import GaussianNB

    # The smoothing keeps a column that is constant in one sample from drowning the others.
    model = GaussianNB(var_smoothing=0.01).fit(training.features.matrix, training.is_reference)
    return lambda features: model.predict_joint_log_proba(features.matrix) @ [-1, 1]


@mp.hookimpl
def mixprop_families() -> Iterator[mp.Family]:
    yield mp.Family(name="naive_bayes", fit=fit, description="One normal curve for each column")
