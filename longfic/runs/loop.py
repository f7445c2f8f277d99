"""The one loop that asks a system and journals its answers: for runs, judging, question writing and cast drafts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from longfic.files.journal import Journal, Record
from longfic.progress import progress
from longfic.runs.systems import Cost, Item, Outcome, System
from longfic.workers import has_workers, spread


def ask(
    system: System,
    items: Sequence[Item],
    texts: Mapping[str, str],
    journal: Journal | None,
    title: str,
    record: Callable[[Item, Outcome], Record],
) -> list[Record]:
    """Each item's record, in order. Items that the journal has are not asked again, and new ones are added to it."""
    records = dict(journal.records) if journal else {}
    left = list({item.id: item for item in items if item.id not in records}.values())
    with progress(title, len(items), done=len(items) - len(left), unit="question") as advance:
        for item, outcome in _Jobs(system, left, texts).outcomes():
            records[item.id] = {"id": item.id, **record(item, outcome)}
            if journal:
                journal.add(records[item.id])
            advance(1)
    return [records[item.id] for item in items]


def reply_record(item: Item, outcome: Outcome) -> Record:
    """The record of an item with one prompt: its row, then `answer`, `status`, `reply` or `logprobs`, and `seen`."""
    return {**item.row, "answer": outcome["prediction"], **outcome["requests"][0], "seen": outcome["seen"]}


def total_cost(system: System, items: Sequence[Item], texts: Mapping[str, str]) -> Cost:
    """What asking would spend. No weights load and no server is called."""
    jobs, total = _Jobs(system, items, texts), Cost()
    with progress("Counting tokens", len(jobs), unit="book") as advance:
        for _, cost in spread(_cost, jobs):
            total += cost
            advance(1)
    return total


@dataclass(frozen=True)
class _Job:
    system: System
    items: Sequence[Item]
    text: str


class _Jobs(Sequence[_Job]):
    """The items as one job a book. A book's text is read when its job is taken."""

    def __init__(self, system: System, items: Sequence[Item], texts: Mapping[str, str]) -> None:
        groups: dict[str, list[Item]] = {}
        for item in items:
            groups.setdefault(item.group, []).append(item)
        self._system, self._groups, self._texts = system, list(groups.values()), texts

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, index: Any) -> Any:
        items = self._groups[index]
        return _Job(self._system, items, "" if self._system.context.kind == "none" else self._texts[items[0].group])

    def outcomes(self) -> Iterator[tuple[Item, Outcome]]:
        # In this process each outcome is kept as it comes; a worker hands over a book's together.
        batches = spread(_predict_all, self) if has_workers() else enumerate(map(_predict, self))
        for number, outcomes in batches:
            for index, outcome in outcomes:
                yield self._groups[number][index], outcome


def _predict(job: _Job) -> Iterator[tuple[int, Outcome]]:
    return job.system.predict(job.items, job.text)


def _predict_all(job: _Job) -> list[tuple[int, Outcome]]:
    return list(_predict(job))


def _cost(job: _Job) -> Cost:
    return job.system.cost(job.items, job.text)
