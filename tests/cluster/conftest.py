import os

import pytest

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_OUR_LIMITS = {name: os.environ[name] for name in _THREAD_LIMITS if name in os.environ}


@pytest.fixture(scope="session")
def cluster():
    """Two worker processes on loopback. A nanny replaces one that dies."""
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(autouse=True)
def keep_our_thread_limits():
    """A nanny writes its workers' thread limits into ours, where later tests would inherit them."""
    yield
    for name in _THREAD_LIMITS:
        os.environ.pop(name, None)
    os.environ.update(_OUR_LIMITS)
