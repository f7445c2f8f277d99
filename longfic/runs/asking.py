"""Prompts as a model is sent them, and its output as answers. `longfic run` and the lm-eval tasks share this."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Protocol

from longfic.books.passages.context import Policy
from longfic.models.protocols import ContextTooLong, Tokenizer
from longfic.runs.task import Prompt

# As lm-eval's `acc`; as its `acc_norm`, per character; by writing a letter.
ANSWER_BY = ("likelihood", "normalized", "letter")
# Enough for "The correct answer is B." and the words of a short choice.
LETTER_TOKENS = 32
# Between book and question, and for tokens that merge or split where the two meet.
_JOIN_TOKENS = 4


class Reader(Protocol):
    @property
    def tokenizer(self) -> Tokenizer: ...

    @property
    def window(self) -> int | None: ...


def as_context(excerpt: str) -> str:
    return f"{excerpt}\n\n" if excerpt else ""


def likeliest(prompt: Prompt, logprobs: Sequence[float], answer_by: str) -> int:
    if answer_by == "normalized":
        logprobs = [score / max(len(choice), 1) for score, choice in zip(logprobs, prompt.choices, strict=True)]
    return max(range(len(logprobs)), key=logprobs.__getitem__)


def output_tokens(prompt: Prompt, answer_by: str) -> int:
    """The most that the model may write."""
    if not prompt.choices:
        return prompt.max_tokens
    return LETTER_TOKENS if answer_by == "letter" else 0


def room_needed(prompt: Prompt, answer_by: str, count: Callable[[str], int]) -> int:
    """Tokens for question and answer."""
    answer = output_tokens(prompt, answer_by) or max(map(count, prompt.continuations))
    return count(prompt.render(answer_by == "letter")) + answer + _JOIN_TOKENS


def _too_long(book: str, policy: Policy, tokens: int, needed: int, window: int) -> ContextTooLong:
    """`needed` is for the longest question of any book, so that the advice holds for the whole run."""
    if needed >= window:
        return ContextTooLong(
            f"A question and its answer take {needed:,} tokens, and the model reads {window:,}. "
            "Use a model with a longer window."
        )
    problem = f"Book {book} has {tokens:,} tokens" if policy.kind == "full" else f"{policy} takes {tokens:,} tokens"
    room = window - needed
    return ContextTooLong(
        f"{problem}, and the model reads {window:,}, of which question and answer need up to {needed:,}. "
        f"Nothing is cut silently: the context head:{room}, tail:{room} or retrieve:{room} would fit."
    )


def check_window(
    books: Iterable[tuple[str, str]], prompts: Iterable[Prompt], policy: Policy, answer_by: str, model: Reader
) -> None:
    """Refuse a run in which some request would not fit. `books` gives ids and texts, and is read only for `full`."""
    if (window := model.window) is None:
        return
    count = cache(model.tokenizer.count)  # A book's questions share their choices.
    needed = max(room_needed(prompt, answer_by, count) for prompt in prompts)
    sizes = (
        ((book, model.tokenizer.count(text)) for book, text in books)
        if policy.kind == "full"
        else [("", policy.tokens)]
    )
    for book, tokens in sizes:
        if tokens + needed > window:
            raise _too_long(book, policy, tokens, needed, window)
