"""A transformers model as a `Generator` and a `Scorer`. Importing this module doesn't import torch."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from importlib.util import find_spec
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

from longfic.errors import LongficError, missing_extra
from longfic.models.budget import budget_identity
from longfic.models.local.counts import TokenCounter
from longfic.models.local.prompts import ChatPrompts, PlainPrompts
from longfic.models.local.replies import Writer
from longfic.models.local.tokens import Encoder, Pair
from longfic.models.protocols import ChoiceRequest, GenerationRequest, Reply, Tokenizer

if TYPE_CHECKING:
    from longfic.models.local.engine import Engine

Request = TypeVar("Request", ChoiceRequest, GenerationRequest)


class LocalModel:
    """A causal or seq2seq model, by Hub name or folder, or in memory. A named one loads at the first request.

    `dtype` defaults to float32 on a CPU and to the checkpoint's own elsewhere; `device` to a GPU if there is one.
    `device="auto"` spreads the model over all GPUs.
    By default the model's chat template, if it has one, is used to generate, and choices are scored as plain text,
    as lm-eval scores them. `chat=True` uses the template for both, `chat=False` for neither.
    """

    def __init__(
        self,
        name: Any,
        *,
        tokenizer: Any = None,
        revision: str | None = None,
        dtype: str | None = None,
        device: str | None = None,
        chat: bool | None = None,
        thinking_tokens: int | None = None,
    ) -> None:
        if (thinking_tokens or 0) < 0:
            raise LongficError(f"`thinking_tokens=` must be 0 or more, not {thinking_tokens}.")
        self._engine = open_engine(name, tokenizer=tokenizer, revision=revision, dtype=dtype, device=device)
        self._checkpoint = self._engine.checkpoint
        self._chat = chat
        self._thinking_tokens = thinking_tokens

    @property
    def identity(self) -> Mapping[str, str]:
        uses = (self._scoring is not self._plain, self._generating is not self._plain)
        return {
            "model": f"hf:{self._checkpoint.name}",
            "revision": self._checkpoint.revision,
            "dtype": self._engine.dtype,
            "chat": "on" if all(uses) else "generation" if any(uses) else "off",
            **budget_identity(self._thinking_tokens),
        }

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return TokenCounter(f"hf:{self._checkpoint.name}", self._checkpoint.tokenizer)

    @property
    def window(self) -> int | None:
        if (limit := self._engine.limit) is None:
            return None
        room = limit - max(self._scoring.overhead(), self._generating.overhead()) - (self._thinking_tokens or 0)
        if room <= 0:
            raise LongficError(
                f"`thinking_tokens={self._thinking_tokens}` and the template fill all {limit:,} tokens "
                f"that {self._checkpoint.name} can read."
            )
        return room

    def pinned(self) -> dict[str, Any]:
        return {"revision": self._checkpoint.revision, "dtype": self._engine.dtype}

    def score(self, requests: Sequence[ChoiceRequest]) -> Iterator[tuple[int, tuple[float, ...]]]:
        pairs: list[Pair] = []
        places: list[tuple[int, int]] = []
        for index, request in _by_context(requests):
            if not request.choices:
                raise LongficError(f"The question {request.question[:80]!r} has no choices.")
            pairs += self._scoring.pairs(request.context, request.question, request.choices)
            places += [(index, choice) for choice in range(len(request.choices))]
        known: dict[int, dict[int, float]] = {}
        for place, (score, _) in self._engine.score(pairs):
            index, choice = places[place]
            known.setdefault(index, {})[choice] = score
            if len(known[index]) == len(requests[index].choices):
                yield index, tuple(score for _, score in sorted(known.pop(index).items()))

    def generate(self, requests: Sequence[GenerationRequest]) -> Iterator[tuple[int, Reply]]:
        ordered = _by_context(requests)
        for place, reply in self._writer.generate([request for _, request in ordered]):
            yield ordered[place][0], reply

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._checkpoint.tokenizer, seq2seq=self._checkpoint.config.is_encoder_decoder)

    @cached_property
    def _plain(self) -> PlainPrompts:
        return PlainPrompts(self._encoder)

    @cached_property
    def _generating(self) -> PlainPrompts:
        if self._chat or (self._chat is None and self._checkpoint.tokenizer.chat_template):
            return ChatPrompts(self._encoder, self._checkpoint.name, thinking=bool(self._thinking_tokens))
        return self._plain

    @property
    def _scoring(self) -> PlainPrompts:
        return self._generating if self._chat else self._plain

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._engine, self._generating, self._thinking_tokens)


def open_engine(model: Any, *, tokenizer: Any, revision: str | None, dtype: str | None, device: str | None) -> "Engine":
    if missing := [package for package in ("torch", "transformers", "accelerate") if not find_spec(package)]:
        raise missing_extra("hf", f"Local models need {', '.join(missing)}")
    from longfic.models.local.checkpoint import Checkpoint
    from longfic.models.local.engine import Engine
    from longfic.models.local.in_memory import InMemory

    if isinstance(model, str | PathLike):
        if tokenizer is not None:
            raise LongficError(f"`tokenizer=` does not apply to the model hf:{model}, which has its own.")
        return Engine(Checkpoint(str(model), revision), dtype, device)
    if revision or dtype or device:
        raise LongficError("A model in memory runs as it is, so it takes no revision, dtype or device.")
    return Engine(InMemory(model, tokenizer), None, None)


def _by_context(requests: Sequence[Request]) -> list[tuple[int, Request]]:
    """Requests on one context side by side, because only the last context's tokens are remembered."""
    groups: dict[str, list[tuple[int, Request]]] = {}
    for index, request in enumerate(requests):
        groups.setdefault(request.context, []).append((index, request))
    return [entry for group in groups.values() for entry in group]


def token_counter(tokenizer: Any) -> Tokenizer:
    """Counts with a transformers tokenizer, given as an object, a Hub name or a folder."""
    if isinstance(tokenizer, str | PathLike):
        return LocalModel(str(tokenizer).removeprefix("hf:")).tokenizer
    return TokenCounter(f"hf:{tokenizer.name_or_path}", tokenizer)
