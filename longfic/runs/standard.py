"""Running the standard evaluation: GANDALF's `Standard` at every length that the model can read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from longfic.books.selection import Books
from longfic.errors import ContextTooLong, NoRows
from longfic.progress import note
from longfic.registry import find_benchmark, pick
from longfic.runs.language import LanguageSystem
from longfic.runs.lengths import StandardResult, tokens_of
from longfic.runs.questions import Questions, open_questions
from longfic.runs.running import open_system, run_systems
from longfic.runs.systems import Settings, System

BENCHMARK, CONFIG = "gandalf", "Standard"
# Every context fills this share of its length, so a smaller window need not wait for the rows to be built.
_LEAST_FILLED = 2 / 3


def plan_lengths(
    model: Any, typed: Sequence[str], books: Books | None, limit: int | None, settings: Settings
) -> tuple[list[tuple[Questions, System]], dict[str, str]]:
    """The runs to make, shortest first, and the reason for each length that is left out."""
    benchmark = find_benchmark(BENCHMARK)
    splits = benchmark.builder_class.CONFIGS[CONFIG].splits
    named = {pick("length", each, splits) for each in typed}
    work: list[tuple[Questions, System]] = []
    errors: dict[str, Exception] = {}
    system = None
    for length in (each for each in splits if each in named or not named):
        try:
            window = _window(system)
            if system and system.context.kind == "full" and window and window < _LEAST_FILLED * tokens_of(length):
                raise ContextTooLong(f"The model reads {window:,} tokens, too few for a text of {length}.")
            questions = open_questions(benchmark, CONFIG, length, books, {"seed": settings.seed}, limit)
            system = system or open_system(model, questions, settings)
            system.check(questions.items, questions.texts)
            work.append((questions, system))
        except (ContextTooLong, NoRows) as error:
            errors[length] = error
    if not work:
        raise next(iter(errors.values()))
    if errors:
        note(_why_not_run(errors, _window(system)))
    return work, {length: str(error).partition(" Nothing is cut")[0] for length, error in errors.items()}


def _window(system: System | None) -> int | None:
    return system.model.window if isinstance(system, LanguageSystem) else None


def _why_not_run(errors: Mapping[str, Exception], window: int | None) -> str:
    """One line for all lengths that are left out, by cause."""
    too_long = [length for length, error in errors.items() if isinstance(error, ContextTooLong)]
    empty = [length for length in errors if length not in too_long]
    causes = [f"{', '.join(empty)}, where these books have no questions"] if empty else []
    if too_long:
        reads = f"only {window:,} tokens" if window else "too few tokens"
        causes.append(f"{', '.join(too_long)}, since the model reads {reads}")
    return f"Not run: {'; '.join(causes)}."


def run_lengths(
    work: Sequence[tuple[Questions, System]], not_run: Mapping[str, str], folder: Path | None
) -> StandardResult:
    """A server whose window was not known may refuse a length. The longer ones are then not tried."""
    results = {}
    for place, (questions, system) in enumerate(work):
        try:
            [results[questions.split]] = run_systems([(questions, system)], folder)
        except ContextTooLong as error:
            if not results:
                raise
            note(f"Not run from {questions.split} on. {error}")
            not_run = {**{each.split: str(error) for each, _ in work[place:]}, **not_run}
            break
    return StandardResult(results, not_run)
