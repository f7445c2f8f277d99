"""Asking a system one book at a time, in this process or on workers."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from longfic.errors import LongficError
from longfic.progress import note
from longfic.runs.mailboxes import Mailbox, open_mailbox
from longfic.runs.replies import PromptedSystem
from longfic.runs.systems import Item, Outcome, System
from longfic.workers import has_workers, spread

Keep = Callable[[str, Outcome], None]  # Takes an item's id and its outcome.
_RESTARTS = 3


@dataclass(frozen=True)
class Job:
    system: System
    items: Sequence[Item]
    text: str
    mailbox: Mailbox | None = None
    name: str = field(default_factory=lambda: uuid4().hex)


class Jobs(Sequence[Job]):
    """The items as one job a book. When a job is taken, its text is read, and `left` says what is still to ask."""

    def __init__(
        self,
        system: System,
        items: Iterable[Item],
        texts: Mapping[str, str],
        left: Callable[[Sequence[Item]], Sequence[Item]] = list,
    ) -> None:
        groups: dict[str, list[Item]] = {}
        for item in items:
            groups.setdefault(item.group, []).append(item)
        self._system, self._groups, self._texts, self._left = system, list(groups.values()), texts, left
        self._mailbox: Mailbox | None = None

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, index: Any) -> Any:
        items = self._left(self._groups[index])
        text = self._texts[items[0].group] if items and self._system.context.kind != "none" else ""
        return Job(self._system, items, text, self._mailbox)

    def run(self, keep: Keep, stopping: Callable[[], bool]) -> None:
        """Pass every outcome to `keep`. After a failure, or once `stopping()`, only replies under way still come."""
        if not has_workers():
            for job in self:
                for index, outcome in _outcomes(job, stopping):
                    keep(job.items[index].id, outcome)
        elif not isinstance(self._system, PromptedSystem):
            for _, outcomes in spread(_all_outcomes, self):
                for key, outcome in outcomes:
                    keep(key, outcome)
        elif self._groups:
            self._system = self._system.pinned()
            with open_mailbox() as self._mailbox:
                self._run_with(self._mailbox, keep, stopping)

    def _run_with(self, mailbox: Mailbox, keep: Keep, stopping: Callable[[], bool]) -> None:
        taken: deque[tuple[str, Outcome]] = deque()  # Outlives a Ctrl-C.

        def collect() -> None:
            taken.extend(mailbox.take())
            while taken:
                keep(*taken[0])
                taken.popleft()
            if stopping():
                mailbox.stop()

        try:
            for _ in range(_RESTARTS + 1):
                ended = [number for number, has_ended in spread(_post_outcomes, self, collect) if has_ended]
                self._groups = [items for number, items in enumerate(self._groups) if number not in ended]
                if not self._groups:
                    return
                note("A worker died. The rest of its book is asked again.")
            raise LongficError("Workers keep dying, perhaps for lack of memory. The replies so far are kept.")
        finally:
            with suppress(OSError):  # The scheduler may be gone.
                mailbox.stop()
                collect()


def _outcomes(job: Job, stopping: Callable[[], bool]) -> Iterable[tuple[int, Outcome]]:
    if not job.items or stopping():
        return ()
    if isinstance(job.system, PromptedSystem):
        return job.system.predict(job.items, job.text, stopping)
    return job.system.predict(job.items, job.text)


def _all_outcomes(job: Job) -> list[tuple[str, Outcome]]:
    return [(job.items[index].id, outcome) for index, outcome in _outcomes(job, lambda: False)]


def _post_outcomes(job: Job) -> bool:
    """Gives False for a job that Dask has sent again, since it would repeat requests that were paid for."""
    assert job.mailbox
    if not job.mailbox.is_first_try(job.name):
        return False
    try:
        for index, outcome in _outcomes(job, job.mailbox.is_stopped):
            job.mailbox.put((job.items[index].id, outcome))
    except Exception:
        job.mailbox.stop()
        raise
    return True
