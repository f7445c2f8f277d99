"""GANDALF's `datasets` builder."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar

from datasets import Features, List, Value

from gandalf.check import thin_levels
from gandalf.descriptions import LEVELS
from gandalf.rows import book_tables
from longfic.books.catalog import CASTS
from longfic.books.characters.casts import read_cast
from longfic.books.renaming.choosing import GENDER_PROBES
from longfic.books.selection import Chosen, select
from longfic.data.builder import Builder, Config, NoRows
from longfic.data.parts import Part
from longfic.options import Option
from longfic.progress import note
from longfic.registry import pick

_TEXT, _NUMBER = Value("string"), Value("int64")
_QUESTION = Features(
    id=_TEXT,
    book_id=_TEXT,
    level=_NUMBER,
    question=_TEXT,
    choices=List(_TEXT),
    label=_NUMBER,
    evidence=List({"start": _NUMBER, "end": _NUMBER}),
    label_source=_TEXT,
)
_BOOK = Features(book_id=_TEXT, title=_TEXT, text=_TEXT)
_RENAMED_BOOK = Features(
    **_BOOK, renaming=List({"old": _TEXT, "new": _TEXT}), survivors=List({"name": _TEXT, "count": _NUMBER})
)
_SPLITS = ("test", *(f"level_{level}" for level in LEVELS))
_RENAMING: dict[str, Option] = {"gender": "keep", "names": ""}
_NEGATING: dict[str, Option] = {"negate": False}
_BOTH = _RENAMING | _NEGATING
_note_once = cache(note)


def _questions(description: str, texts: str, options: Mapping[str, Option]) -> Config:
    return Config(_SPLITS, _QUESTION, description, texts, options, task="gandalf.task:WhoIsTask", in_demo=True)


class Gandalf(Builder):
    NAME = "gandalf"
    VERSION = "1.0.0"
    CONFIGS: ClassVar[Mapping[str, Config]] = {
        "Name2Desc": _questions("Choose a name's description.", "books", _NEGATING),
        "Desc2Name": _questions("Choose a description's name.", "books", _NEGATING),
        "Name2Desc-Rep": _questions("Name2Desc under new names.", "books-Rep", _BOTH),
        "Desc2Name-Rep": _questions("Desc2Name under new names.", "books-Rep", _BOTH),
        "books": Config(("test",), _BOOK, "The books' story text."),
        "books-Rep": Config(("test",), _RENAMED_BOOK, "The books under new names.", options=_RENAMING),
    }

    def parts(self) -> Sequence[Part]:
        options = _BOTH | self.options
        gender = pick("value of the option gender", str(options["gender"]), GENDER_PROBES)
        names = Path(str(options["names"])).expanduser().resolve() if options["names"] else None
        books = self.books or shipped_books()
        return [
            Part(book_tables, (book, cast_of(book), options["seed"], gender, names, options["negate"]), book.id)
            for book in books
        ]


def shipped_books() -> Sequence[Chosen]:
    return select(path.stem for path in CASTS.glob("*.toml"))


def cast_of(book: Chosen) -> Path:
    if book.cast is None:
        raise NoRows(
            f"Book {book.id} has no cast. `longfic cast {book.file or book.id}` drafts one: "
            "save and edit it, and give that file as the book."
        )
    if book.cast.parent != CASTS and (thin := thin_levels(read_cast(book.cast))):
        if len(thin) == len(LEVELS):
            raise NoRows(f"{book.cast} has too few described characters for GANDALF ({thin[1]}).")
        _note_once(f"{book.cast} gives no questions at {'; '.join(thin.values())}.")
    return book.cast
