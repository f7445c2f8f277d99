"""A run's result: its predictions, their signature, and the scores that follow from them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import datasets

from longfic.books.selection import Chosen
from longfic.errors import LongficError
from longfic.files.journal import Record
from longfic.models.protocols import Usage
from longfic.registry import find_benchmark
from longfic.runs.questions import Questions, open_questions
from longfic.runs.replies import unanswered
from longfic.runs.task import Row, Task


@dataclass(frozen=True)
class Score:
    """One score, with its 95% interval if it has one."""

    key: str  # In `Result.scores`.
    title: str
    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, repr=False)
class Result:
    """A finished run. Each record holds its row, so it is scored without model or data, in any later release."""

    setup: Mapping[str, str]  # What was run: the keys and values of the signature.
    selection: Mapping[str, Any]  # The books, options and limit that build its rows again.
    records: Sequence[Record]
    task: Task = field(compare=False)
    path: Path | None = None  # Where it is stored, if it is.

    def __repr__(self) -> str:
        names = " ".join(self.setup[key] for key in ("benchmark", "config", "model"))
        return f"<Result {names}: {self.score.key} {self.score.value:.3f} on {len(self.records):,} rows>"

    @property
    def signature(self) -> str:
        """Names the data, the model and every setting that can change a prediction. Cite it with a score."""
        return signature_text(self.setup)

    @cached_property
    def scores(self) -> dict[str, Any]:
        """The metric's flat dict."""
        return self.task.score(self.rows, self.answers)

    @cached_property
    def headline(self) -> list[Score]:
        """The scores that a table shows, the main one first."""
        scores, shown = self.scores, list[Score]()
        for key, title in self.task.headline.items():
            if key in scores:
                prefix = "" if not shown and f"{key}_ci_low" not in scores else f"{key}_"
                ends = (scores.get(f"{prefix}ci_low"), scores.get(f"{prefix}ci_high"))
                shown.append(Score(key, title, scores[key], *ends))
        return shown

    @property
    def score(self) -> Score:
        """The main score."""
        return self.headline[0]

    @cached_property
    def predictions(self) -> datasets.Dataset:
        """A row a question: its columns, the `prediction`, its `score` from 0 to 1, and any written `replies`."""
        rows = []
        for record, score in zip(self.records, self.row_scores, strict=True):
            replies = [each["reply"] for each in record.get("requests", ()) if "reply" in each]
            rows.append({**record["row"], "prediction": record["prediction"], "score": score, "replies": replies})
        # A server can send half of a surrogate pair, which Arrow refuses.
        return datasets.Dataset.from_list(json.loads(json.dumps(rows, ensure_ascii=False).encode(errors="replace")))

    @property
    def rows(self) -> list[Row]:
        return [record["row"] for record in self.records]

    @property
    def answers(self) -> list[Any]:
        """Each row's prediction."""
        return [record["prediction"] for record in self.records]

    @cached_property
    def row_scores(self) -> list[float]:
        """Each row's main score, from 0 to 1."""
        return [next(iter(self.task.row_scores(each["row"], each["prediction"]).values())) for each in self.records]

    @cached_property
    def counts(self) -> dict[str, int]:
        """Replies that gave no clean answer or no count of tokens, and rows whose evidence did not fit."""
        statuses = Counter(map(_status, self._requests))
        return {status: statuses[status] for status in ("refused", "cut_off", "unparseable", "empty", "failed")} | {
            "unverified": sum(request.get("unverified", False) for request in self._requests),
            "evidence_cut": sum(each.get("seen", {}).get("evidence_cut", False) for each in self.records),
        }

    @cached_property
    def unanswered(self) -> list[dict[str, str]]:
        """The `id`, `cause` and any `error` of each question that counts as wrong for want of a final reply."""
        doubtful = (each for each in self.records if any(_status(one) != "ok" for one in each.get("requests", ())))
        return [found for record in doubtful if (found := unanswered(record, self.task.prompts(record["row"])))]

    @cached_property
    def usage(self) -> dict[str, int]:
        """The `prompt_tokens`, the `cached_tokens` among them and the `output_tokens`, as the model counted them."""
        return asdict(sum((Usage(**request["usage"]) for request in self._requests if "usage" in request), Usage()))

    @property
    def _requests(self) -> list[Record]:
        return [request for record in self.records for request in record.get("requests", ())]

    @cached_property
    def seen(self) -> dict[str, float]:
        """Means over the rows: `tokens` of the book, its `share`, and how often all the `evidence` was among them."""
        seen = [record.get("seen", {}) for record in self.records]
        values = {key: [each[key] for each in seen if key in each] for key in ("tokens", "share", "evidence")}
        return {key: sum(column) / len(column) for key, column in values.items() if column}

    @property
    def data_key(self) -> tuple[str, ...]:
        """Equal for two results on the same questions."""
        return tuple(self.setup[key] for key in ("benchmark", "config", "rows"))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            **{key: self.setup[key] for key in ("benchmark", "config", "split", "model")},
            "scores": self.scores,
            "counts": self.counts,
            "unanswered": self.unanswered,
            "usage": self.usage,
            "seen": self.seen,
            "signature": self.signature,
            "predictions": self.path and str(self.path),
        }


def _status(request: Record) -> str:
    """Version 1 of the format has no status `empty`."""
    is_empty = request["status"] in ("ok", "unparseable") and not request.get("reply", "none").strip()
    return "empty" if is_empty else request["status"]


class DataChanged(LongficError):
    """A stored run's rows are no longer the ones that its selection builds."""


def reopen(result: Result) -> Questions:
    """Build a result's questions again, for their books: a result holds offsets, not texts."""
    setup, chosen = result.setup, result.selection
    benchmark = find_benchmark(setup["benchmark"])
    books = chosen["books"] and [Chosen.restored(each) for each in chosen["books"]]
    only, limit = chosen.get("only"), chosen["limit"]
    questions = open_questions(
        benchmark, setup["config"], setup["split"], books, chosen["options"], None if only else limit
    )
    questions = questions.narrowed(only, limit)
    if questions.signature["rows"] != setup["rows"]:
        raise DataChanged(f"The questions or books of {result.path or setup['model']} have changed since it was made.")
    return questions


def way_in(setup: Mapping[str, str]) -> str:
    """The way of answering: a signature's `prompt` without the digest of the wording."""
    return setup["prompt"].rsplit("-", 1)[0]


def signature_text(setup: Mapping[str, str]) -> str:
    return "|".join(f"{key}:{value}" for key, value in setup.items())
