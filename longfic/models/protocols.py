"""What a run asks of a model.

A model reads `context + question`. The two are apart because many requests share one context, the book, which a
back end should read once. `longfic.models.answers.answer_of` says what a reply answers, and whether it is final.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from longfic.errors import ContextTooLong as ContextTooLong
from longfic.models.outputs import Status as Status


@dataclass(frozen=True)
class ChoiceRequest:
    context: str
    question: str
    choices: tuple[str, ...]  # Continuations of the question, each with its own leading space.


@dataclass(frozen=True)
class GenerationRequest:
    context: str
    question: str
    max_tokens: int  # For the answer. A back end adds its budget for thinking.
    stop: tuple[str, ...] = ()  # These end the answer, never the thinking.
    # The choices of a question that asks for a letter. With them, a model that explains first is given room to finish.
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Usage:
    """The tokens that a reply cost, as the model counted them. Of a request that was sent again, the sum."""

    prompt_tokens: int = 0  # With the cached ones.
    cached_tokens: int = 0
    output_tokens: int = 0  # With the thinking.

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.prompt_tokens + other.prompt_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True)
class Reply:
    text: str  # Without the model's thinking.
    status: Status = "ok"
    thinking: str = ""
    usage: Usage | None = None  # None if the server gave no count of the whole prompt.
    error: str = ""  # Why a request failed. Never holds a key.
    logprobs: tuple[float | None, ...] = ()  # From `first_tokens`: each choice's letter's, if the server gave it.

    @property
    def unverified(self) -> bool:
        """Whether the model replied, and nothing shows that it read the whole prompt."""
        return self.usage is None and self.status in ("ok", "cut_off")


class Tokenizer(Protocol):
    @property
    def name(self) -> str:
        """Says in a signature how tokens were counted."""

    def count(self, text: str) -> int:
        """Tokens in the text, without special tokens."""


class Generator(Protocol):
    """Making a model is cheap: weights load, and servers are called, at the first request."""

    @property
    def identity(self) -> Mapping[str, str]:
        """`model`, `revision` and every other setting that can change an output. Never a key."""

    @property
    def tokenizer(self) -> Tokenizer: ...

    @property
    def window(self) -> int | None:
        """Tokens left for context, question and answer after the template's own. None if unlimited or unknown."""

    def pinned(self) -> dict[str, Any]:
        """The fields of `ModelSettings` that this machine has resolved, such as the server's address or the commit.

        With `replace(settings, **model.pinned())`, a worker opens the same model or refuses. The address keeps any
        password that it was given with, so this is for workers and never for logs or results.
        """

    def generate(self, requests: Sequence[GenerationRequest]) -> Iterator[tuple[int, Reply]]:
        """Yield each request's index and greedy reply as soon as it is known, in any order.

        A request that fails by itself is yielded with the status "failed". A failure of the whole model or server is
        raised as a LongficError, after the replies under way.
        """


@runtime_checkable
class Scorer(Protocol):
    def score(self, requests: Sequence[ChoiceRequest]) -> Iterator[tuple[int, tuple[float, ...]]]:
        """Yield each request's index and its choices' summed log-probabilities as soon as known, in any order."""


@runtime_checkable
class LetterScorer(Protocol):
    def first_tokens(self, requests: Sequence[GenerationRequest]) -> Iterator[tuple[int, Reply]]:
        """As `generate`, but a reply has no text, and `logprobs` has each choice's letter as the first token."""
