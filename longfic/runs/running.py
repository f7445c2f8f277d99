"""Running systems on questions, with every prediction kept as it is made."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from longfic.books.passages.context import Policy
from longfic.errors import ContextTooLong, LongficError
from longfic.files.journal import Record, stored_records
from longfic.models.specs import backends, is_language_model
from longfic.progress import note
from longfic.registry import find_benchmark, pick
from longfic.runs.functions import FunctionSystem
from longfic.runs.language import LanguageSystem
from longfic.runs.loop import ask, still_to_ask, total_cost
from longfic.runs.questions import Questions
from longfic.runs.results import Result
from longfic.runs.stored import FORMAT, VERSION, open_run, run_path
from longfic.runs.systems import NO_CONTEXT, BaselineSystem, Cost, Item, Outcome, Settings, System
from longfic.workers import has_workers


@dataclass(frozen=True, kw_only=True)
class DryRun(Cost):
    """What a run has still to spend."""

    setup: Mapping[str, str]
    rows: int
    done: int

    def to_dict(self) -> dict[str, Any]:
        names = {key: self.setup[key] for key in ("benchmark", "config", "split", "model", "context")}
        return {**names, "rows": self.rows, "done": self.done, **vars(self + Cost())}


def open_system(model: Any, questions: Questions, settings: Settings) -> System:
    """The system for a baseline's name, a spec, a transformers model in memory or a function."""
    if isinstance(model, str):
        if settings.name:
            raise LongficError(f"`name=` is for a function or a model in memory, and {model} has a name.")
        return _named_system(model, questions, settings)
    if hasattr(model, "state_dict"):
        if has_workers():
            raise LongficError("A model in memory runs in this process. Leave out `jobs=` and `cluster=`.")
        return _language_system(model, questions, settings)
    if not callable(model):
        raise LongficError(f"`model=` must be a name, a transformers model or a function, not {model!r:.60}.")
    return FunctionSystem.of(model, settings, _default_context(questions))


def _default_context(questions: Questions) -> Policy:
    return Policy("full") if questions.builder.spec.is_about_books else NO_CONTEXT


def _language_system(model: Any, questions: Questions, settings: Settings) -> System:
    settings = replace(settings, context=settings.context or _default_context(questions))
    return LanguageSystem.of(model, settings, questions.task.LIKELIHOOD)


def _named_system(spec: str, questions: Questions, settings: Settings) -> System:
    task, own = questions.task, find_benchmark(questions.builder.NAME).systems
    if own and (system := resolve_name(own)(spec, task, settings)) is not None:
        return system
    if is_language_model(spec):
        return _language_system(spec, questions, settings)
    name = pick("model", spec, [*task.baselines, *(f"{prefix}:NAME" for prefix in backends())])
    settings.only(name)
    context = (settings.context or Policy("full")) if task.baselines[name].reads_book else NO_CONTEXT
    return BaselineSystem(name, task, context, settings.seed)


def run_systems(work: Sequence[tuple[Questions, System]], folder: Path | None) -> list[Result]:
    """Run each system on its questions, resuming any run in the folder that has the same signature.

    All are checked first, so that the last one's refusal does not come after hours on the others.
    """
    setups = [_setup(questions, system) for questions, system in work]
    for (questions, system), setup in zip(work, setups, strict=True):
        if not (folder and run_path(folder, setup).exists()):
            _check(questions, system)
    return [_run(*each, setup, folder) for each, setup in zip(work, setups, strict=True)]


def _run(questions: Questions, system: System, setup: Mapping[str, str], folder: Path | None) -> Result:
    numbers = {row["id"]: number for number, row in enumerate(questions.rows)}

    def record(item: Item, outcome: Outcome) -> Record:
        return {"number": numbers[item.id], **outcome, "row": item.row}

    with open_run(folder, setup, questions.selection, len(numbers)) if folder else nullcontext() as journal:
        if journal and journal.records:
            done = len(numbers) - len(still_to_ask(questions.items, journal.records))
            note(f"{journal.path} has {done:,} of {len(numbers):,} predictions already.")
        records = ask(system, questions.items, questions.texts, journal, f"{setup['config']}, {setup['model']}", record)
    return Result(setup, questions.selection, records, questions.task, journal.path if journal else None)


def dry_run(questions: Questions, system: System, folder: Path | None) -> DryRun:
    """Count what the run has still to spend. No run is written, no weights load and no server is called."""
    setup = _setup(questions, system)
    _check(questions, system)
    left = still_to_ask(questions.items, stored_records(run_path(folder, setup), FORMAT, VERSION) if folder else {})
    cost = total_cost(system, left, questions.texts)
    return DryRun(**vars(cost), setup=setup, rows=len(questions.rows), done=len(questions.rows) - len(left))


def _check(questions: Questions, system: System) -> None:
    try:
        system.check(questions.items, questions.texts)
    except ContextTooLong as error:
        if system.context.kind != "full" or questions.builder.spec.has_contexts:
            raise
        raise ContextTooLong(
            f'{error} `fit=True` keeps only the books that fit, and `context="none"` gives none.'
        ) from None


def _setup(questions: Questions, system: System) -> dict[str, str]:
    if system.context.kind != "none" and questions.builder.texts is None:
        raise LongficError(
            f"The rows of {questions.builder.config_name} point into no book, so they take no `context=`."
        )
    return {**questions.signature, "context": str(system.context), **system.signature(questions.items)}
