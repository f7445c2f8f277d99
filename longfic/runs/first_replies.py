"""Stopping a run whose first replies are all useless, before more is spent on it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from longfic.errors import LongficError
from longfic.runs.prompts import Prompt
from longfic.runs.replies import why_unanswered
from longfic.runs.systems import Item, Request

UNANSWERED_REPLIES = 8
# More, because a weak model gives these in earnest.
UNREADABLE_REPLIES = 20
_UNREADABLE = {"unparseable", "refused"}
_ADVICE = {
    "empty": "were empty. Check the model's name and the server's chat template.",
    "cut_off": "were cut off before their answer. Raise `thinking_tokens=`, or choose a shorter `context=`.",
    "failed": "failed.",
    "unparseable": 'named no one choice. Use a model that follows instructions, or `answer_by="first-token"`.',
    "refused": "were refusals. Check the service's content filter.",
}


class FirstReplies:
    """Watches a command's replies until one is an answer. The items hold what earlier commands got."""

    def __init__(self, items: Iterable[Item]) -> None:
        faults = {
            _fault(request, prompt)
            for item in items
            for request, prompt in zip(item.earlier, item.prompts, strict=False)
            if request
        }
        self.was_answered = bool(faults & {None, *_UNREADABLE})  # Whether an earlier command got a final reply.
        self.are_useless = False
        self._is_watching = True
        self._faults: Counter[str] = Counter()
        self._last: dict[str, Request] = {}

    def add(self, item: Item, requests: Sequence[Request | None]) -> None:
        """Take in those of an item's requests that are not among its earlier ones."""
        for place, request in enumerate(requests):
            is_new = request and (not item.earlier or request != item.earlier[place] or len(requests) == 1)
            if request and is_new and self._is_watching:
                self._count(request, _fault(request, item.prompts[place]))

    def _count(self, request: Request, fault: str | None) -> None:
        # A user who runs the command again has accepted the model's unreadable replies.
        if fault is None or (fault in _UNREADABLE and self.was_answered):
            self._is_watching = False
            return
        self._faults[fault] += 1
        self._last[fault] = request
        most = UNREADABLE_REPLIES if self._faults.keys() & _UNREADABLE else UNANSWERED_REPLIES
        self.are_useless = self._faults.total() >= most
        self._is_watching = not self.are_useless

    def end(self) -> None:
        self._is_watching = False

    @property
    def has_final_reply(self) -> bool:
        return self.was_answered or bool(self._faults.keys() & _UNREADABLE)

    def error(self, *, is_kept: bool) -> LongficError:
        ((fault, count),) = self._faults.most_common(1)
        example = self._last[fault].get("error") or self._last[fault].get("reply")
        shown = example if fault == "failed" else f"One was {example[:100]!r}." if example else ""
        again = "the same command goes on" if is_kept else "give `out=`, and call again to go on"
        parts = [
            f"Stopped, because the first {self._faults.total()} replies gave no answer: {count} {_ADVICE[fault]}",
            shown,
            f"If the model is right as it is, {again} with the other questions.",
        ]
        return LongficError(" ".join(filter(None, parts)))


def _fault(request: Request, prompt: Prompt) -> str | None:
    return why_unanswered(request, prompt) or (request["status"] if request["status"] in _UNREADABLE else None)
