"""A system is whatever answers questions: a baseline, a language model or a user's function."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from operator import itemgetter
from typing import Any

from longfic.books.book import Span
from longfic.books.passages.context import Excerpt, Excerpts, Policy
from longfic.data.recipe import code_digest
from longfic.errors import LongficError
from longfic.models.specs import ModelSettings
from longfic.models.tokens import EstimatedTokens
from longfic.options import Option
from longfic.runs.prompts import Prompt
from longfic.runs.task import Row, Task

# `prediction`, and whatever else is worth keeping, such as `seen` and `requests`.
Outcome = dict[str, Any]
# One prompt's `answer` and `status`, with its `reply` or `logprobs`.
Request = dict[str, Any]
NO_CONTEXT = Policy("none")


@dataclass(frozen=True)
class Item:
    """One thing to ask: a benchmark's row, a pair of answers to judge, or a description to draft."""

    id: str
    group: str  # The id of its text.
    prompts: Sequence[Prompt]
    query: str = ""  # For retrieve:N and bm25:N.
    evidence: Sequence[Span] = ()
    row: Row = field(default_factory=dict)  # What it was made from.
    prediction: Callable[[Sequence[Any]], Any] = itemgetter(0)  # From one answer a prompt.
    anchors: Sequence[Span] = ()  # What evidence:N shows, if that is more than the evidence.
    name: str = ""  # For messages, if its id would tell a user nothing.
    earlier: Sequence[Request | None] = ()  # For each prompt, what an earlier command got.

    @classmethod
    def of(cls, task: Task, row: Row) -> "Item":
        asking = (task.group(row), task.prompts(row), task.query(row), task.evidence(row))
        return cls(row["id"], *asking, row, partial(task.prediction, row), task.anchors(row))

    def excerpt(self, excerpts: Excerpts) -> Excerpt:
        return excerpts.find(self.query, self.anchors or self.evidence)


@dataclass(frozen=True)
class Settings:
    """How a run was asked for, beside its data and its model. None leaves a setting to the system."""

    model: ModelSettings = field(default_factory=ModelSettings)
    context: Policy | None = None
    answer_by: str | None = None
    seed: int = 0
    model_options: Mapping[str, Option] = field(default_factory=dict)
    name: str | None = None  # For a model in memory or a function, which have none of their own.

    def only(self, model: str, *allowed: str) -> dict[str, Any]:
        """The model settings that were made. Any setting that is not allowed is refused, not ignored."""
        for name, value in (("answer_by", self.answer_by), ("model_option", self.model_options)):
            if value and name not in allowed:
                raise LongficError(f"`{name}=` does not apply to the model {model}.")
        return self.model.given(model, allowed)


@dataclass(frozen=True)
class Cost:
    requests: int = 0
    input_tokens: int = 0  # Without a prompt cache.
    distinct_tokens: int = 0  # With one, which reads a shared context once.
    cached_tokens: int = 0  # The rest, which that cache would serve.
    output_tokens: int = 0  # At most, unless the model turns out to think.

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(Cost)))


class System(ABC):
    """The base of all systems. Workers get one with every book, so it must pickle, and load anything large late."""

    context: Policy

    @abstractmethod
    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        """`model`, `revision`, and every setting that can change a prediction. Never a key."""

    @abstractmethod
    def predict(self, items: Sequence[Item], text: str) -> Iterator[tuple[int, Outcome]]:
        """Yield each item's index and outcome as soon as known. The items are one group's, and the text its book's."""

    def check(self, items: Sequence[Item], texts: Mapping[str, str]) -> None:
        """Refuse what cannot be run, before anything is spent."""
        return None

    def cost(self, items: Sequence[Item], text: str) -> Cost:
        return Cost()

    def pinned(self) -> "System":
        """The system for workers, with nothing left that another machine could resolve differently."""
        return self

    @property
    def stops_early(self) -> bool:
        """Whether a run stops if the first replies are all useless."""
        return False


@dataclass(frozen=True)
class BaselineSystem(System):
    name: str
    task: Task
    context: Policy
    seed: int

    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        counted = {"tokenizer": EstimatedTokens().name} if self.context.tokens else {}
        return {"model": self.name, "revision": code_digest(type(self.task))[:8], "prompt": "none", **counted}

    def predict(self, items: Sequence[Item], text: str) -> Iterator[tuple[int, Outcome]]:
        baseline = self.task.baselines[self.name]
        excerpts = Excerpts(text, self.context, EstimatedTokens().count)
        sharing: dict[Excerpt, list[int]] = {}
        for index, item in enumerate(items):
            sharing.setdefault(item.excerpt(excerpts), []).append(index)
        for excerpt, indices in sharing.items():
            given = (text, self.seed, excerpt.spans) if baseline.knows_book else (excerpts.text(excerpt), self.seed)
            predictions = baseline.predict([items[index].row for index in indices], *given)
            for index, prediction in zip(indices, predictions, strict=True):
                yield index, {"prediction": prediction, "seen": excerpts.seen(excerpt, items[index].evidence)}


def as_outcomes(predictions: Iterable[Any]) -> Iterator[tuple[int, Outcome]]:
    """For a system that has nothing to keep but its predictions, in the items' order."""
    return enumerate({"prediction": prediction} for prediction in predictions)
