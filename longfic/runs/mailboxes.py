"""How workers hand over each reply while their book is still being asked, and are told to stop."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol
from uuid import uuid4

from longfic.workers import cluster_client


class Mailbox(Protocol):
    """It pickles. What a worker has put is kept even if that worker dies."""

    def put(self, message: object) -> None: ...

    def take(self) -> list[Any]:
        """The messages since the last call, each worker's in their order."""

    def stop(self) -> None: ...

    def is_stopped(self) -> bool: ...

    def is_first_try(self, job: str) -> bool:
        """False if another worker has begun this job, and died."""


@contextmanager
def open_mailbox() -> Iterator[Mailbox]:
    """A mailbox for the present workers."""
    if client := cluster_client():
        yield _SchedulerMailbox(client)
    else:
        with TemporaryDirectory(prefix="longfic-", ignore_cleanup_errors=True) as folder:
            yield _FolderMailbox(Path(folder))


class _FolderMailbox:
    """For local processes. Each appends to a file of its own, so that a killed one holds no lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._offsets: dict[Path, int] = {}
        (folder / "open").touch()

    def put(self, message: object) -> None:
        with (self._folder / f"{os.getpid()}.pickle").open("ab") as file:
            file.write(pickle.dumps(message))

    def take(self) -> list[Any]:
        messages = []
        for path in self._folder.glob("*.pickle"):
            with path.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):  # The last may be half written.
                file.seek(self._offsets.get(path, 0))
                while True:
                    messages.append(pickle.load(file))
                    self._offsets[path] = file.tell()
        return messages

    def stop(self) -> None:
        (self._folder / "open").unlink(missing_ok=True)

    def is_stopped(self) -> bool:
        return not (self._folder / "open").exists()

    def is_first_try(self, job: str) -> bool:
        return True  # A dead worker's job is made anew, not sent again.


class _SchedulerMailbox:
    """For a Dask cluster, whose scheduler holds the messages."""

    def __init__(self, client: Any) -> None:
        from distributed import Event, Queue

        self._name = f"longfic-{uuid4().hex}"
        self._queue, self._stopped = Queue(self._name, client), Event(self._name, client)

    def put(self, message: object) -> None:
        self._queue.put(pickle.dumps(message))

    def take(self) -> list[Any]:
        return list(map(pickle.loads, self._queue.get(batch=True)))

    def stop(self) -> None:
        self._stopped.set()

    def is_stopped(self) -> bool:
        """Also if the client was killed: the scheduler then cancels its tasks, but cannot end their threads."""
        from distributed import get_worker

        worker = get_worker()
        return worker.state.tasks[worker.get_current_task()].state == "cancelled" or self._stopped.is_set()

    def is_first_try(self, job: str) -> bool:
        from distributed import Event

        begun = Event(f"{self._name}-{job}")
        was_begun = begun.is_set()
        begun.set()
        return not was_begun
