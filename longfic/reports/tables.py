"""A report's tables. The page and the CSV files show the same ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from longfic.books.catalog import catalog
from longfic.runs.asking import context_of, told_apart, way_of
from longfic.runs.results import Result
from longfic.runs.task import Row


@dataclass(frozen=True)
class Table:
    title: str
    records: Sequence[Mapping[str, Any]]
    percents: tuple[str, ...] = ()  # Columns of fractions that the page shows in per cent.
    bar: str | None = None  # A column to draw, with `ci_low` and `ci_high` as its interval.
    folded: bool = False
    chance: float | None = None  # Drawn across the bars, or across the chart of this table.
    remark: str = ""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(key for record in self.records for key in record))


def score_table(runs: Sequence[Result], names: Sequence[str]) -> Table:
    titles = list(dict.fromkeys(score.title for run in runs for score in run.headline))
    records = [
        {
            "run": name,
            "n": len(run.records),
            run.score.title: run.score.value,
            "ci_low": run.score.low,
            "ci_high": run.score.high,
            **{score.title: score.value for score in run.headline[1:]},
        }
        for name, run in zip(names, runs, strict=True)
    ]
    return Table("Scores", records, (*titles, "ci_low", "ci_high"), titles[0], chance=runs[0].task.chance(runs[0].rows))


def count_table(runs: Sequence[Result], names: Sequence[str]) -> Table:
    """How many questions each run has, and has right, at each level and on each kind of book."""
    records = []
    for name, run in zip(names, runs, strict=True):
        scores: dict[str, list[float]] = {}
        for row, score in zip(run.rows, run.row_scores, strict=True):
            for part in _parts(row):
                scores.setdefault(part, []).append(score)
        record: dict[str, Any] = {"run": name}
        for part, own in sorted(scores.items()):
            right = {f"{part} right": int(sum(own))} if run.score.key == "accuracy" else {}
            record |= {**right, f"{part} n": len(own)}
        if scores:
            records.append(record)
    return Table("Counts by level and kind of book", records, folded=len(records) > 12)


def _parts(row: Row) -> list[str]:
    level = [f"level {row['level']}"] if "level" in row else []
    return [*level, "well known" if row["well_known"] else "little known"] if "well_known" in row else level


def reply_table(runs: Sequence[Result], names: Sequence[str]) -> Table:
    """Only for runs with replies that gave no clean answer, or with evidence that was cut."""
    counted = [kind for kind in runs[0].counts if any(run.counts[kind] for run in runs)]
    records = [
        {"run": name, **{kind.replace("_", " "): run.counts[kind] for kind in counted}}
        for name, run in zip(names, runs, strict=True)
        if any(run.counts.values())
    ]
    return Table("Replies and contexts to check", records)


def book_of(run: Result, row: Row) -> str:
    return row.get("book_id") or run.task.group(row)


def book_table(runs: Sequence[Result], names: Sequence[str]) -> Table:
    scores: dict[str, dict[str, list[float]]] = {}
    fame: dict[str, dict[str, str]] = {}
    for name, run in zip(names, runs, strict=True):
        for row, score in zip(run.rows, run.row_scores, strict=True):
            scores.setdefault(book := book_of(run, row), {}).setdefault(name, []).append(score)
            fame[book] = {"well known": "yes" if row["well_known"] else "no"} if "well_known" in row else {}
    records = [
        {
            "book": book,
            "title": catalog()[book].title if book in catalog() else "",
            **fame[book],
            "n": max(map(len, found.values())),
            **{name: fmean(found[name]) if name in found else None for name in names},
        }
        for book, found in scores.items()
    ]
    if not any(record["title"] for record in records):
        records = [{key: value for key, value in record.items() if key != "title"} for record in records]
    return Table("By book", records, tuple(names), folded=len(records) > 12)


def length_table(runs: Sequence[Result], scores: Table) -> Table:
    """Only for models that ran with two or more contexts. A `model` is one set of weights, asked in one way."""
    records = [
        {
            "model": model,
            "context": context_of(run),
            "tokens": round(run.seen["tokens"]),
            "share of book": run.seen["share"],
            **({"evidence seen": run.seen["evidence"]} if "evidence" in run.seen else {}),
            "score": record[scores.bar or ""],
            "ci_low": record["ci_low"],
            "ci_high": record["ci_high"],
        }
        for run, model, record in zip(runs, _models(runs), scores.records, strict=True)
        if "tokens" in run.seen
    ]
    records = [a for a in records if any(a["model"] == b["model"] and a["context"] != b["context"] for b in records)]
    records.sort(key=lambda each: (each["model"], each["context"].partition(":")[0], each["tokens"]))
    percents = ("share of book", "evidence seen", "score", "ci_low", "ci_high")
    return Table("By context length", records, percents, folded=True, chance=scores.chance)


def _models(runs: Sequence[Result]) -> list[str]:
    """A name for each run that is the same for runs that differ only in their context."""
    setups = [{key: value for key, value in run.setup.items() if key not in ("context", "tokenizer")} for run in runs]
    stems = [f"{run.setup['model']}, {way_of(run)}" for run in runs]
    return told_apart(stems, setups)


def signature_table(runs: Sequence[Result], names: Sequence[str]) -> Table:
    records = [{"run": name, "signature": run.signature} for name, run in zip(names, runs, strict=True)]
    return Table("Signatures", records, folded=True)


def ranking_tables(ranking: Mapping[str, Any]) -> list[Table]:
    strengths = [
        {key: each.get(key) for key in ("system", "score", "ci_low", "ci_high")} for each in ranking["ranking"]
    ]
    kappas = {(a, b): each["kappa"] for each in ranking["agreement"] for a, b in _both_ways(each["a"], each["b"])}
    raters = sorted({a for a, _ in kappas})
    # A rater's name is the user's text, and may be any other column's name but the empty one.
    matrix = [{"": a, **{b: kappas.get((a, b)) for b in raters}} for a in raters]
    return [
        Table("Bradley-Terry ranking (log strength)", strengths, bar="score"),
        Table("Agreement (Cohen's kappa)", matrix),
        Table("Agreement by pair", ranking["agreement"], ("agreement",), folded=True),
    ]


def _both_ways(a: str, b: str) -> list[tuple[str, str]]:
    return [(a, b), (b, a)]
