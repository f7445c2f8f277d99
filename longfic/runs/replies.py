"""What is kept of each request to a model or a function, and which of those must be asked again."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from longfic.files.journal import Record
from longfic.models.answers import answer_of
from longfic.models.protocols import Reply, Usage
from longfic.runs.prompts import Prompt
from longfic.runs.systems import Item, Outcome, Request, System


class PromptedSystem(System):
    """A system whose every reply may have been paid for, so that each is handed over as it comes."""

    @abstractmethod
    def predict(
        self, items: Sequence[Item], text: str, stopping: Callable[[], bool] = lambda: False
    ) -> Iterator[tuple[int, Outcome]]:
        """Ask each item's `open_places`. An item may be yielded again, with more of its replies.

        Once `stopping()` is true, nothing more is sent, and the replies under way are still yielded.
        """


class Gathered:
    """One item's requests, from earlier commands and from this one."""

    def __init__(self, item: Item, seen: Mapping[str, object]) -> None:
        self._item, self._seen = item, seen
        self._requests = list(item.earlier or [None] * len(item.prompts))

    def add(self, place: int, request: Request) -> Outcome:
        """The outcome so far. It has no `prediction` until every prompt has been asked."""
        if spent := (self._requests[place] or {}).get("usage"):
            request = request | {"usage": asdict(Usage(**spent) + Usage(**request.get("usage", {})))}
        self._requests[place] = request
        asked = [each for each in self._requests if each]
        outcome: Outcome = {"seen": self._seen, "requests": list(self._requests)}
        if len(asked) < len(self._requests):
            return outcome
        return {"prediction": self._item.prediction([each["answer"] for each in asked]), **outcome}


def request_of(prompt: Prompt, reply: Reply) -> Request:
    answer = answer_of(reply, prompt.choices)
    more = {"thinking": reply.thinking, "error": reply.error, "usage": reply.usage and asdict(reply.usage)}
    kept = {key: value for key, value in more.items() if value}
    return {"answer": answer.value, "status": answer.status, "reply": reply.text, **kept}


def first_token_request(prompt: Prompt, reply: Reply) -> Request:
    """The likeliest letter. Without any among the server's likeliest tokens, the model named no choice."""
    if reply.status != "ok":
        return request_of(prompt, reply)
    given = {place: score for place, score in enumerate(reply.logprobs) if score is not None}
    answer = {"answer": max(given, key=given.__getitem__, default=-1), "status": "ok" if given else "unparseable"}
    return answer | {"logprobs": reply.logprobs} | ({"usage": asdict(reply.usage)} if reply.usage else {})


def requests_in(record: Record) -> list[Any]:
    """A record's requests, with None for one not yet asked. A record of one prompt may hold its request's keys."""
    return record.get("requests", [record] if "status" in record else [])


def why_unanswered(request: Request, prompt: Prompt) -> str | None:
    """`failed`, `empty` or `cut_off` if the model never got to answer, as `Answer.final` has it. Else None."""
    status = request["status"]
    if status == "refused" or "reply" not in request:
        return None
    if status == "failed" or (status == "cut_off" and (prompt.choices or not request["reply"].strip())):
        return status
    # Version 1 of the formats has no status `empty`.
    return None if request["reply"].strip() else "empty"


def open_places(item: Item) -> list[int]:
    """The places of the prompts that have no final answer yet."""
    earlier = item.earlier or [None] * len(item.prompts)
    asked = zip(earlier, item.prompts, strict=True)
    return [place for place, (request, prompt) in enumerate(asked) if not request or why_unanswered(request, prompt)]


def unanswered(record: Record, prompts: Sequence[Prompt]) -> dict[str, str] | None:
    """The `id`, the `cause` and any `error` of a record that lacks a final answer to some prompt."""
    for request, prompt in zip(requests_in(record), prompts, strict=False):
        if request and (cause := why_unanswered(request, prompt)):
            return {"id": record["id"], "cause": cause} | ({"error": request["error"]} if "error" in request else {})
    return None
