"""A report's tables. The page and the CSV files show the same ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from longfic.books.catalog import catalog
from longfic.runs.results import Result


@dataclass(frozen=True)
class Table:
    title: str
    records: Sequence[Mapping[str, Any]]
    percents: tuple[str, ...] = ()  # Columns of fractions that the page shows in per cent.
    bar: str | None = None  # A column to draw, with `ci_low` and `ci_high` as its interval.
    folded: bool = False

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(key for record in self.records for key in record))


def score_table(runs: Sequence[Result], names: Sequence[str]) -> Table:
    titles = list(dict.fromkeys(score.title for run in runs for score in run.headline))
    counted = [kind for kind in runs[0].counts if any(run.counts[kind] for run in runs)]
    records = [
        {
            "run": name,
            "n": len(run.records),
            run.score.title: run.score.value,
            "ci_low": run.score.low,
            "ci_high": run.score.high,
            **{score.title: score.value for score in run.headline[1:]},
            **{kind.replace("_", " "): run.counts[kind] for kind in counted},
        }
        for name, run in zip(names, runs, strict=True)
    ]
    return Table("Scores", records, (*titles, "ci_low", "ci_high"), titles[0])


def book_table(runs: Sequence[Result], names: Sequence[str]) -> Table:
    scores: dict[str, dict[str, list[float]]] = {}
    for name, run in zip(names, runs, strict=True):
        for row, score in zip(run.rows, run.row_scores, strict=True):
            scores.setdefault(run.task.group(row), {}).setdefault(name, []).append(score)
    records = [
        {
            "book": book,
            **({"title": catalog()[book].title} if book in catalog() else {}),
            "n": len(found[names[0]]),
            **{name: fmean(values) for name, values in found.items()},
        }
        for book, found in scores.items()
    ]
    return Table("By book", records, tuple(names), folded=len(records) > 12)


def length_table(runs: Sequence[Result], scores: Table) -> Table:
    """Only for models that ran at two or more lengths."""
    records = [
        {
            "model": run.setup["model"],
            "context": run.setup["context"],
            "tokens": round(run.seen["tokens"]),
            "share of book": run.seen["share"],
            **({"evidence seen": run.seen["evidence"]} if "evidence" in run.seen else {}),
            "score": record[scores.bar or ""],
            "ci_low": record["ci_low"],
            "ci_high": record["ci_high"],
        }
        for run, record in zip(runs, scores.records, strict=True)
        if "tokens" in run.seen
    ]
    records = [a for a in records if any(a["model"] == b["model"] and a["context"] != b["context"] for b in records)]
    records.sort(key=lambda each: (each["model"], each["context"].partition(":")[0], each["tokens"]))
    percents = ("share of book", "evidence seen", "score", "ci_low", "ci_high")
    return Table("By context length", records, percents, folded=True)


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
