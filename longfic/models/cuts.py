"""Some servers cut a long prompt and answer as if they had read it. Their count of its tokens gives them away."""

import math
from collections.abc import Callable
from threading import Lock

from longfic.models.protocols import ContextTooLong, GenerationRequest, Tokenizer
from longfic.models.tokens import EstimatedTokens, fewest_tokens

__all__ = ["PADDING", "TEMPLATE_TOKENS", "CutCheck"]

TEMPLATE_TOKENS = 100  # Kept free for the server's chat template, which can't be seen from here.
PADDING = "\n(That is the end of the question.)"
_PADDING_TOKENS = 4  # At least.
_TOKENIZER_SHARE = 0.95
_SLACK_TOKENS = 50
_CACHE_BLOCK_TOKENS = 256  # A cache holds whole blocks, so some of the context is read again.
_WINDOW_STEP = 1_024
_NEAR_TOKENS = 4  # Ollama keeps 2,051 tokens of a window of 4,096.


class CutCheck:
    """Compares a server's counts with ours. Shared by threads."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._contexts: dict[int, tuple[int, int]] = {}
        self._read: set[int] = set()  # Contexts that the server has counted in full.
        self._no_limits: set[int] = set()  # Counts that the server has gone beyond.
        self._lock = Lock()

    def tokens(self, request: GenerationRequest) -> int:
        """Our count of a prompt's tokens."""
        return self._sizes(request)[0]

    def lacks_context(self, request: GenerationRequest, counted: int) -> bool:
        """Whether the count is that of little more than the question, in a context that was never counted in full."""
        return self._is_question_only(request, counted) and hash(request.context) not in self._read

    def verify(
        self, request: GenerationRequest, counted: int, max_tokens: int, count_padded: Callable[[], int | None]
    ) -> bool:
        """Whether the count shows that all was read. Raises ContextTooLong if it shows a cut.

        `count_padded` gives the server's count for the same request with PADDING after it.
        """
        expected, fewest = self._sizes(request)
        if self._is_question_only(request, counted) and hash(request.context) in self._read:
            return False  # Some releases of Ollama count only what their cache didn't hold.
        if counted < fewest:
            raise self._error(counted, expected)
        # A smaller cut hides in the error of our count, but stops at a round number that a longer prompt can't pass.
        agrees = math.isclose(counted, expected, rel_tol=0.01, abs_tol=_SLACK_TOKENS)
        if not agrees and counted not in self._no_limits and (_is_round(counted) or _is_round(counted + max_tokens)):
            padded = count_padded()
            if padded and padded < counted + _PADDING_TOKENS and not self._is_question_only(request, padded):
                raise self._error(counted, expected, ", and no more in a longer one")
            self._no_limits.add(counted)
        self._read.add(hash(request.context))
        return True

    def _is_question_only(self, request: GenerationRequest, counted: int) -> bool:
        most = 2 * EstimatedTokens().count(request.question) + TEMPLATE_TOKENS + _CACHE_BLOCK_TOKENS
        fits_question = fewest_tokens(request.question) - _SLACK_TOKENS <= counted <= most
        return fits_question and counted < self._sizes(request)[1] and not _is_round(counted)

    def _sizes(self, request: GenerationRequest) -> tuple[int, int]:
        """Our count of a prompt, and the lowest that a server could give for all of it."""
        with self._lock:
            if (key := hash(request.context)) not in self._contexts:
                self._contexts[key] = self._count(request.context)
            context, question = self._contexts[key], self._count(request.question)
        return context[0] + question[0], context[1] + question[1] - _SLACK_TOKENS

    def _count(self, text: str) -> tuple[int, int]:
        tokens = self._tokenizer.count(text)
        is_estimate = isinstance(self._tokenizer, EstimatedTokens)
        return tokens, fewest_tokens(text) if is_estimate else int(tokens * _TOKENIZER_SHARE)

    def _error(self, counted: int, expected: int, more: str = "") -> ContextTooLong:
        is_estimate = isinstance(self._tokenizer, EstimatedTokens)
        doubt = "" if is_estimate else f" If {self._tokenizer.name} isn't its tokenizer, leave `tokenizer=` out."
        return ContextTooLong(
            f"The server counted {counted:,} tokens in a prompt of about {expected:,}{more}, so it has cut the prompt. "
            f"Raise its context length (in Ollama, OLLAMA_CONTEXT_LENGTH) or choose a shorter `context=`.{doubt}"
        )


def _is_round(tokens: int) -> bool:
    return tokens > _NEAR_TOKENS and (tokens + _NEAR_TOKENS) % _WINDOW_STEP <= 2 * _NEAR_TOKENS
