"""What a report shows, gathered from runs and rankings."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from longfic.errors import LongficError
from longfic.files.journal import journal_format
from longfic.files.text import read_text
from longfic.progress import note
from longfic.reports import tables
from longfic.reports.mistakes import Mistakes, evidence_texts, find_mistakes
from longfic.reports.tables import Table
from longfic.runs.results import FORMAT, Run, labels, read_run

RANKING = {"format": "longfic-ranking", "version": 1}


@dataclass(frozen=True)
class Section:
    title: str
    tables: list[Table]
    remarks: list[str]
    lengths: Table | None = None
    mistakes: list[Mistakes] = field(default_factory=list)


def gather(paths: Sequence[Path]) -> list[Section]:
    """A section for each set of questions, and one for each ranking."""
    alike: dict[tuple[str, ...], list[Run]] = {}
    rankings = []
    for path, is_named in dict(_files(paths)).items():
        try:
            if path.suffix.lower() == ".json":
                rankings.append(_ranking(path))
            elif is_named or journal_format(path) == FORMAT:
                run = read_run(path)
                alike.setdefault(tuple(run.signature[key] for key in ("benchmark", "config", "rows")), []).append(run)
        except LongficError as error:
            if is_named:
                raise
            note(f"Left out: {error}")
    if not alike and not rankings:
        raise LongficError(f"There is no finished run or ranking in {', '.join(map(str, paths))}.")
    return [*(_runs(runs) for _, runs in sorted(alike.items())), *rankings]


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    for path in paths:
        if path.is_dir():
            yield from (
                (each.resolve(), False) for each in sorted(path.iterdir()) if each.suffix in (".json", ".jsonl")
            )
        else:
            yield path.resolve(), True


def _runs(runs: list[Run]) -> Section:
    runs.sort(
        key=lambda run: (run.signature["model"], run.signature["context"].split(":")[0], run.seen.get("tokens", 0))
    )
    first, names = runs[0], labels(runs)
    scores = tables.score_table(runs, names)
    own = [
        Table(f"{title}: {name}", records, folded=len(runs) > 1)
        for name, run in zip(names, runs, strict=True)
        for title, records in run.task.tables(run.rows, run.predictions).items()
    ]
    texts, remark = evidence_texts(first)
    if remark:
        note(remark)
    about = first.signature
    groups = len({first.task.group(row) for row in first.rows})
    size = f"{len(first.records):,} questions"
    size += f" on {groups:,} book{'s' * (groups > 1)}" if "book_id" in first.rows[0] else ""
    return Section(
        f"{about['benchmark']}: {about['config']}",
        [scores, tables.book_table(runs, names), *own, tables.signature_table(runs, names)],
        [f"Split {about['split']}, data version {about['data']}, {size}. Scores are in per cent, with 95% intervals."],
        tables.length_table(runs, scores),
        [find_mistakes(run, name, texts, remark) for name, run in zip(names, runs, strict=True)],
    )


def _ranking(path: Path) -> Section:
    try:
        ranking = json.loads(read_text(path))
        if all(ranking[key] == value for key, value in RANKING.items()):
            return Section(ranking["title"], tables.ranking_tables(ranking), list(ranking["warnings"]))
    except (json.JSONDecodeError, KeyError, TypeError):
        pass
    raise LongficError(f"{path} is not a {RANKING['format']} file of version {RANKING['version']}.")
