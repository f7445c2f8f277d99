"""A user's own function as a system: a retrieval pipeline, an agent, or a client of any service."""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from longfic.books.passages.context import Excerpts, Policy
from longfic.errors import LongficError
from longfic.models.answers import read_reply
from longfic.models.protocols import Reply
from longfic.models.tokens import EstimatedTokens
from longfic.runs.function_digest import function_digest
from longfic.runs.language import prompt_signature
from longfic.runs.prompts import Prompt, as_context
from longfic.runs.replies import Gathered, PromptedSystem, open_places, request_of
from longfic.runs.systems import Cost, Item, Outcome, Request, Settings


@dataclass(frozen=True)
class Question:
    """What a function is asked. It holds no label, and no id, since an id can name the answer."""

    text: str  # The question alone.
    choices: tuple[str, ...]  # Empty if the answer is to be written.
    context: str = field(repr=False)  # The book, or the part of it that the context policy allows.
    book_id: str
    _ending: str = field(repr=False)

    @property
    def prompt(self) -> str:
        """All that a served model would be sent: context, question, lettered choices and instruction."""
        return as_context(self.context) + self._ending


Answerer = Callable[[Question], str | int | None]


@dataclass(frozen=True)
class FunctionSystem(PromptedSystem):
    function: Answerer
    name: str
    revision: str
    context: Policy

    @classmethod
    def of(cls, function: Answerer, settings: Settings, default_context: Policy) -> "FunctionSystem":
        name = settings.name or getattr(function, "__name__", type(function).__name__).strip("<>")
        revision = settings.only(name, "revision").get("revision") or function_digest(function)[:8]
        return cls(function, name, revision, settings.context or default_context)

    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        counted = {"tokenizer": EstimatedTokens().name} if self.context.tokens else {}
        return {"model": self.name, "revision": self.revision, "prompt": prompt_signature(items, "letter"), **counted}

    def cost(self, items: Sequence[Item], text: str) -> Cost:
        return Cost(requests=sum(len(open_places(item)) for item in items))

    def predict(
        self, items: Sequence[Item], text: str, stopping: Callable[[], bool] = lambda: False
    ) -> Iterator[tuple[int, Outcome]]:
        excerpts = Excerpts(text, self.context, EstimatedTokens().count)
        for index, item in enumerate(items):
            excerpt = item.excerpt(excerpts)
            context, gathered = excerpts.text(excerpt), Gathered(item, excerpts.seen(excerpt, item.evidence))
            for place in open_places(item):
                if stopping():
                    return
                prompt = item.prompts[place]
                question = Question(prompt.text, prompt.choices, context, item.group, prompt.render("letter"))
                yield index, gathered.add(place, self._read(prompt, self.function(question)))

    def _read(self, prompt: Prompt, returned: Any) -> Request:
        if returned is None:
            return request_of(prompt, Reply("", "refused"))
        if isinstance(returned, str):
            return request_of(prompt, read_reply(returned))
        if prompt.choices and not isinstance(returned, bool) and hasattr(returned, "__index__"):
            index = operator.index(returned)
            if -1 <= index < len(prompt.choices):
                return {"answer": index, "status": "ok" if index >= 0 else "refused"}
        wanted = f", or a choice's index from 0 to {len(prompt.choices) - 1}" if prompt.choices else ""
        raise LongficError(
            f"{self.name} returned {returned!r:.60}. Return a reply as text{wanted}; None for no answer."
        )
