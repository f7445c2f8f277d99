"""Prompts as a model is sent them. `longfic run` and the lm-eval tasks share this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase

from longfic.books.passages.context import Policy
from longfic.errors import ContextTooLong
from longfic.models.letters import letter_question

# As lm-eval's `acc`; as its `acc_norm`, per character; by writing a letter; by the likeliest letter.
ANSWER_BY = ("likelihood", "normalized", "letter", "first-token")
LETTERED = ("letter", "first-token")
# Enough for "The correct answer is B." and the words of a short choice.
LETTER_TOKENS = 32
# Between book and question, and for tokens that merge or split where the two meet.
_JOIN_TOKENS = 4


@dataclass(frozen=True)
class Prompt:
    """One question to a model. Its answer is a choice's index (-1 for none) or, without choices, a text."""

    text: str
    choices: tuple[str, ...] = ()
    cue: str = "\nAnswer:"  # Follows the text where the model is to go on.
    max_tokens: int = 64
    stop: tuple[str, ...] = ()

    def render(self, answer_by: str) -> str:
        """The text that follows the context."""
        by_letter = answer_by in LETTERED and self.choices
        return letter_question(self.text, self.choices) if by_letter else self.text + self.cue

    def continuations(self, answer_by: str) -> tuple[str, ...]:
        """What is scored after the rendered text."""
        scored = ascii_uppercase[: len(self.choices)] if answer_by in LETTERED else self.choices
        return tuple(f" {each}" for each in scored)

    def output_tokens(self, answer_by: str) -> int:
        """The most that the model may write. 0 means that the choices are scored instead."""
        if not self.choices:
            return self.max_tokens
        return LETTER_TOKENS if answer_by == "letter" else 0

    def in_words(self, answer: int | str) -> str:
        return answer if isinstance(answer, str) else self.choices[answer]

    def solved(self, answer: int | str, answer_by: str) -> str:
        """The prompt with its answer, as an example before another."""
        said = chr(ord("A") + answer) if isinstance(answer, int) and answer_by in LETTERED else self.in_words(answer)
        return f"{self.render(answer_by)} {said}\n\n"

    def likeliest(self, logprobs: Sequence[float], answer_by: str) -> int:
        if answer_by == "normalized":
            logprobs = [score / max(len(choice), 1) for score, choice in zip(logprobs, self.choices, strict=True)]
        return max(range(len(logprobs)), key=logprobs.__getitem__)


def as_context(excerpt: str) -> str:
    return f"{excerpt}\n\n" if excerpt else ""


def needed_tokens(
    prompts: Iterable[Prompt], answer_by: str, count: Callable[[str], int], output_tokens: int = 0
) -> int:
    """The most tokens that a question and its answer take."""
    counted = cache(count)  # A book's questions share their choices.
    return _JOIN_TOKENS + max(
        counted(each.render(answer_by))
        + (output_tokens or each.output_tokens(answer_by) or max(map(counted, each.continuations(answer_by))))
        for each in prompts
    )


def check_window(
    books: Iterable[tuple[str, int]],
    prompts: Iterable[Prompt],
    policy: Policy,
    answer_by: str,
    count: Callable[[str], int],
    window: int,
    output_tokens: int = 0,
    advice: str = "",
) -> None:
    """Refuse a run in which some request would not fit. `books` gives ids and tokens, and is read only if need be.

    `output_tokens` takes the place of each prompt's own budget, and `advice` ends the message.
    """
    # For the longest question of any book, so that the advice holds for the whole run.
    needed = needed_tokens(prompts, answer_by, count, output_tokens)
    if needed >= window:
        raise ContextTooLong(
            f"A question and its answer take {needed:,} tokens, and the model reads {window:,}. "
            f"Use a model with a longer window.{advice}"
        )
    part = "Book" if policy.kind == "full" else f"{policy} of book"
    sizes = ((f"{part} {book} has", tokens) for book, tokens in books)
    for what, tokens in [(f"{policy} takes", policy.tokens)] if policy.tokens or policy.kind == "none" else sizes:
        if tokens > (room := window - needed):
            raise ContextTooLong(
                f"{what} {tokens:,} tokens, and the model reads {window:,}, of which question and answer need up to "
                f"{needed:,}. Nothing is cut silently: "
                f"the context head:{room}, tail:{room} or retrieve:{room} would fit.{advice}"
            )
