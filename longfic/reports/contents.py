"""What a report shows, gathered from runs and rankings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.text import read_text
from longfic.progress import note
from longfic.reports import tables
from longfic.reports.mistakes import Mistakes, evidence_texts, find_mistakes
from longfic.reports.tables import Table
from longfic.runs.own_predictions import gather_results
from longfic.runs.results import Result, labels

RANKING: dict[str, Any] = {"format": "longfic-ranking", "version": 1}


@dataclass(frozen=True)
class Section:
    title: str
    tables: list[Table]
    remarks: list[str]
    lengths: Table | None = None
    mistakes: list[Mistakes] = field(default_factory=list)


def gather(sources: Sequence[Result | Path]) -> list[Section]:
    """A section for each set of questions, and one for each ranking."""
    paths = [each for each in sources if isinstance(each, Path)]
    named = [path for path in paths if path.is_file() and _is_ranking(path)]
    found = [path for folder in paths if folder.is_dir() for path in sorted(folder.glob("*.json")) if _is_ranking(path)]
    alike: dict[tuple[str, ...], list[Result]] = {}
    for result in gather_results(each for each in sources if each not in named):
        alike.setdefault(result.data_key, []).append(result)
    rankings = [_ranking(path) for path in dict.fromkeys(path.resolve() for path in named + found)]
    if not alike and not rankings:
        raise LongficError(f"There is no finished run or ranking in {', '.join(map(str, paths)) or 'what was given'}.")
    return [*(_runs(runs) for _, runs in sorted(alike.items())), *rankings]


def _is_ranking(path: Path) -> bool:
    return path.suffix.lower() == ".json" and RANKING["format"] in read_text(path)


def _runs(runs: list[Result]) -> Section:
    runs.sort(key=lambda run: (run.setup["model"], run.setup["context"].split(":")[0], run.seen.get("tokens", 0)))
    first, names = runs[0], labels(runs)
    scores = tables.score_table(runs, names)
    own = [
        Table(f"{title}: {name}", records, folded=len(runs) > 1)
        for name, run in zip(names, runs, strict=True)
        for title, records in run.task.tables(run.rows, run.answers).items()
    ]
    texts, remark = evidence_texts(first)
    if remark:
        note(remark)
    about = first.setup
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
