"""Requests to runtime.R, whichever language is the host."""

import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mixprop_families.r import embedded, installation

RUNTIME = Path(__file__).with_name("runtime.R")

_host: Callable[..., dict[str, Any]] | None = None
_dropped: deque[int] = deque()


class RError(RuntimeError):
    """An error in R. The message names the family."""


class RWarning(UserWarning):
    """A warning from R. The message names the family."""


def use_host(serve: Callable[..., dict[str, Any]]) -> None:
    """Send every request to `serve` of runtime.R in the R process that started this Python.

    rpy2 is then never imported: it would take over that process's Ctrl-C and warnings.
    """
    global _host
    _host = serve


def why_unavailable(packages: Sequence[str] = ()) -> str | None:
    """Return why R or one of `packages` cannot be used and how to get it, or None."""
    if _host:
        libraries = call("r", "libraries")
    elif reason := embedded.why_unavailable():
        return reason
    else:
        libraries = installation.find().libraries
    for package in packages:
        if not any(Path(library, package, "DESCRIPTION").is_file() for library in libraries):
            return f'The R package {package} is missing. In R, run install.packages("{package}").'
    return None


def call(family: str, verb: str, *arguments: Any) -> Any:
    """Run one of the verbs of runtime.R. Its conditions are raised here, in the family's name."""
    arguments = tuple(item.key if isinstance(item, Held) else item for item in arguments)
    reply = _send(family, verb, list(arguments))
    if reply["printed"]:
        # Not to stdout, which may be carrying JSON.
        sys.stderr.write(reply["printed"])
    if reply["interrupted"]:
        raise KeyboardInterrupt
    for message in reply["warnings"]:
        warnings.warn(f"{family}: {message}", RWarning, stacklevel=2)
    if reply["error"] is not None:
        raise RError(f"{family}: {reply['error']}")
    return reply["value"]


def _send(family: str, verb: str, arguments: list[Any]) -> dict[str, Any]:
    if _host is None:
        if reason := embedded.why_unavailable():
            raise RError(f"{family}: {reason}")
        return embedded.serve(RUNTIME, verb, arguments, _take_dropped())
    if threading.current_thread() is not threading.main_thread():
        raise RError(f"{family}: R is the host, so it can be called from its own thread only.")
    return _host(verb, arguments, _take_dropped())


def _take_dropped() -> list[int]:
    keys = []
    try:
        while True:
            keys.append(_dropped.pop())
    except IndexError:
        return keys


class Held:
    """An object that stays in R while this handle lives. It pickles as R's serialisation of it."""

    def __init__(self, family: str, key: int | None, saved: bytes = b"") -> None:
        self.family = family
        self._key = key
        self._saved = saved
        self._lock = threading.Lock()

    @property
    def key(self) -> int:
        """Its number in R. After unpickling, this is what starts R."""
        with self._lock:
            if self._key is None:
                self._key = call(self.family, "restore", bytearray(self._saved))
                self._saved = b""
            return self._key

    def __reduce__(self) -> tuple[Any, ...]:
        return Held, (self.family, None, self._saved or bytes(call(self.family, "save", self)))

    def __del__(self) -> None:
        # The collector may run on any thread, even in the middle of a call to R. So only take note.
        if self._key is not None and _dropped is not None:
            _dropped.append(self._key)
