"""Models behind an OpenAI-compatible server: vLLM, llama.cpp, `transformers serve` or a hosted service."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from longfic.errors import LongficError
from longfic.models.chat import Chat, Completion
from longfic.models.dispatch import dispatch
from longfic.models.endpoint import find_endpoint
from longfic.models.local.model import token_counter
from longfic.models.protocols import ContextTooLong, GenerationRequest, Reply, Tokenizer
from longfic.models.thinking import split_thinking
from longfic.models.tokens import EstimatedTokens

if TYPE_CHECKING:
    from openai import OpenAI

__all__ = ["ServedModel"]

_MAX_CONCURRENCY = 1_000  # The client's limit on connections.
_TEMPLATE_TOKENS = 100  # The server's chat template can't be seen from here, so this much is kept free for it.
# A server that counts under a third of the estimate has dropped text. Short prompts vary too much to tell.
_DROPPED_RATIO = 3
_DROPPED_MINIMUM = 1_000


class ServedModel:
    """A `Generator` that asks a server. The key comes from OPENAI_API_KEY.

    `window` is the server's context length in tokens. `revision` is a label for the weights that it serves.
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        concurrency: int = 4,
        thinking_tokens: int = 0,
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
        if thinking_tokens < 0:
            raise LongficError(f"`thinking_tokens=` must be 0 or more, not {thinking_tokens}.")
        if not 0 < timeout < math.inf:
            raise LongficError(f"`timeout=` must be a number of seconds above 0, not {timeout}.")
        if retries < 0:
            raise LongficError(f"retries must be 0 or more, not {retries}.")
        if window is not None and window <= thinking_tokens + _TEMPLATE_TOKENS:
            raise LongficError(
                f"`window={window}` leaves no room beside {thinking_tokens:,} tokens for thinking "
                f"and {_TEMPLATE_TOKENS} for the chat template. Give the server's whole context length."
            )
        if tokenizer is not None and (isinstance(tokenizer, str) or not hasattr(tokenizer, "count")):
            tokenizer = token_counter(tokenizer)
        self._chat = Chat(find_endpoint(base_url), name)
        self._concurrency = concurrency
        self._thinking_tokens = thinking_tokens
        self._timeout = timeout
        self._retries = retries
        self._window = window
        self._tokenizer = EstimatedTokens() if tokenizer is None else tokenizer
        self._revision = revision

    @property
    def identity(self) -> Mapping[str, str]:
        return {
            "model": f"openai:{self._chat.model}",
            "revision": self._revision or "unknown",
            "base_url": self._chat.endpoint.url,  # Some servers answer to any name with whatever they have loaded.
            "thinking_tokens": str(self._thinking_tokens),
        }

    @property
    def tokenizer(self) -> Tokenizer:
        return self._tokenizer

    @property
    def window(self) -> int | None:
        return None if self._window is None else self._window - self._thinking_tokens - _TEMPLATE_TOKENS

    def pinned(self) -> dict[str, Any]:
        return {"base_url": self._chat.endpoint.full_url}

    def generate(self, requests: Sequence[GenerationRequest]) -> Iterator[tuple[int, Reply]]:
        if not requests:
            return
        self._check_window(requests)
        with self._chat.endpoint.connect(self._timeout, self._retries) as client:
            yield from dispatch(requests, partial(self._ask, client), self._concurrency)

    def _check_window(self, requests: Sequence[GenerationRequest]) -> None:
        if self._window is None:
            return
        counts: dict[int, int] = {}
        for request in requests:
            if (key := hash(request.context)) not in counts:
                counts[key] = self._tokenizer.count(request.context)
            output = request.max_tokens + self._thinking_tokens
            needed = counts[key] + self._tokenizer.count(request.question) + output
            if needed > self._window:
                raise ContextTooLong(
                    f"A request needs {needed:,} tokens ({self._tokenizer.name}) and `window=` is {self._window:,}. "
                    "Choose a shorter `context=`, such as head:N or retrieve:N."
                )

    def _ask(self, client: "OpenAI", request: GenerationRequest) -> Reply:
        prompt = request.context + request.question
        completion = self._chat.complete(client, prompt, request.max_tokens + self._thinking_tokens)
        self._check_all_was_read(prompt, completion.prompt_tokens)
        reply = self._reply(completion, request.stop)
        if reply.status == "cut_off" and not reply.text:
            self._chat.note_once(
                f"{self._chat.model} ran out of tokens before it answered. "
                f"Raise `thinking_tokens=`, now {self._thinking_tokens:,}."
            )
        return reply

    def _check_all_was_read(self, prompt: str, counted: int) -> None:
        """Some servers cut a long prompt without an error. Only their count of its tokens gives them away."""
        estimate = EstimatedTokens().count(prompt)
        if not counted or estimate < _DROPPED_MINIMUM or counted * _DROPPED_RATIO >= estimate:
            return
        if self._window is None:
            raise ContextTooLong(
                f"The server counted {counted:,} tokens in a prompt of about {estimate:,}, so it seems to have cut it. "
                "Raise its context length or choose a shorter `context=`. "
                "If it did read all, give that length as `window=`."
            )
        self._chat.note_once("The server counts far fewer tokens than it is sent. Check that `window=` is right.")

    def _reply(self, completion: Completion, stop: Sequence[str]) -> Reply:
        hide = partial(self._chat.endpoint.hide, in_reply=True)
        answer, tagged = split_thinking(hide(completion.content))
        thinking = "\n\n".join(filter(None, [hide(completion.reasoning).strip(), tagged]))
        answer, status = answer.strip(), completion.status
        if status == "cut_off" and self._thinking_tokens and answer == completion.content.strip() and not thinking:
            return Reply("", status, answer)  # The template opened the thinking, and the model never closed it.
        # Stop strings are applied here and never sent: a server would let them fire inside the thinking.
        if ends := [answer.index(string) for string in stop if string and string in answer]:
            answer = answer[: min(ends)].rstrip()
            status = "ok" if status == "cut_off" else status
        return Reply(answer, status, thinking)
