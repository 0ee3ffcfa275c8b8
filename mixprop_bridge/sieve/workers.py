"""Threads for the engine. Processes would fork R and LightGBM, which neither survives."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import Lock
from typing import Generic, TypeVar

from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

from mixprop_bridge.sieve.settings import Progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Job(Generic[_Result]):
    """One piece of work, and whether it must run on the caller's thread."""

    run: Callable[[], _Result]
    main_thread: bool = False


class Workers:
    """Runs jobs side by side. Each job has one thread, so `n_jobs` cannot change a result."""

    def __init__(self, n_jobs: int | None = None, progress: Progress | None = None) -> None:
        self._n_threads = effective_n_jobs(-1 if n_jobs is None else n_jobs)
        self._progress = progress
        self.is_automatic = n_jobs is None

    def run(self, stage: str, jobs: Sequence[Job[_Result]]) -> list[_Result]:
        """Return the jobs' results in order. Ctrl-C drops the jobs that have not started."""
        results = []
        with serial_blas(), ThreadPoolExecutor(self._n_threads) as executor:
            try:
                waits = [
                    job.run
                    if job.main_thread or self._n_threads == 1 or len(jobs) == 1
                    else executor.submit(job.run).result
                    for job in jobs
                ]
                for wait in waits:
                    results.append(wait())
                    if self._progress:
                        self._progress(stage, len(results) / len(jobs))
            finally:
                executor.shutdown(cancel_futures=True)
        return results

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> list[_Result]:
        """Apply `work` to each item, as a step too short to show as progress."""
        return Workers(self._n_threads).run("", [Job(partial(work, item)) for item in items])


class _SerialBlas:
    """Holds BLAS to one thread until the last of any overlapping runs has ended."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._limits = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                limits = _libraries(len(sys.modules)).limit(limits=1, user_api="blas")
                self._limits.callback(limits.restore_original_limits)
                _give_up_control()
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limits.close()
                    _give_up_control()


def _give_up_control() -> None:
    """Let another thread restore the limits: threadpoolctl ignores it until a block has ended."""
    with _libraries(len(sys.modules)).limit(limits=None):
        pass


@lru_cache(maxsize=1)
def _libraries(n_modules: int) -> ThreadpoolController:
    """Scanning takes milliseconds, and only an import can bring a new library."""
    return ThreadpoolController()


serial_blas = _SerialBlas()
