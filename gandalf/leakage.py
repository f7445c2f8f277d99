"""The leakage report: the same questions under old and new names, with and without the book."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gandalf.benchmark import BENCHMARK
from gandalf.check import CHOICES
from longfic.books.passages.context import Policy
from longfic.errors import LongficError
from longfic.files.writing import write_text
from longfic.registry import pick
from longfic.runs.comparing import Gap, gaps
from longfic.runs.planning import Consent, confirm_cost
from longfic.runs.questions import open_questions
from longfic.runs.results import Result
from longfic.runs.running import open_system, run_systems
from longfic.runs.systems import Settings

# The runs are: old names without the book, and with it; then the same for new names.
_OVER_CHANCE = {
    "memory: no book over chance, under old names": 0,
    "memory that survives renaming: no book over chance, under new names": 2,
}
_CONTRASTS = {
    "memory of names: old names over new, without the book": (0, 2),
    "reading: the book over no book, under new names": (3, 2),
    "old names over new, with the book": (1, 3),
    "the book over no book, under old names": (1, 0),
}


@dataclass(frozen=True)
class Leakage:
    runs: list[Result]
    gaps: dict[str, list[Gap]]


def measure_leakage(
    model: str,
    config: str,
    books: Sequence[str] | None,
    limit: int | None,
    settings: Settings,
    folder: Path,
    consent: Consent,
) -> Leakage:
    """`settings` has the context that stands for the book, and the new names' seed."""
    config = pick("config to rename", config, ("Name2Desc", "Desc2Name"))
    if settings.context == Policy("none"):
        raise LongficError("The report sets a context against none, so give one such as retrieve:4000 or full.")
    old = open_questions(BENCHMARK, config, books=books, limit=limit)
    new = open_questions(BENCHMARK, f"{config}-Rep", books=books, options={"seed": settings.seed}, limit=limit)
    work = [
        (questions, open_system(model, questions, replace(settings, context=context, seed=seed)))
        for questions, seed in ((old, 0), (new, settings.seed))
        for context in (Policy("none"), settings.context)
    ]
    confirm_cost(work, folder, consent)
    runs = run_systems(work, folder)
    found = {name: gaps(runs[place], 1 / CHOICES) for name, place in _OVER_CHANCE.items()}
    return Leakage(runs, found | {name: gaps(runs[a], runs[b]) for name, (a, b) in _CONTRASTS.items()})


def fresh_seed(folder: Path) -> int:
    """A seed that nobody has published, kept in the folder so that the same command resumes."""
    path = folder / "leakage-seed.txt"
    if not path.is_file():
        write_text(path, f"{1 + secrets.randbelow(10**9)}\n")
    try:
        return int(path.read_bytes())
    except ValueError:
        raise LongficError(f"{path} should hold one whole number. Delete it, or give --seed.") from None
