"""Spreading books over this process, local cores or a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pickle import PicklingError
from typing import Any, TypeVar

from longfic.errors import LongficError, missing_extra
from longfic.progress import note, note_once, passing_notes

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_JOBS = 512
_RESTARTS = 3
_CONNECT_SECONDS = 20
_POLL_SECONDS = 0.1
_MOST_SPARE_CORES = 4  # Each takes about 0.3 GB.
_TRIAL_SECONDS = 1.0
_SLOW_SECONDS = 6.0  # Less work than this would not repay the workers' imports.
_IDLE_SECONDS = 15.0  # Spare workers then exit, and leave their memory to the model.


@dataclass
class _Pool:
    """An executor that starts at its first task, and again after it was stopped."""

    start: Callable[[], Executor]
    size: Callable[[], int]
    shutdown: Callable[[Any], None]
    client: Any = None  # Dask's.
    executor: Executor | None = None

    def submit(self, function: Callable[[Any], Result], item: object) -> Future[Result]:
        self.executor = self.executor or self.start()
        return self.executor.submit(function, item)

    def stop(self) -> None:
        if self.executor:
            self.shutdown(self.executor)
        self.executor = None


_POOL: ContextVar[_Pool | None] = ContextVar("pool", default=None)
_SPARE: ContextVar[_Pool | None] = ContextVar("spare", default=None)


def has_workers() -> bool:
    return _POOL.get() is not None


def cluster_client() -> Any:
    """The Dask client, if the workers are a cluster's."""
    pool = _POOL.get()
    return pool and pool.client


@contextmanager
def workers(jobs: int | None = 1, cluster: str | None = None) -> Iterator[None]:
    """Within this, `spread` uses so many processes, or the Dask scheduler at that address.

    With neither, it uses this process alone, and `spread_if_slow` may take spare cores.
    """
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise LongficError(f"`jobs=` must be from 1 to {MAX_JOBS}, not {jobs}.")
    if cluster and jobs not in (None, 1):
        raise LongficError("Give `jobs=` or `cluster=`, not both: a cluster has its own number of workers.")
    role = _POOL if jobs or cluster else _SPARE
    with _dask(cluster) if cluster else _local(jobs) if jobs else _spare_cores() as pool:
        token = role.set(pool)
        try:
            yield
        finally:
            role.reset(token)
            if pool:
                pool.stop()


def spread(
    function: Callable[[Item], Result], items: Sequence[Item], poll: Callable[[], None] | None = None
) -> Iterator[tuple[int, Result]]:
    """Yield each item's index and result, in any order. A dead worker's items are done again.

    Function and items must pickle with cloudpickle, which takes lambdas and a script's own functions too.
    Only a few items are taken from the sequence at a time, so it may be lazy.
    `poll` is called again and again while workers run. With it, an item's error waits for the other items under way.
    """
    if pool := _POOL.get():
        return _spread_over(pool, function, items, poll)
    return ((index, function(items[index])) for index in range(len(items)))


def spread_if_slow(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[tuple[int, Result]]:
    """As `spread`, for work that needs no model. Spare cores take over if the first items show that it will be slow."""
    spare = _SPARE.get()
    if spare is None or has_workers():
        yield from spread(function, items)
        return
    start = time.perf_counter()
    for done, item in enumerate(items):
        seconds, left = time.perf_counter() - start, len(items) - done
        is_slow = done and seconds >= _TRIAL_SECONDS and seconds * left / done >= _SLOW_SECONDS
        if left > 1 and (is_slow or spare.executor):
            yield from ((done + index, result) for index, result in _spread_over(spare, function, items[done:], None))
            return
        yield done, function(item)


def _spread_over(
    pool: _Pool, function: Callable[[Item], Result], items: Sequence[Item], poll: Callable[[], None] | None
) -> Iterator[tuple[int, Result]]:
    waiting = list(reversed(range(len(items))))
    running: dict[Future[tuple[Result, list[str]]], int] = {}
    deaths = 0
    while waiting or running:
        try:
            while waiting and len(running) < 2 * pool.size():
                running[pool.submit(partial(_with_notes, function), items[waiting[-1]])] = waiting[-1]
                waiting.pop()
            for future in _next_done(running, poll):
                if poll and not isinstance(future.exception(), BrokenProcessPool | None):
                    while others := [each for each in running if not each.done()]:
                        _next_done(others, poll)
                result, notes = future.result()
                for message in notes:
                    note_once(message)
                deaths = 0
                yield running.pop(future), result
        except PicklingError as error:
            raise _unsendable(error) from error
        except BrokenProcessPool as error:
            if "un-serialize" in str(error):
                raise _unsendable(error) from error
            if (deaths := deaths + 1) > _RESTARTS:
                raise LongficError(
                    "Workers keep dying, perhaps for lack of memory. Finished books are kept: use fewer `jobs=`."
                ) from None
            note("A worker died. The unfinished books start again.")
            waiting += running.values()
            running.clear()
            pool.stop()
            if poll:
                poll()


def _with_notes(function: Callable[[Item], Result], item: Item) -> tuple[Result, list[str]]:
    """On a worker: the result, and the notes to be said once. Only the client knows which of them have been said."""
    notes: list[str] = []
    try:
        with passing_notes(notes.append):
            return function(item), notes
    except Exception:
        for message in dict.fromkeys(notes):  # They may explain the error.
            note(message)
        raise


def _next_done(futures: Collection[Future[Result]], poll: Callable[[], None] | None) -> set[Future[Result]]:
    while True:
        done = wait(futures, _POLL_SECONDS if poll else None, FIRST_COMPLETED).done
        if poll:
            poll()
        if done:
            return done


def _unsendable(error: Exception) -> LongficError:
    cause = str(error.__cause__ or error).strip('"\n ').splitlines()[-1]
    return LongficError(f"The work cannot be sent to other processes ({cause}). Use `jobs=1`.")


def _spare_cores() -> AbstractContextManager[_Pool | None]:
    from loky import cpu_count

    return _local(min(cpu_count(), _MOST_SPARE_CORES), _IDLE_SECONDS)


@contextmanager
def _local(jobs: int, idle_seconds: float | None = None) -> Iterator[_Pool | None]:
    if jobs == 1:
        yield None
        return
    from loky import ProcessPoolExecutor, cpu_count

    environment = {
        "OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS") or str(max(1, cpu_count() // jobs)),
        "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # Otherwise a worker that loads a model is restarted as leaking.
    }
    lifeline, held = Pipe(duplex=False)
    with lifeline, held:
        yield _Pool(
            lambda: ProcessPoolExecutor(
                jobs, timeout=idle_seconds, initializer=_prepare_worker, initargs=(lifeline,), env=environment
            ),
            lambda: jobs,
            lambda executor: executor.shutdown(kill_workers=True),  # Ctrl-C does not wait for a book to finish.
        )


def _prepare_worker(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and exit when its end of the pipe closes, as it does if the parent is killed."""

    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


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
            yield _Pool(
                lambda: client.get_executor(pure=False),
                lambda: max(1, len(client.nthreads())),
                lambda executor: executor.shutdown(wait=False),
                client,
            )
        except KilledWorker:
            raise LongficError(
                "One book keeps killing the cluster's workers, perhaps for lack of memory. Finished books are kept."
            ) from None
