"""Show how a long run is getting on."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING

from mixprop_bridge.sieve.settings import Progress, Settings

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

QUIET_SECONDS = 2.0


@contextmanager
def showing_progress(settings: Settings, progress: bool | None) -> Iterator[Settings]:
    """Yield `settings` with a progress bar: always, never, or for None only where someone looks.

    By default the bar waits until the run has proved to be a long one, and goes when it ends.
    """
    if progress is not None and not progress:
        yield replace(settings, progress=None)
        return
    due = monotonic() + (0 if progress else QUIET_SECONDS)
    show: Progress | None = None

    def report(stage: str, share: float) -> None:
        nonlocal show
        if monotonic() >= due:
            show = show or stack.enter_context(_bar(always=bool(progress)))
            show(stage, share)

    with ExitStack() as stack:
        yield replace(settings, progress=report)


@contextmanager
def _bar(*, always: bool) -> Iterator[Progress]:
    # Imported here, so that a short run does not wait for Rich to load.
    from rich import progress as parts
    from rich.console import Console

    console = Console(stderr=True)
    # Rich would believe FORCE_COLOR, which is often set where the output is a log.
    if not (always or console.is_jupyter or console.file.isatty()):
        yield lambda stage, share: None
        return
    bar = parts.Progress(
        parts.TextColumn("{task.description}", markup=False),
        parts.BarColumn(),
        parts.TaskProgressColumn(),
        console=console,
        transient=not always,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=1)
    with (_in_notebook if console.is_jupyter else _on_terminal)(bar) as redraw:

        def show(stage: str, share: float) -> None:
            bar.update(task, description=stage, completed=share)
            redraw()

        yield show


@contextmanager
def _on_terminal(bar: "Bar") -> Iterator[Callable[[], None]]:
    with bar:
        yield bar.refresh


@contextmanager
def _in_notebook(bar: "Bar") -> Iterator[Callable[[], None]]:
    """Redraw one output of the cell. Rich's own way needs ipywidgets, and warns without it."""
    notebook = import_module("IPython.display")
    blank = notebook.HTML("")
    handle = notebook.display(blank, display_id=True)
    try:
        yield lambda: handle.update(bar)
    finally:
        handle.update(blank)
