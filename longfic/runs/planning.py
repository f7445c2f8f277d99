"""Decisions before anything is spent: which books fit a model, and whether a costly run is meant."""

from collections.abc import Callable, Sequence
from pathlib import Path

from longfic.books.passages.context import Excerpts
from longfic.errors import ContextTooLong, LongficError
from longfic.progress import note
from longfic.runs.language import LanguageSystem
from longfic.runs.prompts import needed_tokens
from longfic.runs.questions import Questions
from longfic.runs.running import dry_run
from longfic.runs.systems import System

# A served run with more input tokens than this needs the user's consent.
COSTLY_TOKENS = 50_000_000
# More than any question and its choices take.
_QUESTION_TOKENS = 5000
# Whether to go on, or a function that is told the cost and says so.
Consent = bool | Callable[[str], bool]


def fitting_texts(questions: Questions, systems: Sequence[System]) -> list[str]:
    """The ids of the texts whose context fits every language model's window."""
    models = [system for system in systems if isinstance(system, LanguageSystem)]
    kept = list(questions.groups)
    if not models or any(system.model.window is None for system in models):
        raise LongficError("`fit=True` needs a language model whose window is known. For a served one, give `window=`.")
    for system in models:
        count, prompts = system.model.tokenizer.count, (each for item in questions.items for each in item.prompts)
        room = (system.model.window or 0) - needed_tokens(prompts, system.answer_by, count)
        if system.context.kind != "none" and not system.context.tokens:
            kept = [key for key in kept if Excerpts(questions.texts[key], system.context, count).find().tokens <= room]
        if not kept:
            raise ContextTooLong(f"None of the books fits the {max(room, 0):,} tokens that the model has room for.")
    note(f"{questions.builder.config_name}: {len(kept):,} of {len(questions.groups):,} books fit.")
    return kept


def confirm_cost(work: Sequence[tuple[Questions, System]], folder: Path | None, consent: Consent) -> None:
    """Stop a served run of very many tokens, unless the user agrees to it."""
    served = [each for each in work if isinstance(each[1], LanguageSystem) and each[1].is_served]
    if consent is True or sum(_most_tokens(*each) for each in served) <= COSTLY_TOKENS:
        return
    costs = [dry_run(*each, folder) for each in served]
    total, distinct = sum(each.input_tokens for each in costs), sum(each.distinct_tokens for each in costs)
    told = f"This run sends {total:,} input tokens, of which a prefix cache would read {distinct:,}."
    if total > COSTLY_TOKENS and not (callable(consent) and consent(told)):
        raise LongficError(
            f"{told} Give `yes=True` to send them, or choose less with `limit=`, `books=` or `context=`."
        )


def _most_tokens(questions: Questions, system: System) -> float:
    """An upper limit that needs no book to be read."""
    if system.context.kind != "none" and not system.context.tokens:
        return float("inf")
    return (system.context.tokens + _QUESTION_TOKENS) * sum(len(item.prompts) for item in questions.items)
