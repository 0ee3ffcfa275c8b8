"""Recognise Dask's collections without importing Dask."""

from typing import Any

from mixprop_bridge.data.errors import InputError


def is_lazy(data: Any) -> bool:
    """Whether `data` is one of Dask's collections, of which no row is in memory yet."""
    return hasattr(type(data), "__dask_graph__") and type(data).__module__.startswith("dask")


def refuse_lazy(data: Any, title: str) -> None:
    """Refuse what NumPy would otherwise compute whole, however large it is."""
    if is_lazy(data):
        raise InputError(
            f"The {title} is a Dask collection, and only estimate, estimate_from_labels, "
            "find_novelties and Monitor.check work on those. Call .compute() on it, or on a random "
            "sample of its rows."
        )
