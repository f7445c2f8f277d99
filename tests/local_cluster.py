"""A real Dask scheduler and two worker processes on loopback. Their nannies restart a worker that dies."""

from contextlib import contextmanager

import pytest


@contextmanager
def local_cluster(folder, **settings):
    """Gives the scheduler's address."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=str(folder),
        **settings,
    ) as started:
        yield started.scheduler_address
