"""A run shows progress only where someone looks, stops when told, and leaves nothing behind."""

import io
import logging
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
import types
import warnings

import numpy as np
import pandas as pd
import pytest
import rich.console
from threadpoolctl import threadpool_info

import mixprop_bridge as mp
from mixprop_bridge.tasks import progress
from toys import MEANS, normals

TABLES, _ = normals()


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "is_long", "option", "is_shown"),
    [
        (Terminal, True, None, True),
        (Terminal, False, None, False),
        (Terminal, True, False, False),
        (io.StringIO, True, None, False),
        (io.StringIO, False, True, True),
    ],
)
def test_progress_is_for_long_runs_on_a_terminal(
    monkeypatch, capsys, stream, is_long, option, is_shown
):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0 if is_long else 3600)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", errors := stream())
        mp.estimate(**TABLES, families=MEANS, progress=option)
    assert "100%" in errors.getvalue() if is_shown else not errors.getvalue()
    assert not capsys.readouterr().out


def test_a_notebook_gets_one_output_that_is_redrawn_and_cleared(monkeypatch):
    drawn = []
    handle = types.SimpleNamespace(update=drawn.append)
    notebook = types.SimpleNamespace(HTML=str, display=lambda first, display_id: handle)
    monkeypatch.setitem(sys.modules, "IPython.display", notebook)
    monkeypatch.setattr(rich.console, "_is_jupyter", lambda: True)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    mp.estimate(**TABLES, families=MEANS)
    assert "100%" in drawn[-2]._repr_mimebundle_([], [])["text/html"]
    assert drawn[-1] == ""


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_within_two_seconds_and_leaves_no_workers(n_jobs):
    once, pressed = threading.Lock(), []

    def fit(training):
        if once.acquire(blocking=False):
            time.sleep(0.1)
            pressed.append(time.monotonic())
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.3)
        return MEANS.fit(training)

    families = [mp.Family(name=f"slow{number}", fit=fit) for number in range(30)]
    threads, pools = set(threading.enumerate()), threadpool_info()
    # A shell's background job starts with Ctrl-C ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            mp.estimate(**TABLES, families=families, n_jobs=n_jobs, progress=True)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - pressed[0] < 2
    assert set(threading.enumerate()) == threads
    assert threadpool_info() == pools


OVERLAPPING_RUNS = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from mixprop_bridge.sieve.workers import serial_blas

def show():
    print(max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"))

runs = [(ThreadPoolExecutor(1), serial_blas()) for _ in range(2)]
show()
for thread, run in runs:
    thread.submit(run.__enter__).result()
for thread, run in runs:
    show()
    thread.submit(run.__exit__, None, None, None).result()
show()
"""


def test_blas_is_serial_until_the_last_of_two_overlapping_runs_ends():
    # A process of its own, because BLAS reads its number of threads as it loads.
    variables = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-c", OVERLAPPING_RUNS]
    before, *during, after = subprocess.check_output(command, env=variables, text=True).split()
    if before == "1":
        pytest.skip("BLAS has only one thread here.")
    assert during == ["1", "1"]
    assert after == before


def global_state():
    return {
        "random": random.getstate(),
        "numpy random": pickle.dumps(np.random.get_state()),  # noqa: NPY002
        "numpy errors": np.geterr(),
        "pandas": pd.describe_option("mode", _print_desc=False),
        "warnings": list(warnings.filters),
        "environment": dict(os.environ),
        "threads": set(threading.enumerate()),
        "thread counts": threadpool_info(),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "streams": (sys.stdout, sys.stderr),
        "ctrl-c": signal.getsignal(signal.SIGINT),
    }


def test_a_run_prints_nothing_and_changes_no_global_state(capfd):
    mp.estimate(**TABLES)  # Importing a family's libraries may set things up, which is their doing.
    before = global_state()
    mp.estimate(**TABLES, rng=None, n_jobs=2)
    assert global_state() == before
    assert capfd.readouterr() == ("", "")
