"""A run's errors, each with the passage that shows the right answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from longfic.errors import LongficError
from longfic.runs.results import DataChanged, Result, reopen


@dataclass(frozen=True)
class Mistakes:
    run: str
    records: list[dict[str, Any]]
    remark: str = ""


def find_mistakes(run: Result, name: str, texts: Mapping[str, str], remark: str) -> Mistakes:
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


def evidence_texts(run: Result) -> tuple[Mapping[str, str], str]:
    """The books that the run's offsets point into, or nothing and the reason: a run holds no book."""
    if not any(run.task.evidence(row) for row in run.rows):
        return {}, ""
    try:
        return reopen(run).texts, ""
    except DataChanged:
        return {}, "No evidence is shown, because the data has changed since this run."
    except LongficError as error:
        return {}, f"No evidence is shown, because the books could not be read. {error}"
