"""DialStory's own systems: a saved speaker model, and baselines trained on the books that the option `train` names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from dialstory.builder import DialStory
from dialstory.learned import ranker, retrieval
from dialstory.learned.saved import SavedSystem, saved_folder
from longfic.data.recipe import code_digest
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.options import read_options
from longfic.runs.systems import NO_CONTEXT, Item, Outcome, Settings, System, as_outcomes
from longfic.runs.task import Row, Task


def trained_system(spec: str, task: Task, settings: Settings) -> System | None:
    name = spec.strip().lower()
    if name not in task.baselines and (folder := saved_folder(spec)):
        settings.only(spec)
        return SavedSystem(folder, task.config)
    if name not in ("ranker", "retrieval") or name not in task.baselines or not settings.model_options:
        return None
    settings.only(name, "model_option")
    return TrainedSystem(name, task.config, read_options(name, {"train": ""}, settings.model_options)["train"])


@dataclass(frozen=True)
class TrainedSystem(System):
    name: str
    config: str
    books: str
    context = NO_CONTEXT

    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        training = _training_rows(self.config, self.books)
        if both := sorted({item.group for item in items} & {row["book_id"] for row in training}):
            raise LongficError(f"Book {both[0]} would be both trained on and scored. Score another split.")
        trained_on = f"{len(training)}-{digest(training)[:8]}"
        return {"model": self.name, "revision": code_digest(TrainedSystem)[:8], "prompt": "none", "train": trained_on}

    def predict(self, items: Sequence[Item], text: str) -> Iterator[tuple[int, Outcome]]:
        return as_outcomes(map(_trained(self.config, self.books), (item.row for item in items)))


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
