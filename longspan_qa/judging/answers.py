"""Systems' answers, gathered by question from stored runs and from users' own files."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from longfic.books.selection import Chosen
from longfic.errors import LongficError
from longfic.files.digests import shuffled
from longfic.files.journal import journal_format
from longfic.registry import pick
from longfic.runs.own_predictions import read_own_predictions
from longfic.runs.questions import Questions, open_questions
from longfic.runs.results import FORMAT, Run, finished_run, run_files
from longfic.runs.task import Row
from longspan_qa.benchmark import BENCHMARK

# The parts of a signature that change with the questions, so that they do not tell systems apart.
_OF_THE_DATA = ("benchmark", "config", "split", "data", "rows", "prompt", "option")


@dataclass(frozen=True)
class Answered:
    row: Row
    answers: dict[str, str]  # By system.


@dataclass(frozen=True)
class Answers:
    config: str
    questions: list[Answered]
    runs: Sequence[Run]

    @cached_property
    def texts(self) -> Mapping[str, str]:
        alike = {run.signature["rows"]: run for run in self.runs}
        texts: list[Any] = [_reopened(run).texts for run in alike.values()]
        return ChainMap(*texts)


def gather_answers(paths: Sequence[Path], config: str | None = None, limit: int | None = None) -> Answers:
    """A file that is no run holds a user's own answers, to the questions of the first run."""
    if limit is not None and limit < 1:
        raise LongficError(f"--limit must be 1 or more, not {limit}.")
    if absent := [path for path in paths if not path.exists()]:
        raise LongficError(f"There is no {absent[0]}. `longfic longspan_qa answer` makes the runs to give here.")
    files = run_files(paths)
    own = [path for path in files if journal_format(path) != FORMAT]
    runs = _of_one_config([run for path in files if path not in own and (run := finished_run(path, paths))], config)
    systems = list(zip(_names(runs), runs, strict=True))
    for path in own:
        name = str(path) if sum(other.stem == path.stem for other in own) > 1 else path.stem
        systems.append((name, read_own_predictions(path, _reopened(runs[0]))))
    questions: dict[str, Answered] = {}
    for name, run in systems:
        for row, answer in zip(run.rows, run.predictions, strict=True):
            known = questions.setdefault(row["id"], Answered(row, {}))
            if known.row != row or known.answers.setdefault(name, answer) != answer:
                differing = "question" if known.row != row else f"answer of {name} to"
                raise LongficError(
                    f"{run.path} has another {differing} {row['id']} than an earlier run. Name the runs to use."
                )
    kept = set(shuffled(questions, "limit")[:limit])
    return Answers(runs[0].signature["config"], [each for key, each in questions.items() if key in kept], runs)


def _of_one_config(runs: Sequence[Run], config: str | None) -> list[Run]:
    # NoCha's claims are true or false, which leaves nothing to judge.
    ours = [run for run in runs if run.signature["benchmark"] == BENCHMARK.name and run.signature["config"] != "nocha"]
    configs = sorted({run.signature["config"] for run in ours})
    if not ours:
        raise LongficError(
            "There is no finished longspan_qa run with written answers here. `longfic longspan_qa answer` makes one. "
            "Your own answers need one beside them too, which names their questions."
        )
    if config is None and len(configs) > 1:
        raise LongficError(f"These runs answer {' and '.join(configs)}. Choose one with --config.")
    chosen = pick("config among these runs called", config or configs[0], configs)
    return [run for run in ours if run.signature["config"] == chosen]


def _names(runs: Sequence[Run]) -> list[str]:
    """`MODEL @ CONTEXT`, which stays the same when a run is added, then any setting that tells two such apart."""
    plain = [f"{run.signature['model']} @ {run.signature['context']}" for run in runs]
    names = []
    for name, run in zip(plain, runs, strict=True):
        alike = [other.signature for other_name, other in zip(plain, runs, strict=True) if other_name == name]
        settings = [
            f"{key} {value}"
            for key, value in run.signature.items()
            if key.partition(".")[0] not in _OF_THE_DATA and any(other.get(key) != value for other in alike)
        ]
        names.append(", ".join([name, *settings]))
    return names


def _reopened(run: Run) -> Questions:
    signature, selection = run.signature, run.selection
    books = selection["books"] and [
        Chosen(book["id"], book["file"] and Path(book["file"]), book["cast"] and Path(book["cast"]))
        for book in selection["books"]
    ]
    questions = open_questions(
        BENCHMARK, signature["config"], signature["split"], books, selection["options"], selection["limit"]
    )
    if questions.signature["rows"] != signature["rows"]:
        raise LongficError(f"The questions or books of {run.path} have changed since it was made. Answer them again.")
    return questions
