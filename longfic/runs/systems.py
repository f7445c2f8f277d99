"""A system is whatever answers rows: a baseline, or a language model with its context and way of answering."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from longfic.books.passages.context import Excerpt, Excerpts, Policy
from longfic.data.options import Option
from longfic.files.digests import file_digest
from longfic.models.specs import ModelSettings
from longfic.models.tokens import EstimatedTokens
from longfic.runs.task import Baseline, Row, Task

# `prediction`, and whatever else is worth keeping: `seen`, `statuses`, `replies`, `logprobs`.
Outcome = dict[str, Any]


@dataclass(frozen=True)
class Settings:
    """How a run was asked for, beside its data. None leaves a setting to the system."""

    model: ModelSettings = field(default_factory=ModelSettings)
    context: Policy | None = None
    answer_by: str | None = None
    seed: int = 0
    model_options: Mapping[str, Option] = field(default_factory=dict)  # For a benchmark's own kinds of model.


@dataclass(frozen=True)
class Cost:
    requests: int = 0
    input_tokens: int = 0  # If every request were read from its start.
    distinct_tokens: int = 0  # If a shared context is read once.
    output_tokens: int = 0  # At most.


class System(Protocol):
    """It must pickle, and load anything large at its first use: workers are sent it with every book."""

    @property
    def context(self) -> Policy: ...

    def signature(self, rows: Sequence[Row]) -> Mapping[str, str]:
        """`model`, `revision`, and every setting that can change a prediction. Never a key."""

    def check(self, rows: Sequence[Row], texts: Mapping[str, str]) -> None:
        """Refuse what cannot be run, before anything is spent."""

    def cost(self, rows: Sequence[Row], text: str) -> Cost: ...

    def predict(self, rows: Sequence[Row], text: str) -> Iterator[tuple[int, Outcome]]:
        """Yield each row's index and outcome as soon as known. The rows are one group's, and the text its book's."""


@dataclass(frozen=True)
class BaselineSystem:
    name: str
    baseline: Baseline
    task: Task
    context: Policy
    seed: int

    def signature(self, rows: Sequence[Row]) -> Mapping[str, str]:
        code = Path(inspect.getfile(self.baseline.predict))
        counted = {"tokenizer": EstimatedTokens().name} if self.context.tokens else {}
        return {"model": self.name, "revision": file_digest(code)[:8], "prompt": "none", **counted}

    def check(self, rows: Sequence[Row], texts: Mapping[str, str]) -> None:
        pass

    def cost(self, rows: Sequence[Row], text: str) -> Cost:
        return Cost()

    def predict(self, rows: Sequence[Row], text: str) -> Iterator[tuple[int, Outcome]]:
        excerpts = Excerpts(text, self.context, EstimatedTokens().count)
        sharing: dict[Excerpt, list[int]] = {}
        for index, row in enumerate(rows):
            sharing.setdefault(excerpt_for(self.task, row, excerpts, self.context), []).append(index)
        for excerpt, indices in sharing.items():
            predictions = self.baseline.predict([rows[index] for index in indices], excerpts.text(excerpt), self.seed)
            for index, prediction in zip(indices, predictions, strict=True):
                yield index, {"prediction": prediction, "seen": excerpts.seen(excerpt, self.task.evidence(rows[index]))}


def excerpt_for(task: Task, row: Row, excerpts: Excerpts, policy: Policy) -> Excerpt:
    return excerpts.find() if policy.kind == "none" else excerpts.find(task.query(row), task.evidence(row))
