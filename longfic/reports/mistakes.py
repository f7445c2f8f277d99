"""A run's errors, each with the passage that shows the right answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from longfic.books.selection import Chosen
from longfic.errors import LongficError
from longfic.registry import find_benchmark
from longfic.runs.questions import open_questions
from longfic.runs.results import Run


@dataclass(frozen=True)
class Mistakes:
    run: str
    records: list[dict[str, Any]]
    remark: str = ""


def find_mistakes(run: Run, name: str, texts: Mapping[str, str], remark: str) -> Mistakes:
    """Every row that scored below full marks."""
    records = []
    for record, score in zip(run.records, run.row_scores, strict=True):
        if score < 1:
            row = record["row"]
            asked, answered, right = run.task.explain(row, record["prediction"])
            book = run.task.group(row)
            passages = [texts[book][start:end] for start, end in run.task.evidence(row)] if texts else []
            answers = {"question": asked, "answered": answered, "right": right, "score": score}
            records.append({"book": book, "id": row["id"], **answers, "evidence": "\n\n[...]\n\n".join(passages)})
    return Mistakes(name, records, remark)


def evidence_texts(run: Run) -> tuple[Mapping[str, str], str]:
    """The books that the run's offsets point into, or nothing and the reason: a run holds no book."""
    if not any(run.task.evidence(row) for row in run.rows):
        return {}, ""
    names, chosen = run.signature, run.selection
    try:
        books = chosen["books"] and [Chosen.restored(each) for each in chosen["books"]]
        benchmark = find_benchmark(names["benchmark"])
        again = open_questions(benchmark, names["config"], names["split"], books, chosen["options"], chosen["limit"])
    except LongficError as error:
        return {}, f"No evidence is shown, because the books could not be read. {error}"
    if again.signature["rows"] != names["rows"]:
        return {}, "No evidence is shown, because the data has changed since this run."
    return again.texts, ""
