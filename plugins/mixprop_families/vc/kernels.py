"""Level sets of weighted sums of Gaussian bumps. With k fixed bumps the dimension is k + 1."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import mixprop_bridge as mp
from mixprop_families.vc.half_spaces import ridge


def kernel_classes(width: int) -> Iterator[mp.VCClass]:
    """Yield the sums of 4, 16, 64 and 256 bumps."""
    for bumps in (4, 16, 64, 256):
        name = f"sums of {bumps} kernels"
        yield mp.VCClass(name=name, dimension=bumps + 1, search=partial(_weigh, bumps))


def _weigh(n_bumps: int, training: mp.Training, aside: mp.Features) -> mp.Scorer:
    # The dimension pays for the weights alone, so centres and bandwidth use no counted row.
    centres = aside.matrix[:n_bumps]
    bandwidth = float(aside.matrix.var(axis=0).sum()) or 1.0

    def bumps(features: mp.Features) -> NDArray[Any]:
        exponents: NDArray[Any] = features.matrix @ (2 / bandwidth * centres.T)
        exponents -= np.square(features.matrix).sum(axis=1, keepdims=True) / bandwidth
        exponents -= np.square(centres).sum(axis=1) / bandwidth
        np.exp(exponents, out=exponents)
        return exponents

    weights = ridge(bumps(training.features), training.is_reference)
    return lambda features: bumps(features) @ weights
