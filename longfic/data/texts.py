"""Books' texts, stored once and joined to rows on demand."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

from longfic.data.parts import Part, prepare

Readers = Mapping[str, Callable[[], str]]


class Texts(Mapping[str, str]):
    """Texts by `book_id`. `find_readers` is called at the first use, and gives a function that reads each."""

    def __init__(self, find_readers: Callable[[], Readers]) -> None:
        self._find_readers = find_readers
        self._last: tuple[str, str] | None = None

    @cached_property
    def _readers(self) -> Readers:
        return self._find_readers()

    def __getitem__(self, book_id: str) -> str:
        # Rows come book by book, so they share one string.
        if self._last is None or self._last[0] != book_id:
            self._last = (book_id, self._readers[book_id]())
        return self._last[1]

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)

    def join(self, batch: dict[str, list[Any]]) -> dict[str, list[Any]]:
        """For `Dataset.with_transform`."""
        return {**batch, "text": [self[book] for book in batch["book_id"]]} if "book_id" in batch else batch


def text_readers(parts: Sequence[Part], config: str) -> Readers:
    """Readers for a config with the columns `book_id` and `text`."""
    prepare([part for part in parts if part.book_id is None], "Building the texts")
    books = ((book, part) for part in parts for book in ([part.book_id] if part.book_id else _texts(part, config)))
    return {book: partial(_text, part, config, book) for book, part in books}


@lru_cache(maxsize=1)
def _texts(part: Part, config: str) -> dict[str, str]:
    return {row["book_id"]: row["text"] for row in part.rows(config)}


def _text(part: Part, config: str, book: str) -> str:
    return _texts(part, config)[book]


def context_readers(parts: Sequence[Part]) -> Readers:
    """Readers of the contexts that rows hold, by `context_id`, from the parts that are built."""
    return {key: partial(_context, part, key) for part in parts for key in part.splits_of("contexts")}


def _context(part: Part, key: str) -> str:
    return part.rows("contexts", key)[0]["context"]
