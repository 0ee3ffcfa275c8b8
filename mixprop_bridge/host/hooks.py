"""The hooks that a plugin may implement."""

from collections.abc import Iterable
from pathlib import Path

import pluggy

from mixprop_bridge.host.family import Family

GROUP = "mixprop_bridge"

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def mixprop_families() -> Iterable[Family]:  # type: ignore[empty-body]
    """Yield the plugin's families. Leave slow imports and checks to `fit` and `unavailable`."""


@hookspec(firstresult=True)
def mixprop_family_from_file(path: Path) -> Family | None:
    """Return the family that a user's file defines, or None if it is not your kind of file."""
