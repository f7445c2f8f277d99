"""What `--books` names: catalog ids, the built-in story, users' books and casts, and folders of them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from longfic.books.book import Book
from longfic.books.catalog import CASTS, SAMPLE, SAMPLE_DIR, catalog
from longfic.books.characters.casts import read_cast
from longfic.books.reading.opening import read_book
from longfic.books.reading.settings import SETTINGS_SUFFIX, saved_settings
from longfic.errors import LongficError, NoRows
from longfic.files.digests import digest, file_digest
from longfic.progress import note_once

_BOOK_SUFFIXES = (".txt", ".md", ".markdown", ".html", ".htm", ".xhtml", ".epub")
# Its settings and other label files lie beside a book as STEM.KIND.SUFFIX.
_OTHER_LABELS = re.compile(r"\.((questions|relations[\w-]*)\.\w+|book\.toml)$", re.IGNORECASE)


@dataclass(frozen=True)
class Chosen:
    """A book that has not been read yet."""

    id: str
    file: Path | None = None  # None for a catalog book and the built-in story.
    cast: Path | None = None

    def read(self, encoding: str | None = None) -> Book:
        return replace(read_book(self.file or self.id, encoding=encoding), id=self.id)

    @property
    def is_well_known(self) -> bool:
        """Whether models are likely to know it by heart, as the catalog says. Of other books nothing is assumed."""
        return self.file is None and self.id in catalog() and catalog()[self.id].well_known

    def labels(self, name: str) -> Path | None:
        """A label file of the built-in story or beside a user's book: `questions.toml` finds `STEM.questions.toml`."""
        if self.file is None and self.id != SAMPLE:
            return None
        path = self.file.with_name(f"{self.file.stem}.{name}") if self.file else SAMPLE_DIR / name
        return path if path.is_file() else None

    def stored(self) -> dict[str, str | None]:
        """As a run records it. A shipped book and cast are named by id alone, so that any installation finds them."""
        is_shipped = self.file is None and self == next(_resolve(self.id))
        paths = {"file": self.file, "cast": None if is_shipped else self.cast}
        return {"id": self.id, **{key: str(path) if path else None for key, path in paths.items()}}

    @staticmethod
    def restored(stored: Mapping[str, Any]) -> "Chosen":
        file, cast = (Path(stored[key]) if stored[key] else None for key in ("file", "cast"))
        return Chosen(stored["id"], file, cast) if file or cast else next(_resolve(stored["id"]))

    def fingerprint(self) -> list[str]:
        """The id, a digest of the text with its settings, and one of the cast. A catalog book's id pins its text."""
        text = self.file or (SAMPLE_DIR / "story.txt" if self.id == SAMPLE else None)
        text_digest, cast_digest = (file_digest(path) if path else "" for path in (text, self.cast))
        if self.file and (settings := saved_settings(self.file).given()):
            text_digest = digest(text_digest, settings)
        return [self.id, text_digest, cast_digest]


def cast_of(book: Chosen) -> Path:
    """The cast of a book whose rows need one."""
    if book.cast is None:
        raise NoRows(
            f"Book {book.id} has no cast. `longfic cast {book.file or book.id}` drafts one: "
            "save and edit it, and give that file as the book."
        )
    return book.cast


Books = str | int | Path | Iterable[str | int | Path | Chosen]


def select(books: Books) -> list[Chosen]:
    """The books in one fixed order, however they were listed. A string may hold several, with commas between."""
    chosen: dict[str, Chosen] = {}
    for book in (book for name in _names(books) for book in ([name] if isinstance(name, Chosen) else _resolve(name))):
        known = chosen.setdefault(book.id, book)
        if known.file == book.file and known.cast is None:
            chosen[book.id] = book
        elif known.file != book.file or book.cast not in (None, known.cast):
            first, second = (each.cast or each.file or each.id for each in (known, book))
            raise LongficError(f"{first} and {second} are both book {book.id!r}. Rename one, or leave it out.")
    if not chosen:
        raise LongficError("No book was named. Give catalog ids such as 1342,158, or `sample`, or a file or folder.")
    return sorted(chosen.values(), key=lambda book: (book.id not in catalog(), book.id.zfill(9)))


def from_cast(path: Path) -> Chosen:
    book = read_cast(path).book_id
    if book == SAMPLE or book in catalog():
        return Chosen(book, cast=path.resolve())
    file = path.parent / Path(book).expanduser()
    if not file.is_file():
        raise LongficError(f"{path}: book = {book!r} is neither a catalog id nor a file, seen from the cast's folder.")
    return Chosen(file.stem, file.resolve(), path.resolve())


def split_names(typed: str) -> list[str]:
    """A comma parts books, unless it is in the name of a file."""
    return [typed] if _exists(typed) else [name.strip() for name in typed.split(",") if name.strip()]


def _names(books: Books) -> list[str | Chosen]:
    listed = split_names(books) if isinstance(books, str) else [books] if isinstance(books, int | Path) else books
    return [book if isinstance(book, Chosen) else str(book) for book in listed]


def _exists(name: str) -> bool:
    try:
        return bool(name.strip()) and Path(name).expanduser().exists()
    except OSError:  # A list of many ids is too long for a file's name.
        return False


def _resolve(name: str) -> Iterator[Chosen]:
    path = Path(name).expanduser()
    if name.lower() == SAMPLE:
        yield Chosen(SAMPLE, cast=SAMPLE_DIR / "cast.toml")
    elif name in catalog():
        shipped = CASTS / f"{name}.toml"
        yield Chosen(name, cast=shipped if shipped.is_file() else None)
    elif not _exists(name):
        raise LongficError(
            f"{name!r} is not a catalog id, `sample`, a file or a folder. `longfic list books` has the ids."
        )
    elif path.is_dir():
        yield from _folder(path)
    elif path.name.lower().endswith(SETTINGS_SUFFIX):
        raise LongficError(f"{path} holds a book's settings. Name the book or its cast, and they are found beside it.")
    elif path.suffix.lower() == ".toml":
        yield from_cast(path)
    else:
        beside = (path.with_name(path.stem + ending) for ending in (".cast.toml", ".toml"))
        yield Chosen(path.stem, path.resolve(), next((cast.resolve() for cast in beside if cast.is_file()), None))


def _folder(folder: Path) -> Iterator[Chosen]:
    files = [path for path in sorted(folder.iterdir()) if path.name[0] != "." and not _OTHER_LABELS.search(path.name)]
    known = [path for path in files if path.is_file() and path.suffix.lower() in (".toml", *_BOOK_SUFFIXES)]
    if others := [path.name for path in files if path not in known]:
        note_once(f"Neither a book nor a cast, so left out of {folder}: {', '.join(others)}")
    if not known:
        raise LongficError(f"{folder} holds no book ({', '.join(_BOOK_SUFFIXES)}) and no cast (.toml).")
    for path in known:
        yield from _resolve(str(path.absolute()))
