"""Turn typed rows into finite, scaled floats, without looking at labels or row order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Values

MAX_INDICATORS = 32  # for each category; rarer levels are told apart only in `Features.values`
MAX_DENSE_FROM_SPARSE = 256
_HEAVY_TAILS = 2.5  # standard deviations for each median deviation; a normal has 1.5
_FARTHEST = 1e3
_CELLS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Column:
    """A column's name and, if it is a category, its levels sorted by value."""

    name: str
    levels: tuple[str, ...] | None = None


class Encoder:
    """Scales numbers, fills gaps and one-hot encodes categories.

    Everything that it learns is a function of each column's sorted values, so it commutes with any
    permutation of the rows, as the bound requires.
    """

    def __init__(self, values: Values, columns: Sequence[Column]) -> None:
        self.columns = tuple(columns)
        self._kept = _fullest_columns(values) if sparse.issparse(values) else None
        kept = np.arange(len(columns)) if self._kept is None else self._kept
        dense = self._dense(values)
        is_number = np.array([column.levels is None for column in columns], dtype=np.bool_)[kept]

        self._numbers = np.flatnonzero(is_number)
        self._scaler = _Scaler(dense[:, self._numbers])
        self._gappy = np.flatnonzero(np.isnan(dense).any(axis=0))
        indicators = [
            (position, code)
            for position in np.flatnonzero(~is_number)
            for code in _commonest_codes(dense[:, position])
        ]
        self._indicated, self._codes = np.array(indicators, dtype=np.intp).reshape(-1, 2).T
        self.sources: Ints = kept[np.concatenate([self._numbers, self._indicated, self._gappy])]

    def matrix(self, values: Values) -> Floats:
        """Return the numbers, then an indicator for each level, then one for each gappy column."""
        dense = self._dense(values)
        matrix = np.empty((len(dense), len(self.sources)), dtype=np.float32)
        step = max(1, _CELLS_AT_ONCE // len(self.sources))
        for start in range(0, len(dense), step):
            rows = dense[start : start + step]
            blocks = [
                self._scaler(rows[:, self._numbers]),
                rows[:, self._indicated] == self._codes,
                np.isnan(rows[:, self._gappy]),
            ]
            np.concatenate(blocks, axis=1, out=matrix[start : start + step])
        return matrix

    def _dense(self, values: Values) -> Floats:
        dense: Floats = values if self._kept is None else values[:, self._kept].toarray()
        return dense


class _Scaler:
    """Standardises each column, after pulling in its tails if they are heavy."""

    def __init__(self, numbers: Floats) -> None:
        fitted = np.array([_describe(column) for column in numbers.T]).reshape(-1, 5).T
        self._median, self._unit, heavy, self._mean, self._spread = fitted
        self._heavy = np.flatnonzero(heavy)

    def __call__(self, numbers: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled: Floats = (numbers - self._median) / self._unit
        scaled[np.isnan(scaled)] = 0
        scaled[:, self._heavy] = np.arcsinh(scaled[:, self._heavy])
        scaled -= self._mean
        scaled /= self._spread
        return np.clip(scaled, -_FARTHEST, _FARTHEST, out=scaled)


def _describe(column: Floats) -> tuple[float, float, bool, float, float]:
    """Return the median, a unit, whether tails are heavy, and the mean and spread in that unit."""
    present = np.sort(column[~np.isnan(column)]).astype(np.float64)
    if not len(present) or present[0] == present[-1]:
        return (present[0] if len(present) else 0.0), 1.0, False, 0.0, 1.0
    median = present[len(present) // 2]
    with np.errstate(over="ignore"):
        deviations = np.sort(np.abs(present[present != median] - median))
        unit = deviations[len(deviations) // 2]
        scaled = np.nan_to_num((present - median) / unit).clip(-1e100, 1e100)
    heavy = bool(scaled.std() > _HEAVY_TAILS)
    if heavy:
        scaled = np.arcsinh(scaled)
    # The floor keeps a rare 0/1 flag from outweighing every other column.
    return median, unit, heavy, scaled.mean(), max(scaled.std(), 0.5)


def _commonest_codes(codes: Floats) -> Ints:
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
    commonest = np.argsort(-counts, kind="stable")[:MAX_INDICATORS]
    return np.sort(commonest[counts[commonest] > 0])


def _fullest_columns(values: Values) -> Ints:
    filled = np.bincount(values.indices, minlength=values.shape[1])
    return np.sort(np.argsort(-filled, kind="stable")[:MAX_DENSE_FROM_SPARSE])
