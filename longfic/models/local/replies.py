"""A local model's replies: how many tokens each may take, and what those tokens say."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from longfic.models.answers import read_reply
from longfic.models.budget import THINKING_TOKENS
from longfic.models.local.prompts import PlainPrompts, control_tokens
from longfic.models.local.tokens import Job, Tokens
from longfic.models.protocols import GenerationRequest, Reply, Usage
from longfic.models.thinking import split_thinking

if TYPE_CHECKING:
    from longfic.models.local.engine import Engine


class Replies:
    """Reads generated tokens. `opening` is what the chat template writes before them, and may open the thinking."""

    def __init__(self, tokenizer: Any, end_tokens: Collection[int], opening: str) -> None:
        self._tokenizer, self._end_tokens = tokenizer, end_tokens
        self._lead = "" if split_thinking(opening + "answer")[0].endswith("answer") else "<think>"
        if not opening:  # Plain text that goes on with "Let me see" is no thinking.
            self._lead = "<think></think>"
        self._controls = control_tokens(tokenizer)

    def finished(self, tokens: list[int], stop: Sequence[str]) -> bool:
        return tokens[-1] in self._end_tokens or (bool(stop) and self.read(tokens, stop).status == "ok")

    def read(self, tokens: list[int], stop: Sequence[str]) -> Reply:
        ended = tokens[-1] in self._end_tokens
        # Special tokens stay until the split: some models mark their thinking with them.
        reply = read_reply(
            self._lead + self._tokenizer.decode(tokens[:-1] if ended else tokens), stop, cut_off=not ended
        )
        return Reply(self._plain(reply.text), reply.status, self._plain(reply.thinking))

    def _plain(self, text: str) -> str:
        for control in self._controls:
            text = text.replace(control, "")
        return text.strip()


class Writer:
    """Generates replies. Without `thinking_tokens`, a reply that shows thinking gets a budget for it."""

    def __init__(self, engine: "Engine", prompts: PlainPrompts, thinking_tokens: int | None) -> None:
        self._engine, self._prompts, self._thinking_tokens = engine, prompts, thinking_tokens
        self._thinks = False  # Until it does, no memory is set aside for thinking. This changes no reply.

    def generate(self, requests: Sequence[GenerationRequest]) -> Iterator[tuple[int, Reply]]:
        pending = {index: self._prompts.prompt(each.context, each.question) for index, each in enumerate(requests)}
        while pending:
            indices, knew = list(pending), self._thinks
            jobs = [self._job(requests[index], pending[index]) for index in indices]
            for place, tokens in self._engine.generate(jobs):
                index = indices[place]
                reply = self._replies.read(tokens, requests[index].stop)
                if self._thinking_tokens is None and not knew and _needs_budget(reply):
                    self._thinks = True
                    break
                yield index, replace(reply, usage=Usage(len(pending.pop(index)), 0, len(tokens)))

    def _job(self, request: GenerationRequest, prompt: Tokens) -> Job:
        extra = self._thinking_tokens or 0
        if self._thinks:
            limit = self._engine.limit
            extra = min(THINKING_TOKENS, max(0, limit - len(prompt) - request.max_tokens)) if limit else THINKING_TOKENS

        def finished(tokens: list[int]) -> bool:
            at_limit = self._thinks and len(tokens) == request.max_tokens
            if at_limit and not _needs_budget(self._replies.read(tokens, request.stop)):
                return True
            return self._replies.finished(tokens, request.stop)

        return Job(prompt, request.max_tokens + extra, finished)

    @cached_property
    def _replies(self) -> Replies:
        return Replies(self._engine.checkpoint.tokenizer, self._engine.end_tokens, self._prompts.reply_opening())


def _needs_budget(reply: Reply) -> bool:
    return reply.status == "cut_off" and bool(reply.thinking)
