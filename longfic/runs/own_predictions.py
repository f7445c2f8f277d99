"""Predictions that were made elsewhere, as a result like any other."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.files.tables import read_table
from longfic.runs.questions import Questions
from longfic.runs.results import Result
from longfic.runs.stored import Source, find_runs

_COLUMNS = {"id": ("question id", "qid"), "prediction": ("predictions", "predicted", "pred", "output", "response")}
# The keys of a signature that name the questions. Options follow them.
_DATA_KEYS = ("benchmark", "config", "split", "data", "rows", "seed", "option")


def own_result(source: Path | Mapping[str, Any], asked: Questions | Result, name: str | None = None) -> Result:
    """Score a file, or a mapping from id to prediction, on some questions or on those of another result.

    Every question needs exactly one prediction: a score on the easier half would not be this benchmark's.
    """
    if isinstance(source, Path):
        title, name = str(source), name or f"file:{source.name}"
        given = [(f"{source}, line {line}", row["id"], row["prediction"]) for line, row in read_table(source, _COLUMNS)]
    else:
        title, name = "The mapping", name or "predictions"
        given = [(f"The prediction for {key!r}", key, _plain(value)) for key, value in source.items()]
    rows = {row["id"]: row for row in asked.rows}
    folded = {key.casefold(): key for key in rows}
    predictions: dict[str, Any] = {}
    places: dict[str, str] = {}
    for place, typed, value in given:
        typed = str(typed).strip()
        key = typed if typed in rows else folded.get(typed.casefold())
        if key is None:
            raise LongficError(
                f"{place}: {typed!r} is not among the ids, such as {next(iter(rows))!r}. "
                "Give the same `config=`, `split=`, `books=` and `limit=` as the predictions were made for."
            )
        if key in places:
            raise LongficError(f"{place}: {key!r} has a prediction on {places[key].rpartition(', ')[2]} too.")
        try:
            predictions[key], places[key] = asked.task.read_prediction(rows[key], value), place
        except LongficError as error:
            raise LongficError(f"{place}: {error}") from None
    if missing := [key for key in rows if key not in predictions]:
        raise LongficError(
            f"{title} has no prediction for {len(missing):,} of {len(rows):,} questions, such as {missing[0]!r}. "
            "Add them (an empty one counts as wrong), or narrow the questions with `books=` or `split=`."
        )
    whole = asked.setup if isinstance(asked, Result) else asked.signature
    setup = {key: value for key, value in whole.items() if key.partition(".")[0] in _DATA_KEYS}
    setup |= {"context": "unknown", "model": name, "revision": digest(predictions)[:8], "prompt": "unknown"}
    records = [
        {"id": key, "number": number, "prediction": predictions[key], "row": row}
        for number, (key, row) in enumerate(rows.items())
    ]
    return Result(setup, asked.selection, records, asked.task)


def gather_results(sources: Iterable[Source | Iterable[Source]]) -> list[Result]:
    """The runs among the sources. Any other file holds predictions for the questions of those runs."""
    results, files = find_runs(sources)
    return results + [own_result(path, _only_questions(results, path), _name(path, files)) for path in files]


def _only_questions(results: Sequence[Result], path: Path) -> Result:
    if len({result.data_key for result in results}) != 1:
        beside = "the runs beside it are on several sets of questions" if results else "there is no run beside it"
        raise LongficError(
            f"{path} is not a longfic run, and {beside}. For your own predictions, score them with `benchmark=` and "
            "`config=`; `out=` then stores them as a run."
        )
    return results[0]


def _name(path: Path, files: Sequence[Path]) -> str:
    return f"file:{path if sum(other.name == path.name for other in files) > 1 else path.name}"


def _plain(value: Any) -> Any:
    """A NumPy or torch value as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value
