"""Scoring predictions that were made elsewhere."""

from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import file_digest
from longfic.files.tables import read_table
from longfic.runs.questions import Questions
from longfic.runs.results import Run

_COLUMNS = {"id": ("question id", "qid"), "prediction": ("predictions", "predicted", "pred", "output", "response")}


def read_own_predictions(path: Path, questions: Questions) -> Run:
    """Every question needs exactly one prediction: a score on the easier half would not be this benchmark's."""
    rows = {row["id"]: row for row in questions.rows}
    folded = {key.casefold(): key for key in rows}
    predictions: dict[str, tuple[int, Any]] = {}
    for line, values in read_table(path, _COLUMNS):
        typed = str(values["id"]).strip()
        key = typed if typed in rows else folded.get(typed.casefold())
        if key is None:
            raise LongficError(
                f"{path}, line {line}: {typed!r} is not among the ids, such as {next(iter(rows))!r}. "
                "Give the same `config=`, `split=`, `books=` and `limit=` as the predictions were made for."
            )
        if key in predictions:
            raise LongficError(f"{path}, line {line}: {key!r} has a prediction on line {predictions[key][0]} too.")
        try:
            predictions[key] = (line, questions.task.read_prediction(rows[key], values["prediction"]))
        except LongficError as error:
            raise LongficError(f"{path}, line {line}: {error}") from None
    if missing := [key for key in rows if key not in predictions]:
        raise LongficError(
            f"{path} has no prediction for {len(missing):,} of {len(rows):,} questions, such as {missing[0]!r}. "
            "Add them (an empty one counts as wrong), or narrow the questions with `books=` or `split=`."
        )
    origin = {
        "context": "unknown",
        "model": f"file:{path.name}",
        "revision": file_digest(path)[:8],
        "prompt": "unknown",
    }
    records = [{"id": key, "prediction": predictions[key][1], "row": row} for key, row in rows.items()]
    return Run(questions.signature | origin, questions.selection, records)
