"""The likeliest first tokens after a plain prompt, from a server's `/completions`.

No chat template is needed, so a base model can be served. No log-probabilities of the prompt are asked for, since a
server would then read it again instead of using its prefix cache.
"""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from longfic.models.chat import Chat
from longfic.models.completions import Completion, read_usage
from longfic.models.dialect import Marks
from longfic.models.failures import Unsupported

if TYPE_CHECKING:
    from openai import OpenAI

TOP_TOKENS = 20  # The most that vLLM gives by default.
_SPACES = " ▁Ġ"  # Some servers send a token's space as its vocabulary writes it.


@dataclass
class FirstTokens(Chat):
    """Retries and fails as a chat does."""

    def _send(self, client: "OpenAI", context: str, question: str, max_tokens: int, marks: Marks) -> Completion:
        body = {"prompt": context + question, "max_tokens": 1, "temperature": 0, "logprobs": TOP_TOKENS}
        completion = self._post(client, body)
        if not completion.top_tokens and not self._answered:
            way_out = "Leave `answer_by=` out, and the model writes a letter instead."
            raise Unsupported("gives no log-probabilities.", way_out)
        self._answered += 1
        self._working = True
        return completion

    def _create(self, client: "OpenAI", body: dict[str, Any]) -> str:
        return client.post("/completions", cast_to=str, body={"model": self.model, **body})

    def _completion(self, data: dict[str, Any]) -> Completion:
        found = data["choices"][0].get("logprobs") or {}
        if found.get("content"):  # llama.cpp answers as for a chat.
            top = [(each["token"], each["logprob"]) for each in found["content"][0]["top_logprobs"]]
        else:
            top = list(((found.get("top_logprobs") or [None])[0] or {}).items())
        kept = tuple((str(token), float(score)) for token, score in top if score is not None)
        return Completion("", "ok", usage=read_usage(data.get("usage") or {}), top_tokens=kept)


def letter_scores(completion: Completion, count: int) -> tuple[float | None, ...]:
    """The log-probability of each of the first letters, with or without a space. None if it isn't among the top."""
    best = {token.lstrip(_SPACES): score for token, score in sorted(completion.top_tokens, key=lambda each: each[1])}
    return tuple(best.get(letter) for letter in ascii_uppercase[:count])
