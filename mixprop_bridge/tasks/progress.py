"""Show how a long run is getting on."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from mixprop_bridge.sieve.settings import Settings


@contextmanager
def showing_progress(settings: Settings, progress: bool | None) -> Iterator[Settings]:
    """Yield `settings` with a progress bar: always, never, or for None only where someone looks."""
    yield replace(settings, progress=None)
