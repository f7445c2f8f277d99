"""Spreading books over this process, local cores or a Dask cluster."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from longfic.errors import LongficError, missing_extra
from longfic.progress import note

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 512
_RESTARTS = 3
_CONNECT_SECONDS = 20


@dataclass
class _Pool:
    start: Callable[[], Executor]
    size: Callable[[], int]
    executor: Executor | None = None

    def submit(self, function: Callable[[Any], Result], item: object) -> Future[Result]:
        self.executor = self.executor or self.start()
        return self.executor.submit(function, item)

    def stop(self) -> None:
        # Ctrl-C should not wait for each worker to finish its book.
        for process in list((getattr(self.executor, "_processes", None) or {}).values()):
            process.terminate()
        if self.executor:
            self.executor.shutdown(wait=False)
        self.executor = None


_POOL: ContextVar[_Pool | None] = ContextVar("pool", default=None)


def has_workers() -> bool:
    return _POOL.get() is not None


@contextmanager
def workers(jobs: int = 1, cluster: str | None = None) -> Iterator[None]:
    """Within this, `spread` uses so many processes, or the Dask scheduler at that address."""
    if not 1 <= jobs <= MAX_JOBS:
        raise LongficError(f"`jobs=` must be from 1 to {MAX_JOBS}, not {jobs}.")
    if cluster and jobs > 1:
        raise LongficError("Give `jobs=` or `cluster=`, not both: a cluster has its own number of workers.")
    with _dask(cluster) if cluster else _local(jobs) as pool:
        token = _POOL.set(pool)
        try:
            yield
        finally:
            _POOL.reset(token)
            if pool:
                pool.stop()


def spread(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[int, Result]]:
    """Yield each item's index and result, in any order. A dead worker's items are done again.

    Function and items must pickle. Only a few items are taken from the sequence at a time, so it may be lazy.
    """
    pool = _POOL.get()
    if pool is None:
        yield from ((index, function(items[index])) for index in range(len(items)))
        return
    waiting = list(reversed(range(len(items))))
    running: dict[Future[Result], int] = {}
    deaths = 0
    while waiting or running:
        try:
            while waiting and len(running) < 2 * pool.size():
                running[pool.submit(function, items[waiting[-1]])] = waiting[-1]
                waiting.pop()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                result = future.result()
                deaths = 0
                yield running.pop(future), result
        except BrokenProcessPool:
            if (deaths := deaths + 1) > _RESTARTS:
                raise LongficError(
                    "Workers keep dying, perhaps for lack of memory. Finished books are kept: use fewer `jobs=`."
                ) from None
            note("A worker died. The unfinished books start again.")
            waiting += running.values()
            running.clear()
            pool.stop()


@contextmanager
def _local(jobs: int) -> Iterator[_Pool | None]:
    def start() -> Executor:
        # Forking is unsafe once torch or a tokenizer has threads.
        return ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare_worker, (jobs,))

    yield _Pool(start, lambda: jobs) if jobs > 1 else None


def _prepare_worker(jobs: int) -> None:
    import signal
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // jobs)))

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


@contextmanager
def _dask(address: str) -> Iterator[_Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("cluster", "`cluster=` needs Dask") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LongficError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            note(f"The cluster at {address} has no workers yet. Waiting for them.")
        try:
            yield _Pool(lambda: client.get_executor(pure=False), lambda: max(1, len(client.nthreads())))
        except KilledWorker:
            raise LongficError(
                "One book keeps killing the cluster's workers, perhaps for lack of memory. Finished books are kept."
            ) from None
