"""A run's predictions with their signature, and the scores that follow from them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.files.journal import Record, journal_format, read_journal
from longfic.progress import note
from longfic.registry import find_benchmark
from longfic.runs.task import Row, Task

FORMAT = "longfic-run"
VERSION = 1


@dataclass(frozen=True)
class Run:
    """Each record holds its row, so a run is scored without the model or the data, in any later release."""

    signature: Mapping[str, str]
    selection: Mapping[str, Any]
    records: Sequence[Record]
    path: Path | None = None

    @cached_property
    def task(self) -> Task:
        return find_benchmark(self.signature["benchmark"]).task_class(self.signature["config"])

    @property
    def rows(self) -> list[Row]:
        return [record["row"] for record in self.records]

    @property
    def predictions(self) -> list[Any]:
        return [record["prediction"] for record in self.records]

    @cached_property
    def scores(self) -> dict[str, Any]:
        return self.task.score(self.rows, self.predictions)

    @cached_property
    def row_scores(self) -> list[float]:
        """Each row's main score, from 0 to 1."""
        return [next(iter(self.task.row_scores(each["row"], each["prediction"]).values())) for each in self.records]

    @cached_property
    def counts(self) -> dict[str, int]:
        """Replies that gave no clean answer, and rows whose evidence did not fit."""
        statuses = Counter(request["status"] for record in self.records for request in record.get("requests", ()))
        counts = {status: statuses[status] for status in ("refused", "cut_off", "unparseable")}
        return counts | {"evidence_cut": sum(each.get("seen", {}).get("evidence_cut", False) for each in self.records)}

    @cached_property
    def seen(self) -> dict[str, float]:
        """Means over the rows: `tokens` of the book, its `share`, and how often all the `evidence` was among them."""
        seen = [record.get("seen", {}) for record in self.records]
        values = {key: [each[key] for each in seen if key in each] for key in ("tokens", "share", "evidence")}
        return {key: sum(column) / len(column) for key, column in values.items() if column}

    def unstored(self) -> "Run":
        return replace(self, path=None)

    def summary(self) -> dict[str, Any]:
        return {
            **{key: self.signature[key] for key in ("benchmark", "config", "split", "model")},
            "scores": self.scores,
            "counts": self.counts,
            "seen": self.seen,
            "signature": signature_text(self.signature),
            "predictions": self.path and str(self.path),
        }


def signature_text(signature: Mapping[str, str]) -> str:
    return "|".join(f"{key}:{value}" for key, value in signature.items())


def run_path(folder: Path, signature: Mapping[str, str]) -> Path:
    """Other settings give another file, so they never meet these predictions."""
    model = re.split(r"[/\\]", signature["model"].rstrip("/\\"))[-1][-40:]
    words = (signature["benchmark"], signature["config"], model, signature["context"], digest(signature)[:10])
    return folder / (re.sub(r"[^\w.-]+", "-", "_".join(words)) + ".jsonl")


def read_run(path: Path) -> Run:
    header, records = read_journal(path, FORMAT, VERSION)
    if len(records) < header["rows"]:
        raise LongficError(
            f"{path} has {len(records):,} of its {header['rows']:,} predictions. Its `longfic run` command finishes it."
        )
    if damaged := [key for key, record in records.items() if not {"number", "row", "prediction"} <= record.keys()]:
        raise LongficError(f"{path}: the record {damaged[0]!r} lacks its number, row or prediction.")
    return Run(
        header["signature"], header["selection"], sorted(records.values(), key=lambda each: each["number"]), path
    )


def finished_run(path: Path, named: Sequence[Path]) -> Run | None:
    """A run that was only found in a folder is left out, with a note, if it is unfinished or damaged."""
    try:
        return read_run(path)
    except LongficError as error:
        if path in named:
            raise
        note(f"Left out: {error}")
        return None


def run_files(paths: Iterable[Path]) -> list[Path]:
    """The files themselves, and the runs in each folder."""
    found = []
    for path in paths:
        inside = [each for each in sorted(path.glob("*.jsonl")) if journal_format(each) == FORMAT]
        if path.is_dir() and not inside:
            raise LongficError(f"{path} holds no runs.")
        found += inside or [path]
    return list(dict.fromkeys(found))


def labels(runs: Sequence[Run]) -> list[str]:
    """Short names that tell the runs apart: the model, and whatever else differs between runs of one model."""
    names = []
    for run in runs:
        alike = [each.signature for each in runs if each.signature["model"] == run.signature["model"]]
        varying = [key for key, value in run.signature.items() if any(each.get(key) != value for each in alike)]
        shown = [key for key in varying if key not in ("rows", "tokenizer", "prompt")] or varying
        names.append(", ".join([run.signature["model"], *(f"{key} {run.signature[key]}" for key in shown)]))
    return names
