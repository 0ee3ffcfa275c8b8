"""What the benchmarks on many-class tables share."""

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.tasks import keel_table


def coded_table(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Return a table's features, and its classes numbered from 0."""
    table, classes = keel_table(name)
    return table, pd.factorize(classes, sort=True)[0]


def one_hot(table: pd.DataFrame) -> np.ndarray:
    """Return a table as the peers need it."""
    return pd.get_dummies(table).to_numpy(float)


def good_learner() -> VotingClassifier:
    """The peers' learner: the mean of a random forest and a calibrated kernel machine."""
    forest = RandomForestClassifier(100, min_samples_leaf=2, random_state=0)
    machine = make_pipeline(StandardScaler(), SVC(C=3))
    calibrated = CalibratedClassifierCV(machine, cv=3, ensemble=False)
    return VotingClassifier([("forest", forest), ("machine", calibrated)], voting="soft")


def draw(
    classes: np.ndarray, rows: np.ndarray, shares: np.ndarray, size: int, rng: np.random.Generator
) -> np.ndarray:
    """Draw up to `size` of `rows`, without repeats, with each class in about the given share."""
    members = [rng.permutation(rows[classes[rows] == label]) for label in range(len(shares))]
    room = min(len(own) / share for own, share in zip(members, shares, strict=True) if share)
    counts = rng.multinomial(int(min(size, room)), shares)
    chosen = [own[:count] for own, count in zip(members, counts, strict=True)]
    return rng.permutation(np.concatenate(chosen))
