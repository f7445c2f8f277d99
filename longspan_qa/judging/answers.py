"""Systems' answers, gathered by question from stored runs and from users' own files."""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import shuffled
from longfic.progress import note
from longfic.registry import pick
from longfic.runs.own_predictions import own_result
from longfic.runs.results import Result, reopen
from longfic.runs.stored import find_runs
from longfic.runs.task import Row
from longfic.wording import amount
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
    runs: Sequence[Result]

    @cached_property
    def texts(self) -> Mapping[str, str]:
        alike = {run.setup["rows"]: run for run in self.runs}
        texts: list[Any] = [reopen(run).texts for run in alike.values()]
        return ChainMap(*texts)


def gather_answers(paths: Sequence[Path], config: str | None = None, limit: int | None = None) -> Answers:
    """A file that is no run holds a user's own answers, to the questions of the first run."""
    if limit is not None and limit < 1:
        raise LongficError(f"--limit must be 1 or more, not {limit}.")
    if absent := [path for path in paths if not path.exists()]:
        raise LongficError(f"There is no {absent[0]}. `longfic longspan_qa answer` makes the runs to give here.")
    found, own = find_runs(paths)
    runs = _of_one_config(found, config)
    systems = list(zip(_names(runs), runs, strict=True))
    for path in own:
        name = str(path) if sum(other.stem == path.stem for other in own) > 1 else path.stem
        systems.append((name, own_result(path, runs[0])))
    questions: dict[str, Answered] = {}
    for name, run in systems:
        if missing := {each["id"] for each in run.unanswered}:
            lacking = amount(len(missing), "question")
            note(f"{name} has no answer to {lacking}, and is left out there. Its command retries.")
        for row, answer in zip(run.rows, run.answers, strict=True):
            if row["id"] in missing:
                continue
            known = questions.setdefault(row["id"], Answered(row, {}))
            if known.row != row or known.answers.setdefault(name, answer) != answer:
                differing = "question" if known.row != row else f"answer of {name} to"
                raise LongficError(
                    f"{run.path} has another {differing} {row['id']} than an earlier run. Name the runs to use."
                )
    kept = set(shuffled(questions, "limit")[:limit])
    return Answers(runs[0].setup["config"], [each for key, each in questions.items() if key in kept], runs)


def _of_one_config(runs: Sequence[Result], config: str | None) -> list[Result]:
    # NoCha's claims are true or false, which leaves nothing to judge.
    ours = [run for run in runs if run.setup["benchmark"] == BENCHMARK.name and run.setup["config"] != "nocha"]
    configs = sorted({run.setup["config"] for run in ours})
    if not ours:
        raise LongficError(
            "There is no finished longspan_qa run with written answers here. `longfic longspan_qa answer` makes one. "
            "Your own answers need one beside them too, which names their questions."
        )
    if config is None and len(configs) > 1:
        raise LongficError(f"These runs answer {' and '.join(configs)}. Choose one with --config.")
    chosen = pick("config among these runs called", config or configs[0], configs)
    return [run for run in ours if run.setup["config"] == chosen]


def _names(runs: Sequence[Result]) -> list[str]:
    """`MODEL @ CONTEXT`, which stays the same when a run is added, then any setting that tells two such apart."""
    plain = [f"{run.setup['model']} @ {run.setup['context']}" for run in runs]
    names = []
    for name, run in zip(plain, runs, strict=True):
        alike = [other.setup for other_name, other in zip(plain, runs, strict=True) if other_name == name]
        settings = [
            f"{key} {value}"
            for key, value in run.setup.items()
            if key.partition(".")[0] not in _OF_THE_DATA and any(other.get(key) != value for other in alike)
        ]
        names.append(", ".join([name, *settings]))
    return names
