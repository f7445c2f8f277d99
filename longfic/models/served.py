"""Models behind an OpenAI-compatible server: vLLM, llama.cpp, `transformers serve` or a hosted service."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from longfic.errors import LongficError
from longfic.models.answers import answer_of, read_reply
from longfic.models.budget import THINKING_TOKENS, Attempt, Budget, budget_identity
from longfic.models.chat import Chat
from longfic.models.completions import Completion
from longfic.models.cuts import PADDING, TEMPLATE_TOKENS, CutCheck
from longfic.models.dispatch import dispatch
from longfic.models.endpoint import find_endpoint
from longfic.models.failures import Failure
from longfic.models.first_tokens import FirstTokens, letter_scores
from longfic.models.local.model import token_counter
from longfic.models.protocols import ContextTooLong, GenerationRequest, Reply, Tokenizer
from longfic.models.tokens import EstimatedTokens

if TYPE_CHECKING:
    from openai import OpenAI

__all__ = ["ServedModel"]

_MAX_CONCURRENCY = 1_000  # The client's limit on connections.
_FEWEST_CACHED_TOKENS = 1_000  # Hosted caches keep nothing shorter.
_FEWEST_EXTRA_TOKENS = 128
_SHORTER = "Choose a shorter `context=`, such as head:N or retrieve:N."


class ServedModel:
    """A `Generator` that asks a server. The key comes from OPENAI_API_KEY.

    `window` is the server's context length in tokens. `revision` is a label for the weights that it serves.
    Without `thinking_tokens`, a model that turns out to think is given a budget for it.
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        concurrency: int = 4,
        thinking_tokens: int | None = None,
        timeout: float = 600.0,
        retries: int = 5,
        window: int | None = None,
        tokenizer: Tokenizer | str | None = None,
        revision: str | None = None,
    ) -> None:
        if not name.strip():
            raise LongficError("Name the model as the server does: openai:NAME.")
        if not 1 <= concurrency <= _MAX_CONCURRENCY:
            raise LongficError(f"`concurrency=` must be from 1 to {_MAX_CONCURRENCY:,}, not {concurrency}.")
        reserved = thinking_tokens or 0
        if reserved < 0:
            raise LongficError(f"`thinking_tokens=` must be 0 or more, not {thinking_tokens}.")
        if not 0 < timeout < math.inf:
            raise LongficError(f"`timeout=` must be a number of seconds above 0, not {timeout}.")
        if retries < 0:
            raise LongficError(f"`retries=` must be 0 or more, not {retries}.")
        if window is not None and window <= reserved + TEMPLATE_TOKENS:
            raise LongficError(
                f"`window={window}` leaves no room beside {reserved:,} tokens for thinking "
                f"and {TEMPLATE_TOKENS} for the chat template. Give the server's whole context length."
            )
        if tokenizer is not None and (isinstance(tokenizer, str) or not hasattr(tokenizer, "count")):
            tokenizer = token_counter(tokenizer)
        self._chat = Chat(find_endpoint(base_url), name, retries)
        self._first_tokens = FirstTokens(self._chat.endpoint, name, retries)
        self._concurrency = concurrency
        self._thinking_tokens = thinking_tokens
        self._timeout = timeout
        self._window = window
        self._tokenizer = EstimatedTokens() if tokenizer is None else tokenizer
        self._revision = revision
        self._budget = Budget()
        self._cuts = CutCheck(self._tokenizer)
        # Contexts go by their hashes, so that none is kept alive here.
        self._uses: Counter[int] = Counter()
        self._most_extra: dict[int, int] = {}  # Where the server has refused a larger budget.

    @property
    def identity(self) -> Mapping[str, str]:
        return {
            "model": f"openai:{self._chat.model}",
            "revision": self._revision or "unknown",
            "base_url": self._chat.endpoint.url,  # Some servers answer to any name with whatever they have loaded.
            **budget_identity(self._thinking_tokens),
        }

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer

    @property
    def window(self) -> int | None:
        return None if self._window is None else self._window - (self._thinking_tokens or 0) - TEMPLATE_TOKENS

    def pinned(self) -> dict[str, Any]:
        return {"base_url": self._chat.endpoint.full_url}

    def generate(self, requests: Sequence[GenerationRequest]) -> Iterator[tuple[int, Reply]]:
        return self._dispatch(requests, self._reply)

    def first_tokens(self, requests: Sequence[GenerationRequest]) -> Iterator[tuple[int, Reply]]:
        return self._dispatch(requests, self._letters)

    def _dispatch(
        self, requests: Sequence[GenerationRequest], ask: Callable[["OpenAI", GenerationRequest], Reply]
    ) -> Iterator[tuple[int, Reply]]:
        if not requests:
            return
        for request in requests:
            self._check_window(request)
            self._uses[hash(request.context)] += 1
        with self._chat.endpoint.connect(self._timeout) as client:
            yield from dispatch(requests, partial(ask, client), self._concurrency)

    def _check_window(self, request: GenerationRequest) -> None:
        if self._window is None:
            return
        needed = self._cuts.tokens(request) + request.max_tokens + (self._thinking_tokens or 0)
        if needed > self._window:
            raise ContextTooLong(
                f"A request needs {needed:,} tokens ({self._tokenizer.name}) and `window=` is {self._window:,}. "
                + _SHORTER
            )

    def _reply(self, client: "OpenAI", request: GenerationRequest) -> Reply:
        name = self._chat.model
        try:
            if self._thinking_tokens is None:
                reply = self._budget.reply(request, partial(self._attempt_within, client, request))
            else:
                attempt = self._attempt(client, request, self._thinking_tokens)
                reply = attempt.as_thinking() if self._thinking_tokens else attempt.reply
        except Failure as failure:
            return _failed(self._chat, client, failure)
        if self._budget.thinks:
            self._chat.note_once(
                f"{name} thinks before it answers, so a reply may take {THINKING_TOKENS:,} more output tokens. "
                "`thinking_tokens=` sets another budget."
            )
        if reply.status == "cut_off" and not answer_of(reply, request.choices).final:
            self._chat.note_once(
                f"{name} ran out of tokens before it answered. "
                "Raise `thinking_tokens=`, or leave more of its window free with a shorter `context=`."
            )
        return reply

    def _letters(self, client: "OpenAI", request: GenerationRequest) -> Reply:
        try:
            completion = self._verified(self._first_tokens, client, request, 1)
        except Failure as failure:
            return _failed(self._first_tokens, client, failure)
        return Reply(
            "", completion.status, usage=completion.usage, logprobs=letter_scores(completion, len(request.choices))
        )

    def _attempt_within(self, client: "OpenAI", request: GenerationRequest, most: int, least: int) -> Attempt | None:
        """An attempt with as many extra tokens as the window and the server allow. None if that is under the least."""
        key = hash(request.context)
        extra = min(most, self._most_extra.get(key, most))
        if self.window is not None:
            extra = min(extra, max(0, self.window - self._cuts.tokens(request) - request.max_tokens))
        while extra >= least:
            try:
                return self._attempt(client, request, extra)
            except Failure as failure:
                if not extra or failure.kind not in ("too_long", "too_large", "output_limit"):
                    raise
            extra = self._most_extra[key] = extra // 2 if extra > _FEWEST_EXTRA_TOKENS else 0
        return None

    def _attempt(self, client: "OpenAI", request: GenerationRequest, extra: int) -> Attempt:
        completion = self._verified(self._chat, client, request, request.max_tokens + extra)
        hide = partial(self._chat.endpoint.hide, in_reply=True)
        output = hide(completion.content)
        # Stop strings are applied here and never sent: a server would let them fire inside the thinking.
        reply = read_reply(output, request.stop, cut_off=completion.status == "cut_off")
        thinking = "\n\n".join(filter(None, [hide(completion.reasoning).strip(), reply.thinking]))
        reply = replace(reply, thinking=thinking, usage=completion.usage)
        if completion.status == "refused":
            return Attempt(replace(reply, status="refused"), output, cut_off=False, thought=False)
        cut_off = "cut_off" in (completion.status, reply.status)
        thought = completion.thought or bool(thinking) or (cut_off and not reply.text)
        # Some servers say "stop" when the limit comes in mid-thought.
        return Attempt(reply, output, cut_off or (thought and not reply.text), thought)

    def _verified(self, chat: Chat, client: "OpenAI", request: GenerationRequest, max_tokens: int) -> Completion:
        """A completion, with its usage only if that shows that the whole prompt was read."""
        is_shared = self._uses[hash(request.context)] > 1 and bool(request.question)
        is_long = EstimatedTokens().count(request.context) >= _FEWEST_CACHED_TOKENS
        mark = is_shared and is_long and chat is self._chat and bool(chat.dialect.marks)
        complete = partial(chat.complete, client, request.context, max_tokens=max_tokens, mark=mark)
        completion = complete(request.question)
        if (usage := completion.usage) is None or completion.status == "refused":
            return completion
        if mark and self._cuts.lacks_context(request, usage.prompt_tokens):  # Some servers keep only the last part.
            chat.dialect.marks = frozenset()
            return self._verified(chat, client, request, max_tokens)

        def count_padded() -> int | None:
            try:
                padded = complete(request.question + PADDING).usage
            except Failure:  # A server that refuses what is too long doesn't cut it.
                return None
            return padded.prompt_tokens if padded else None

        if self._cuts.verify(request, usage.prompt_tokens, max_tokens, count_padded):
            return completion
        return replace(completion, usage=None)


def _failed(chat: Chat, client: "OpenAI", failure: Failure) -> Reply:
    """The reply of a request that failed by itself. Any other failure is raised."""
    if failure.kind == "too_long":
        raise ContextTooLong(
            f"A request is too long for {chat.model}. The server {failure.message} {_SHORTER}"
        ) from None
    chat.raise_if_server_failed(client, failure)
    advice = f" {_SHORTER}" if failure.kind == "too_large" else ""
    return Reply("", "failed", error=f"The server {failure.message}{advice}")
