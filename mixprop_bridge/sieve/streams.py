"""Random streams that depend on the seed, the data and the purpose, and on nothing else."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Streams:
    """A source of independent generators.

    A seed alone would give every table of one size the same split and the same tie-breaks, and an
    unlucky size would then break the bound every time. So a digest of the data goes in too.
    """

    key: bytes

    @classmethod
    def of(cls, seed: int, *data: NDArray[Any]) -> "Streams":
        """Combine a seed with arrays that are in a canonical order."""
        digest = blake2b(repr((seed, [len(array) for array in data])).encode())
        for array in data:
            digest.update(np.ascontiguousarray(array).data)
        return cls(digest.digest())

    def within(self, *purpose: str | int) -> "Streams":
        """Return the streams for one part of a run."""
        return Streams(blake2b(self.key + repr(tuple(map(str, purpose))).encode()).digest())

    def rng(self, *purpose: str | int) -> np.random.Generator:
        """Return the generator for one purpose. The same purpose gives the same numbers."""
        return np.random.default_rng(int.from_bytes(self.within(*purpose).key[:16]))
