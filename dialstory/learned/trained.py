"""The baselines that learn from stories, and `--model-option train=BOOKS`, which gives them a training split."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from dialstory.benchmark import BENCHMARK
from dialstory.builder import DialStory
from dialstory.learned import ranker, retrieval
from longfic.books.passages.context import Policy
from longfic.data.options import read_options
from longfic.errors import LongficError
from longfic.files.digests import digest, file_digest
from longfic.runs.systems import Cost, Outcome, Settings
from longfic.runs.task import Row

_CODE = ("ranker.py", "ranker_weights.json", "retrieval.py", "trained.py")


@dataclass(frozen=True)
class TrainedSystem:
    """Without `books`, the ranker has its shipped weights, and retrieval draws on the stories that it is given."""

    name: str
    config: str
    books: str

    @classmethod
    def of(cls, name: str, config: str, settings: Settings) -> "TrainedSystem":
        settings.model.given(name)
        if settings.answer_by:
            raise LongficError(f"`answer_by=` does not apply to the baseline {name}.")
        return cls(name, config, read_options(name, {"train": ""}, settings.model_options)["train"])

    @property
    def context(self) -> Policy:
        return Policy("none")

    def signature(self, rows: Sequence[Row]) -> Mapping[str, str]:
        code = digest([file_digest(Path(__file__).with_name(name)) for name in _CODE])[:8]
        signature = {"model": self.name, "revision": code, "prompt": "none"}
        if self.books:
            training = _training_rows(self.config, self.books)
            if both := sorted({row["book_id"] for row in rows} & {row["book_id"] for row in training}):
                raise LongficError(f"Book {both[0]} would be both trained on and scored. Score another split.")
            signature["train"] = f"{len(training)}-{digest(training)[:8]}"
        return signature

    def check(self, rows: Sequence[Row], texts: Mapping[str, str]) -> None:
        pass

    def cost(self, rows: Sequence[Row], text: str) -> Cost:
        return Cost()

    def predict(self, rows: Sequence[Row], text: str) -> Iterator[tuple[int, Outcome]]:
        if self.books:
            predictions: Iterable[Any] = map(_trained(self.config, self.books), rows)
        else:
            predictions = BENCHMARK.task_class(self.config).baselines[self.name].predict(rows, text, 0)
        return enumerate({"prediction": prediction} for prediction in predictions)


@lru_cache(maxsize=1)
def _training_rows(config: str, books: str) -> list[Row]:
    builder = DialStory(config, None if books.strip().lower() == "all" else books)
    if rows := list(builder.rows("train")):
        return rows
    raise builder.no_rows("train")


@lru_cache(maxsize=1)
def _trained(config: str, books: str) -> Callable[[Row], Any]:
    rows = _training_rows(config, books)
    if config.startswith("DialSpk"):
        return partial(ranker.rank, passes=ranker.train(rows))
    return retrieval.Retriever(list(retrieval.masked_turns(rows))).fill
