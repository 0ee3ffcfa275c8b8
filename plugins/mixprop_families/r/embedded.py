"""R inside this Python process, through rpy2's low-level interface and under its lock."""

import os
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from mixprop_families.r import installation

# Every call brings a new table, so on its small first heap R would collect garbage at each one.
_COMMAND_LINE = ("mixprop", "--quiet", "--no-save", "--no-restore", "--min-vsize=256M")

_finding = threading.Lock()


def why_unavailable() -> str | None:
    """Return why R cannot be embedded and what to do about it, or None. R is not started."""
    with _finding:
        return _try_import()


def serve(runtime: Path, *request: Any) -> dict[str, Any]:
    """Pass a request to `serve` in the runtime, starting R if need be."""
    # No R object outlives the lock: even freeing one is a call into R.
    with _rpy2().openrlib.rlock:
        server = _start(runtime)
        with _forwarding_ctrl_c():
            reply: dict[str, Any] = _from_r(server(*map(_to_r, request)))
    return reply


def _rpy2() -> Any:
    return import_module("rpy2.rinterface")


@cache
def _try_import() -> str | None:
    if find_spec("rpy2") is None:
        return "rpy2 is missing. Install R, then run `pip install '.[r]'` in the project's folder."
    if problem := installation.find().problem:
        return problem
    try:
        with _start_up_environment():
            _rpy2()
    except Exception as error:
        if "symbol" in str(error):
            return (
                f"rpy2 is too new for this R ({error}). Run `pip install 'rpy2-rinterface<3.6.6'`."
            )
        return f"rpy2 cannot load R ({error}). Run `python -m rpy2.situation` to see why."
    return None


@contextmanager
def _start_up_environment() -> Iterator[None]:
    """Point rpy2 at the R that was tried, and keep the user's profile from printing or quitting."""
    before = {name: os.environ.get(name) for name in ("R_PROFILE_USER", "LD_LIBRARY_PATH")}
    os.environ.update(R_HOME=installation.find().home, R_PROFILE_USER=os.devnull)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@cache
def _start(runtime: Path) -> Any:
    r = _rpy2()
    if not r.embedded.isinitialized():
        r.embedded.set_initoptions(_COMMAND_LINE)
        with _start_up_environment(), _restoring_ctrl_c(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "R is not initialized by the main thread")
            r.initr(interactive=False)
        r.baseenv[".libPaths"](_to_r(installation.find().libraries))
    scope = r.baseenv["new.env"](parent=r.baseenv)
    r.baseenv["sys.source"](str(runtime), scope)
    return scope["serve"]


@contextmanager
def _restoring_ctrl_c() -> Iterator[bool]:
    """Yield whether this thread handles Ctrl-C. If so, put its handler back afterwards."""
    handler = signal.getsignal(signal.SIGINT)
    ours = handler is not None and threading.current_thread() is threading.main_thread()
    try:
        yield ours and callable(handler)
    finally:
        if ours:
            signal.signal(signal.SIGINT, handler)


@contextmanager
def _forwarding_ctrl_c() -> Iterator[None]:
    """Let Ctrl-C stop R, which would swallow a KeyboardInterrupt, and then reach Python."""
    library = _rpy2().openrlib.rlib
    flag = "UserBreak" if os.name == "nt" else "R_interrupts_pending"
    pressed = False

    def press(*_: object) -> None:
        nonlocal pressed
        pressed = True
        setattr(library, flag, 1)

    try:
        with _restoring_ctrl_c() as handles_it:
            if handles_it:
                signal.signal(signal.SIGINT, press)
            yield
    finally:
        if pressed:
            setattr(library, flag, 0)
            signal.raise_signal(signal.SIGINT)


def _to_r(value: Any) -> Any:
    r = _rpy2()
    match value:
        case None:
            return r.NULL
        case np.ndarray():
            vector = r.FloatSexpVector.from_memoryview(value.ravel(order="F").data)
            if value.ndim > 1:
                vector.do_slot_assign("dim", r.IntSexpVector(value.shape))
            return vector
        case bytearray():
            return r.ByteSexpVector.from_memoryview(memoryview(value))
        case list():
            return r.ListSexpVector([_to_r(item) for item in value])
        case tuple():
            return r.StrSexpVector(value)
        case str():
            return r.StrSexpVector([value])
    return r.IntSexpVector([value])


def _from_r(value: Any) -> Any:
    """Convert a reply as reticulate would."""
    r = _rpy2()
    match value.typeof:
        case r.RTYPES.NILSXP:
            return None
        case r.RTYPES.VECSXP:
            items = [_from_r(item) for item in value]
            named = "names" in value.list_attrs()
            return dict(zip(value.names, items, strict=True)) if named else items
        case r.RTYPES.REALSXP:
            return np.array(value.memoryview())
        case r.RTYPES.RAWSXP:
            return bytes(r.vector_memoryview(value, "char", "B"))
    return value[0]
