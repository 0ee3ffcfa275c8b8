"""Bins for each column's cells, so that a batch's columns can be compared by counts alone."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mixprop_bridge.data.arrays import Floats, Ints, Values
from mixprop_bridge.data.encoding import Column, Encoder

_CUTS = (0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99)
_N_BINS = 2 * len(_CUTS) + 2
_GAP = _N_BINS - 1


class Cells:
    """Reads rows as the teaching rows were read. All that it knows comes from them.

    Attributes:
        columns: Those that are watched: all, or the fullest of a wide sparse table.
    """

    def __init__(self, values: Values, columns: Sequence[Column]) -> None:
        self._kept = np.arange(len(columns))
        if sparse.issparse(values):
            self._kept = np.unique(Encoder(values, columns).sources)
        self.columns = tuple(columns[position] for position in self._kept.tolist())
        self._levels: dict[int, Floats] = {}
        self._edges: dict[int, Floats] = {}
        for position, cells in enumerate(self.read(values).T):
            present = cells[~np.isnan(cells)]
            if self.columns[position].levels is None:
                self._edges[position] = _edges(present)
            else:
                codes, counts = np.unique(present, return_counts=True)
                # Levels seen once stand in for those not yet seen, so both are read as gaps.
                commonest = np.argsort(-counts, kind="stable")[: (counts > 1).sum()]
                self._levels[position] = codes[commonest]

    def read(self, values: Values) -> Floats:
        """Return a dense copy of the watched columns, with rare and new levels as gaps."""
        kept = values[:, self._kept]
        dense: Floats = kept.toarray() if sparse.issparse(kept) else kept
        for position, codes in self._levels.items():
            dense[~np.isin(dense[:, position], codes), position] = np.nan
        return dense

    def counts(self, dense: Floats) -> Ints:
        """Return a row of counts for each column."""
        bins = np.zeros(dense.shape, dtype=np.intp)
        for position, edges in self._edges.items():
            bins[:, position] = np.searchsorted(edges, dense[:, position])
        for position, codes in self._levels.items():
            for number, code in enumerate(codes[: _GAP - 1], start=1):
                bins[dense[:, position] == code, position] = number
        bins[np.isnan(dense)] = _GAP
        width = len(self.columns)
        flat = (bins + _N_BINS * np.arange(width)).ravel()
        return np.bincount(flat, minlength=_N_BINS * width).reshape(width, _N_BINS)


def _edges(present: Floats) -> Floats:
    """Cut just below and at each quantile, so that a heap of equal values has its own bin."""
    cuts = np.quantile(present, _CUTS, method="lower") if len(present) else np.empty(0)
    return np.unique(np.r_[np.nextafter(cuts, -np.inf), cuts])
