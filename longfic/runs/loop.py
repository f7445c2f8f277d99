"""The one loop that asks a system and journals its answers: for runs, judging, question writing and cast drafts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from longfic.files.journal import Journal, Record
from longfic.progress import note, progress
from longfic.runs.first_replies import FirstReplies
from longfic.runs.jobs import Job, Jobs
from longfic.runs.replies import open_places, requests_in, unanswered
from longfic.runs.systems import Cost, Item, Outcome, System
from longfic.workers import spread

_NAMED = 5


def ask(
    system: System,
    items: Sequence[Item],
    texts: Mapping[str, str],
    journal: Journal | None,
    title: str,
    record: Callable[[Item, Outcome], Record],
) -> list[Record]:
    """Each item's record, in order. Only what has no final answer in the journal is asked, and added to it."""
    records = dict(journal.records) if journal else {}
    left = {item.id: item for item in still_to_ask(items, records)}
    first = FirstReplies(_resumed(item, records) for item in items)
    fresh, again = _in_order(list(left.values()))

    def keep(key: str, outcome: Outcome) -> None:
        # A record of one prompt has a prediction at once. Of several, the replies so far are kept by themselves.
        records[key] = {"id": key, **(record(by_id[key], outcome) if "prediction" in outcome else outcome)}
        if journal:
            journal.put(records[key])
        if system.stops_early:
            first.add(latest[key], outcome["requests"])
        latest[key] = _resumed(by_id[key], records)
        if "prediction" in outcome and key in left:
            del left[key]
            advance(1)

    def still_left(group: Sequence[Item]) -> list[Item]:
        return [] if first.are_useless else [latest[item.id] for item in group if item.id in left]

    by_id, latest = dict(left), dict(left)
    with progress(title, len(items), done=len(items) - len(left), unit="question") as advance:
        Jobs(system, fresh, texts, still_left).run(keep, lambda: first.are_useless)
        if first.was_answered:  # Questions that failed before say nothing about a model that has answered others.
            first.end()
        Jobs(system, again, texts, still_left).run(keep, lambda: first.are_useless)
    if first.are_useless and (left or not first.has_final_reply):
        raise first.error(is_kept=journal is not None)
    _note_unanswered(title, list(by_id.values()), records)
    return [records[item.id] for item in items]


def still_to_ask(items: Sequence[Item], records: Mapping[str, Record]) -> list[Item]:
    """The items that lack a final answer, each once and with the requests that the records have of it."""
    resumed = {item.id: _resumed(item, records) for item in items}
    return [item for key, item in resumed.items() if key not in records or (item.earlier and open_places(item))]


def _resumed(item: Item, records: Mapping[str, Record]) -> Item:
    requests = requests_in(records[item.id]) if item.id in records else []
    resumed = replace(item, earlier=requests)
    # Version 1 keeps no `answer` with a request, so a row of several prompts is finished or else asked anew.
    if len(requests) > 1 and any(each and "answer" not in each for each in requests) and open_places(resumed):
        return replace(item, earlier=[None] * len(requests))
    return resumed


def _in_order(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """The items not yet asked to the end, and those to ask again. Books with some of the latter come last."""
    again = [item for item in items if item.earlier and all(item.earlier)]
    keys, troubled = {item.id for item in again}, {item.group for item in again}
    return sorted((item for item in items if item.id not in keys), key=lambda item: item.group in troubled), again


def _note_unanswered(title: str, items: Sequence[Item], records: Mapping[str, Record]) -> None:
    found = [(item.name or item.id, why) for item in items if (why := unanswered(records[item.id], item.prompts))]
    if found:
        named = ", ".join(f"{name} ({why['cause'].replace('_', ' ')})" for name, why in found[:_NAMED])
        more = f" and {len(found) - _NAMED:,} more" if len(found) > _NAMED else ""
        error = next((f" {why['error']}" for _, why in found if "error" in why), "")
        note(f"{title}: no answer to {named}{more}.{error} The same command asks only these again.")


def reply_record(item: Item, outcome: Outcome) -> Record:
    """The record of an item with one prompt: its row, then `answer`, `status`, `reply` or `logprobs`, and `seen`."""
    return {**item.row, **outcome["requests"][0], "seen": outcome["seen"]}


def total_cost(system: System, items: Sequence[Item], texts: Mapping[str, str]) -> Cost:
    """What asking would spend. No weights load and no server is called."""
    jobs, total = Jobs(system, items, texts), Cost()
    with progress("Counting tokens", len(jobs), unit="book") as advance:
        for _, cost in spread(_cost, jobs):
            total += cost
            advance(1)
    return total


def _cost(job: Job) -> Cost:
    return job.system.cost(job.items, job.text)
