"""Runs on disk: the format `longfic-run`, and finding runs among files and folders."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.files.journal import Journal, journal_format, open_journal, read_journal
from longfic.progress import note
from longfic.registry import find_benchmark
from longfic.runs.results import Result

FORMAT = "longfic-run"
VERSION = 2

# A result, or the path of a run, of a folder of runs or of a file of predictions.
Source = Result | str | PathLike[str]


def run_path(folder: Path, setup: Mapping[str, str]) -> Path:
    """The file for a signature. Other settings give another file, so they never meet these predictions."""
    model = re.split(r"[/\\]", setup["model"].rstrip("/\\"))[-1][-40:]
    words = (setup["benchmark"], setup["config"], model, setup["context"], digest(setup)[:10])
    return folder / (re.sub(r"[^\w.-]+", "-", "_".join(words)) + ".jsonl")


def open_run(
    folder: Path, setup: Mapping[str, str], selection: Mapping[str, Any], rows: int
) -> AbstractContextManager[Journal]:
    """Start or resume a run's file."""
    header = {"format": FORMAT, "version": VERSION, "signature": setup, "rows": rows, "selection": selection}
    return open_journal(run_path(folder, setup), header)


def store(result: Result, folder: Path) -> Result:
    with open_run(folder, result.setup, result.selection, len(result.records)) as journal:
        for record in result.records:
            journal.add(record)
    return replace(result, path=journal.path)


def read_run(path: Path) -> Result:
    header, records = read_journal(path, FORMAT, VERSION)
    # A row of several prompts has a record of its first replies before it has a prediction.
    records = {key: record for key, record in records.items() if None not in record.get("requests", ())}
    if len(records) < header["rows"]:
        raise LongficError(
            f"{path} has {len(records):,} of its {header['rows']:,} predictions. The run that began it finishes it."
        )
    if damaged := [key for key, record in records.items() if not {"number", "row", "prediction"} <= record.keys()]:
        raise LongficError(f"{path}: the record {damaged[0]!r} lacks its number, row or prediction.")
    setup, ordered = header["signature"], sorted(records.values(), key=lambda each: each["number"])
    task = find_benchmark(setup["benchmark"]).open_task(setup["config"])
    return Result(setup, header["selection"], ordered, task, path)


def find_runs(sources: Iterable[Source | Iterable[Source]]) -> tuple[list[Result], list[Path]]:
    """The finished runs among the sources, and the named files that are no runs.

    A run that is only found in a folder is left out, with a note, if it is unfinished or damaged.
    """
    results: dict[str, Result] = {}
    others: dict[Path, Path] = {}
    for source in flattened(sources):
        if isinstance(source, Result):
            found = [source]
        elif source.is_dir():
            found = list(_finished_runs(source))
        elif source.is_file() and journal_format(source) != FORMAT:
            others.setdefault(source.resolve(), source)
            continue
        else:
            found = [read_run(source)]
        for result in found:  # A result and its file are one run. Two that differ in any answer are two.
            results.setdefault(digest(result.setup, result.answers), result)
    return list(results.values()), list(others.values())


def flattened(sources: Iterable[Source | Iterable[Source]]) -> Sequence[Result | Path]:
    found: list[Result | Path] = []
    for source in sources:
        if isinstance(source, Result):
            found.append(source)
        elif isinstance(source, str | PathLike):
            found.append(Path(source).expanduser())
        elif isinstance(source, Iterable) and not isinstance(source, Mapping):
            found += flattened(source)
        else:
            raise LongficError(f"Give results, or the paths of runs, folders or predictions, not {source!r:.60}.")
    return found


def _finished_runs(folder: Path) -> Iterator[Result]:
    for path in sorted(folder.glob("*.jsonl")):
        try:
            if journal_format(path) == FORMAT:
                yield read_run(path)
        except LongficError as error:
            note(f"Left out: {error}")
