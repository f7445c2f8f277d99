"""Running a system over questions, book by book, with every prediction kept as it is made."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from longfic.books.passages.context import Policy
from longfic.errors import LongficError
from longfic.files.journal import open_journal, read_journal
from longfic.models.specs import is_language_model
from longfic.progress import note, progress
from longfic.registry import pick
from longfic.runs.language import LanguageSystem
from longfic.runs.questions import Questions
from longfic.runs.results import FORMAT, VERSION, Run, run_path
from longfic.runs.systems import BaselineSystem, Cost, Outcome, Settings, System
from longfic.runs.task import Row, Task
from longfic.workers import has_workers, spread


def open_system(spec: str, task: Task, settings: Settings) -> System:
    if (own := task.system(spec, settings)) is not None:
        return own
    if settings.model_options:
        raise LongficError(f"--model-option does not apply to the model {spec}.")
    if is_language_model(spec):
        return LanguageSystem.of(spec, task, settings)
    name = pick("model", spec, [*task.baselines, "hf:NAME_OR_PATH", "openai:NAME"])
    baseline = task.baselines[name]
    settings.model.given(name)
    if settings.answer_by:
        raise LongficError(f"--answer-by does not apply to the baseline {name}.")
    context = (settings.context or Policy("full")) if baseline.reads_book else Policy("none")
    return BaselineSystem(name, baseline, task, context, settings.seed)


def run_all(work: Sequence[tuple[Questions, System]], folder: Path) -> list[Run]:
    """Each resumes the run in the folder that has its signature.

    All are checked first, so that the last one's refusal does not come after hours on the others.
    """
    signatures = [_signature(questions, system) for questions, system in work]
    for (questions, system), signature in zip(work, signatures, strict=True):
        if not run_path(folder, signature).exists():
            system.check(questions.rows, questions.texts)
    return [
        _run(*each, signature, run_path(folder, signature)) for each, signature in zip(work, signatures, strict=True)
    ]


def _run(questions: Questions, system: System, signature: Mapping[str, str], path: Path) -> Run:
    header = {"format": FORMAT, "version": VERSION, "signature": signature, "rows": len(questions.rows)}
    numbers = {row["id"]: number for number, row in enumerate(questions.rows)}
    with open_journal(path, header | {"selection": questions.selection}) as journal:
        if journal.records:
            note(f"{path} has {len(journal.records):,} of {len(numbers):,} predictions already.")
        jobs = _Jobs(questions, system, journal.records)
        title = f"{signature['config']}, {signature['model']}"
        with progress(title, len(numbers), done=len(journal.records), unit="row") as advance:
            for row, outcome in jobs.outcomes():
                journal.add({"id": row["id"], "number": numbers[row["id"]], **outcome, "row": row})
                advance(1)
        return Run(signature, questions.selection, [journal.records[key] for key in numbers], path)


def dry_run(questions: Questions, system: System, folder: Path) -> dict[str, Any]:
    """What the run has still to spend. Nothing is written, no weights load and no server is called."""
    signature = _signature(questions, system)
    system.check(questions.rows, questions.texts)
    path = run_path(folder, signature)
    done = read_journal(path, FORMAT, VERSION)[1] if path.is_file() and path.stat().st_size else {}
    jobs = _Jobs(questions, system, done)
    costs = []
    with progress("Counting tokens", len(jobs), unit="book") as advance:
        for _, cost in spread(_cost, jobs):
            costs.append(astuple(cost))
            advance(1)
    total = Cost(*map(sum, zip(*costs, strict=True)))
    names = {key: signature[key] for key in ("benchmark", "config", "model", "context")}
    return {**names, "rows": len(questions.rows), "done": len(done), **vars(total)}


def _signature(questions: Questions, system: System) -> dict[str, str]:
    if system.context.kind != "none" and questions.builder.texts is None:
        raise LongficError(
            f"The rows of {questions.builder.config_name} point into no book, so they take no --context."
        )
    return {**questions.signature, "context": str(system.context), **system.signature(questions.rows)}


@dataclass(frozen=True)
class _Job:
    system: System
    rows: Sequence[Row]
    text: str


class _Jobs(Sequence[_Job]):
    """The unanswered rows, a job a book. A book's text is read when its job is taken."""

    def __init__(self, questions: Questions, system: System, done: Mapping[str, object]) -> None:
        self._texts, self._system = questions.texts, system
        left = ((group, [row for row in rows if row["id"] not in done]) for group, rows in questions.groups.items())
        self._groups = [(group, rows) for group, rows in left if rows]

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, index: Any) -> Any:
        group, rows = self._groups[index]
        return _Job(self._system, rows, "" if self._system.context.kind == "none" else self._texts[group])

    def outcomes(self) -> Iterator[tuple[Row, Outcome]]:
        # In this process each outcome is kept as it comes; a worker hands over a book's together.
        batches = spread(_predict_all, self) if has_workers() else enumerate(map(_predict, self))
        for number, outcomes in batches:
            for index, outcome in outcomes:
                yield self._groups[number][1][index], outcome


def _predict(job: _Job) -> Iterator[tuple[int, Outcome]]:
    return job.system.predict(job.rows, job.text)


def _predict_all(job: _Job) -> list[tuple[int, Outcome]]:
    return list(_predict(job))


def _cost(job: _Job) -> Cost:
    return job.system.cost(job.rows, job.text)
