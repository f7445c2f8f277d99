"""Send requests concurrently, in an order that keeps a server's prefix cache warm."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TypeVar

from longfic.models.protocols import GenerationRequest, Reply

__all__ = ["dispatch", "until_stopped"]

# On Windows, Ctrl-C doesn't interrupt a wait that has no time limit.
_WAKE_SECONDS = 0.2


Result = TypeVar("Result")


class _Stopped(Exception):
    """Thrown into a model's generator, to have it send nothing more."""


def until_stopped(results: Iterable[Result], stopping: Callable[[], bool]) -> Iterator[Result]:
    """A model's results until `stopping()`, and after that those of the requests that `dispatch` has under way."""
    if stopping():
        return
    for result in results:
        yield result
        if stopping():
            if isinstance(results, Generator):
                with suppress(_Stopped, StopIteration):
                    yield results.throw(_Stopped())
                    yield from results
            return


def dispatch(
    requests: Sequence[GenerationRequest], ask: Callable[[GenerationRequest], Reply], concurrency: int
) -> Iterator[tuple[int, Reply]]:
    """Yield indices and replies. A failure stops the sending, and is raised after the replies under way.

    Requests go out context by context, and a context's first request is answered before its others are sent.
    """
    contexts = deque(_by_context(requests))
    ready: deque[int] = deque()
    held: dict[int, list[int]] = {}  # Requests that wait for the first of their context.
    finished: SimpleQueue[tuple[int, Reply | BaseException]] = SimpleQueue()
    running = 0
    failure: BaseException | None = None

    def work(index: int, request: GenerationRequest) -> None:
        try:
            finished.put((index, ask(request)))
        except BaseException as error:
            finished.put((index, error))

    while True:
        while failure is None and running < concurrency:
            if ready:
                index = ready.popleft()
            # Another book would compete for the server's cache, so it starts only if the held requests are too few.
            elif contexts and sum(map(len, held.values())) < concurrency:
                index, *others = contexts.popleft()
                held[index] = others
            else:
                break
            # A daemon, unlike an executor's thread, doesn't keep the process waiting for the server after Ctrl-C.
            Thread(target=work, args=(index, requests[index]), daemon=True).start()
            running += 1
        if not running:
            break
        try:
            index, outcome = finished.get(timeout=_WAKE_SECONDS)
        except Empty:
            continue
        running -= 1
        ready.extend(held.pop(index, ()))
        if isinstance(outcome, Reply):
            try:
                yield index, outcome
            except _Stopped as stopped:
                failure = failure or stopped
        elif failure is None:
            failure = outcome
    if failure is not None:
        raise failure


def _by_context(requests: Sequence[GenerationRequest]) -> list[list[int]]:
    # Keyed by hash so that no context is kept alive here. A collision changes only the order of sending.
    groups: dict[int, list[int]] = {}
    for index, request in enumerate(requests):
        groups.setdefault(hash(request.context or index), []).append(index)
    return list(groups.values())
