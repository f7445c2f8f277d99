"""What a report shows, gathered from runs and rankings."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.text import read_text
from longfic.progress import note
from longfic.reports import standard, tables
from longfic.reports.differences import difference_tables, differences
from longfic.reports.mistakes import Mistakes, evidence_texts, find_mistakes
from longfic.reports.tables import Table
from longfic.runs.asking import label, numbered, told_apart
from longfic.runs.own_predictions import gather_results
from longfic.runs.results import Result
from longfic.wording import amount

RANKING: dict[str, Any] = {"format": "longfic-ranking", "version": 1}


@dataclass(frozen=True)
class Section:
    title: str
    tables: list[Table]
    remarks: list[str]
    lengths: Table | None = None  # Drawn as a chart.
    mistakes: list[Mistakes] = field(default_factory=list)


def gather(sources: Sequence[Result | Path]) -> list[Section]:
    """A section for the standard evaluation, one for each other set of questions, and one for each ranking."""
    paths = [each for each in sources if isinstance(each, Path)]
    named = [path for path in paths if path.is_file() and _is_ranking(path)]
    found = [path for folder in paths if folder.is_dir() for path in sorted(folder.glob("*.json")) if _is_ranking(path)]
    alike: dict[tuple[str, ...], list[Result]] = {}
    results = gather_results(each for each in sources if each not in named)
    for result in results:
        if not standard.is_standard(result):
            alike.setdefault(result.data_key, []).append(result)
    lines = standard.lines_of([result for result in results if standard.is_standard(result)])
    rankings = [_ranking(path) for path in dict.fromkeys(path.resolve() for path in named + found)]
    if not results and not rankings:
        raise LongficError(f"There is no finished run or ranking in {', '.join(map(str, paths)) or 'what was given'}.")
    leading = [_standard(lines)] if lines else []
    return [*leading, *(_runs(runs) for _, runs in sorted(alike.items())), *rankings]


def _is_ranking(path: Path) -> bool:
    return path.suffix.lower() == ".json" and RANKING["format"] in read_text(path)


def _runs(runs: list[Result]) -> Section:
    runs.sort(key=lambda run: (run.setup["model"], run.setup["context"].split(":")[0], run.seen.get("tokens", 0)))
    names = numbered(told_apart([label(run) for run in runs], [run.setup for run in runs]))
    named, scores, about = dict(zip(names, runs, strict=True)), tables.score_table(runs, names), runs[0].setup
    own = [
        Table(f"{title}: {name}", records, folded=len(runs) > 1)
        for name, run in named.items()
        for title, records in run.task.tables(run.rows, run.answers).items()
    ]
    return Section(
        f"{about['benchmark']}: {about['config']}",
        [
            scores,
            tables.reply_table(runs, names),
            tables.count_table(runs, names),
            *difference_tables(differences(named), runs),
            tables.book_table(runs, names),
            *own,
            tables.signature_table(runs, names),
        ],
        _remarks(runs[0], f"Split {about['split']}, data version {about['data']}, {_size(runs[:1])}.", scores.chance),
        tables.length_table(runs, scores),
        _mistakes(named),
    )


def _standard(lines: standard.Lines) -> Section:
    named, scores = standard.named_runs(lines), standard.headline_table(lines)
    names, runs = list(named), list(named.values())
    versions = ", ".join(sorted({run.setup["data"] for run in runs}))
    return Section(
        "gandalf: Standard",
        [
            scores,
            tables.reply_table(runs, names),
            *standard.paired_tables(lines),
            tables.count_table(runs, names),
            standard.book_table(lines),
            tables.signature_table(runs, names),
        ],
        _remarks(runs[0], f"Data version {versions}, {_size(runs)}.", scores.chance),
        standard.length_table(lines),
        standard.by_line(lines, _mistakes(named)),
    )


def _size(runs: Sequence[Result]) -> str:
    """How many different questions the runs have, and on how many books."""
    rows = {row["id"]: row for run in runs for row in run.rows}
    books = len({row["book_id"] for row in rows.values() if "book_id" in row})
    return amount(len(rows), "question") + (f" on {amount(books, 'book')}" if books else "")


def _remarks(run: Result, data: str, chance: float | None) -> list[str]:
    guessing = "" if chance is None else f" The dashed line is chance, {100 * chance:.1f}."
    return [*filter(None, [run.task.summary]), f"{data} Scores are in per cent, with 95% intervals.{guessing}"]


def _mistakes(runs: Mapping[str, Result]) -> list[Mistakes]:
    """The books are opened once for each set of questions."""
    texts = {key: evidence_texts(run) for key, run in {run.data_key: run for run in runs.values()}.items()}
    for remark in dict.fromkeys(remark for _, remark in texts.values() if remark):
        note(remark)
    return [find_mistakes(run, name, *texts[run.data_key]) for name, run in runs.items()]


def _ranking(path: Path) -> Section:
    try:
        ranking = json.loads(read_text(path))
        if all(ranking[key] == value for key, value in RANKING.items()):
            return Section(ranking["title"], tables.ranking_tables(ranking), list(ranking["warnings"]))
    except (json.JSONDecodeError, KeyError, TypeError):
        pass
    raise LongficError(f"{path} is not a {RANKING['format']} file of version {RANKING['version']}.")
