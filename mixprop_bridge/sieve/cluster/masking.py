"""The engine of `find_novelties`, with decoys and mixture counted where they lie."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mixprop_bridge.data.arrays import Ints
from mixprop_bridge.data.cluster.partitions import Partitions
from mixprop_bridge.data.samples import Samples
from mixprop_bridge.host.family import Family
from mixprop_bridge.sieve.cluster.frozen import Counted, count
from mixprop_bridge.sieve.novelty.geometry import DISTANCE, ISOLATION, WALK
from mixprop_bridge.sieve.novelty.masking import Sorter, freeze, n_drawn, n_teaching
from mixprop_bridge.sieve.panel import open_panel
from mixprop_bridge.sieve.pool import Pool
from mixprop_bridge.sieve.retry import despite_failures
from mixprop_bridge.sieve.settings import Settings
from mixprop_bridge.sieve.streams import Streams


@dataclass(frozen=True, eq=False)
class Draw:
    """The positions of the teaching rows, and of a uniform draw from all the masked rows.

    Attributes:
        reference: The teaching rows and the drawn decoys, in the table's order.
    """

    teaching: Ints
    reference: Ints
    mixture: Ints

    @classmethod
    def of(cls, n_reference: int, n_mixture: int, rng: np.random.Generator) -> "Draw":
        taught = n_teaching(n_reference)
        n_decoys, n_mixed = n_drawn(n_reference - taught, n_mixture, rng)
        reference = rng.choice(n_reference, taught + n_decoys, replace=False)
        mixture = rng.choice(n_mixture, n_mixed, replace=False)
        return cls(reference[:taught], np.sort(reference), np.sort(mixture))


def sort_partitions(
    reference: Partitions,
    mixture: Partitions,
    draw: Draw,
    samples: Samples,
    families: Sequence[Family],
    streams: Streams,
    settings: Settings,
) -> tuple[Sorter, Counted, list[str]]:
    """Freeze a sorter on the drawn `samples`, and count every decoy and mixture row with it."""
    assert samples.schema is not None
    everyone = np.arange(len(draw.reference)), np.arange(len(draw.mixture))
    pool = Pool.of(samples, *everyone, streams.rng("pool"))
    taught = np.searchsorted(draw.reference, draw.teaching)
    teaching = pool.is_reference & np.isin(pool.rows, taught)
    n_masked = len(reference) - len(taught) + len(mixture)
    tables, schema = ((reference, draw.teaching), (mixture, draw.teaching[:0])), samples.schema

    def sort() -> tuple[Sorter, Counted]:
        sorter = freeze(panel, pool, teaching, len(mixture) / n_masked)
        return sorter, count(tables, schema, pool, sorter.blend, sorter.counts, settings.progress)

    with open_panel([*families, DISTANCE, ISOLATION, WALK], streams, settings) as panel:
        return *despite_failures(panel, sort), panel.notes
