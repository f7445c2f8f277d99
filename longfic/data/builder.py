"""The `datasets` builder that each benchmark extends."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from shutil import rmtree
from typing import Any, ClassVar

import datasets

from longfic.books.selection import Books, Chosen, select
from longfic.data.parts import Part, Row, prepare
from longfic.data.texts import Texts, context_readers, text_readers
from longfic.errors import LongficError, NoRows
from longfic.files.cache import cache_dir
from longfic.files.digests import digest
from longfic.options import Option, read_options
from longfic.registry import pick


@dataclass(frozen=True)
class Config:
    """One table of a benchmark: questions, which have an `id`, or the texts that they are about."""

    splits: tuple[str, ...]
    features: datasets.Features
    description: str
    texts: str | None = None  # The config whose `text` this one's `book_id` and offsets point into.
    options: Mapping[str, Option] = field(default_factory=dict)  # With their defaults. Every config also takes `seed`.
    takes_books: bool = True  # False where the rows are fixed upstream.
    by_default: bool = True  # False keeps it out of a run or build that names no config.
    unlicensed: tuple[str, ...] = ()  # The splits that hold data from a source that states no licence.
    task: str = ""  # Its `Task`, as `module:attribute`. Default: the benchmark's.
    in_demo: bool = False  # Whether a run that names no benchmark scores it.

    @property
    def has_questions(self) -> bool:
        return "id" in self.features

    @property
    def has_contexts(self) -> bool:
        """Whether each row holds its own text, as `context`. Parts keep each once, as the table `contexts`, ID."""
        return "context_id" in self.features

    @property
    def is_about_books(self) -> bool:
        """Whether its questions are about a text, which a model is then given by default."""
        return bool(self.texts) or self.has_contexts


class Builder(datasets.GeneratorBasedBuilder):
    """The base of every benchmark's builder. A subclass declares its configs and lists their `parts`."""

    NAME: ClassVar[str]
    # Raise it whenever a shipped book's rows change.
    VERSION: ClassVar[str]
    CONFIGS: ClassVar[Mapping[str, Config]]

    def __init__(self, config_name: str, books: Books | None = None, **options: Any) -> None:
        self.config_name = pick(f"{self.NAME} config", config_name, self.CONFIGS)
        self.spec = self.CONFIGS[self.config_name]
        self.options = read_options(f"{self.NAME} {self.config_name}", {"seed": 0, **self.spec.options}, options)
        if books is not None and not self.spec.takes_books:
            raise LongficError(f"{self.NAME} {self.config_name} is a fixed set, so books cannot be chosen for it.")
        self.books: list[Chosen] | None = None if books is None else select(books)
        self._parts = self.parts()
        self._open_cache(None)

    def _open_cache(self, only_split: str | None) -> None:
        """Choose the folder of the Arrow copy: that of one split, or of all."""
        self._only_split = only_split
        # datasets would otherwise serve its cache after a change of code, cast or selection.
        content = digest([part.key for part in self._parts], only_split)[:24]
        start = partial(super().__init__, cache_dir=str(cache_dir("datasets")), dataset_name=self.NAME, hash=content)
        try:
            start()
        except (ValueError, TypeError):  # Its description of an earlier copy is damaged.
            rmtree(cache_dir("datasets", self.NAME, self.config_name, self.VERSION, content), ignore_errors=True)
            start()

    @abstractmethod
    def parts(self) -> Sequence[Part]:
        """The parts of `config_name` for `books` (None: the default ones) and `options`. Reads no book."""

    def rows(self, split: str, *, with_contexts: bool = True, of_books: Collection[str] | None = None) -> Iterator[Row]:
        """With `of_books`, which are some of `book_ids`, no other book is built."""
        split = pick(f"{self.config_name} split", split, self.spec.splits)
        parts = [part for part in self._parts_in(split) if of_books is None or part.book_id in of_books]
        prepare(parts, f"Building {self.NAME}")
        for part in parts:
            rows = part.rows(self.config_name, split)
            if with_contexts and self.spec.has_contexts:
                contexts = {key: part.rows("contexts", key)[0] for key in {row["context_id"] for row in rows}}
                rows = [row | contexts[row["context_id"]] for row in rows]
            yield from rows

    def book_ids(self, split: str) -> set[str] | None:
        """The books that may have rows in the split, or None if only a build would tell."""
        parts = self._parts_in(split)
        return {part.book_id for part in parts if part.book_id} if all(part.book_id for part in parts) else None

    def _parts_in(self, split: str) -> list[Part]:
        return [part for part in self._parts if not part.splits or split in part.splits]

    def dataset(self, split: str | None = None) -> Any:
        """One split as a `Dataset`, or all that have rows as a `DatasetDict`. No other split is copied to Arrow."""
        if split is None:
            if not self.filled_splits:
                raise self.no_rows("any split")
            return datasets.DatasetDict({name: self.dataset(name) for name in self.filled_splits})
        name = pick(f"{self.config_name} split", split, self.spec.splits)
        if not self._has_rows(name):
            raise self.no_rows(name)
        single = type(self)(self.config_name, self.books, **self.options)
        single._open_cache(name)
        # The parts are built, with their own progress. What is left is a copy, and a bar for it is noise.
        with _without_bars():
            try:
                return single._copied(name)
            except (OSError, ValueError):  # A damaged copy, as Arrow or JSON reports it.
                rmtree(single.cache_dir, ignore_errors=True)
                return single._copied(name)

    def _copied(self, split: str) -> Any:
        self.download_and_prepare()
        return self.as_dataset(split)

    def _has_rows(self, split: str) -> bool:
        return next(self.rows(split, with_contexts=False), None) is not None

    def no_rows(self, split: str) -> NoRows:
        others = f" It has rows in {', '.join(self.filled_splits)}." if self.filled_splits else ""
        return NoRows(f"{self.NAME} {self.config_name} has no rows in {split} for these books.{others}")

    @property
    def expected_book_ids(self) -> set[str]:
        """The `book_id` values that the chosen books should give. A run names those that have no rows."""
        return {book.id for book in self.books or ()}

    @cached_property
    def filled_splits(self) -> list[str]:
        """datasets cannot hold a split without rows."""
        return [split for split in self.spec.splits if self._has_rows(split)]

    @cached_property
    def texts(self) -> Texts | None:
        """Each book's text by `book_id`, read when it is asked for."""
        if self.spec.has_contexts:
            return Texts(partial(context_readers, self._parts))
        if self.spec.texts is None:
            return None
        spec = self.CONFIGS[self.spec.texts]
        options = {key: value for key, value in self.options.items() if key == "seed" or key in spec.options}
        return Texts(partial(text_readers, type(self)(self.spec.texts, self.books, **options)._parts, self.spec.texts))

    def _create_builder_config(self, **_: Any) -> tuple[datasets.BuilderConfig, str]:
        config = datasets.BuilderConfig(self.config_name, self.VERSION, description=self.spec.description)
        return config, self.config_name

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(description=self.spec.description, features=self.spec.features)

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        if "text" in self.spec.features or self.spec.has_contexts:
            self._writer_batch_size = 8  # A thousand books at a time would fill the memory.
        splits = [self._only_split] if self._only_split else self.filled_splits
        return [datasets.SplitGenerator(split, {"split": split}) for split in splits]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Row]]:
        yield from enumerate(self.rows(split))


@contextmanager
def _without_bars() -> Iterator[None]:
    if datasets.are_progress_bars_disabled():
        yield
        return
    datasets.disable_progress_bars()
    try:
        yield
    finally:
        datasets.enable_progress_bars()
