"""GANDALF's `datasets` builder."""

import csv
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import ClassVar

from datasets import Features, List, Value

from gandalf import rows
from gandalf.descriptions import LEVELS, stated
from gandalf.source import Renaming
from gandalf.swaps.rows import swap_tables
from gandalf.swaps.standard import LENGTHS, listed_lengths, standard_tables
from longfic.books.catalog import CASTS
from longfic.books.characters.casts import read_cast
from longfic.books.renaming.choosing import GENDER_PROBES
from longfic.books.selection import Chosen, cast_of, select
from longfic.data.builder import Builder, Config
from longfic.data.parts import Part
from longfic.errors import NoRows
from longfic.options import Option
from longfic.registry import pick

_TEXT, _NUMBER = Value("string"), Value("int64")
_SPAN = {"start": _NUMBER, "end": _NUMBER}
_QUESTION = Features(
    id=_TEXT,
    book_id=_TEXT,
    level=_NUMBER,
    question=_TEXT,
    choices=List(_TEXT),
    label=_NUMBER,
    evidence=List(_SPAN),
    rival_evidence=List(_SPAN),
    label_source=_TEXT,
    well_known=Value("bool"),
    book_tokens=_NUMBER,
    texts=_TEXT,
)
_SWAP_QUESTION = Features(**_QUESTION, opening_name=_TEXT, distance=_NUMBER)
_SWAPS = List({**_SPAN, "names": List(_TEXT)})
_BOOK = Features(book_id=_TEXT, title=_TEXT, text=_TEXT)
_RENAMED_BOOK = Features(
    **_BOOK, renaming=List({"old": _TEXT, "new": _TEXT}), survivors=List({"name": _TEXT, "count": _NUMBER})
)
_BY_BOOK = ("test", "train", "validation")
_SPLITS = ("test", *(f"level_{level}" for level in LEVELS), "train", "validation")
_RENAMING: dict[str, Option] = {"gender": "keep", "names": ""}
_NEGATING: dict[str, Option] = {"negate": False}
_BOTH = _RENAMING | _NEGATING
_names = partial(Config, _SPLITS, _QUESTION, task="gandalf.task:NameTask")
_descriptions = partial(Config, _SPLITS, _QUESTION, task="gandalf.task:DescriptionTask")
_swaps = partial(Config, task="gandalf.task:SwapTask")


class Gandalf(Builder):
    NAME = "gandalf"
    VERSION = "2.0.0"
    CONFIGS: ClassVar[Mapping[str, Config]] = {
        "Name2Desc": _descriptions("Choose a name's description.", "books", _NEGATING),
        "Desc2Name": _names("Choose a description's name.", "books", _NEGATING),
        "Name2Desc-Rep": _descriptions("Name2Desc under new names.", "books-Rep", _BOTH),
        "Desc2Name-Rep": _names("Desc2Name under new names.", "books-Rep", _BOTH, in_demo=True),
        "Desc2Name-Swap": _swaps(
            _SPLITS, _SWAP_QUESTION, "Desc2Name under names that swap.", "books-Swap", in_demo=True
        ),
        "Standard": _swaps(
            tuple(LENGTHS),
            Features(**_SWAP_QUESTION, context_id=_TEXT, context=_TEXT, swaps=_SWAPS),
            "Swap questions by length.",
        ),
        "books": Config(_BY_BOOK, _BOOK, "The books' story text."),
        "books-Rep": Config(_BY_BOOK, _RENAMED_BOOK, "The books under new names.", options=_RENAMING),
        "books-Swap": Config(
            _BY_BOOK, Features(book_id=_TEXT, text=_TEXT, swaps=_SWAPS), "The books under names that swap."
        ),
    }

    def parts(self) -> Sequence[Part]:
        if self.config_name == "Standard":
            return [
                part for book in self.books or select(listed_lengths()) if (part := self._standard_part(book)).splits
            ]
        return [self._part(book) for book in self.books or shipped_books()]

    def no_rows(self, split: str) -> NoRows:
        error = super().no_rows(split)
        if self.config_name == "Standard" and all(cast_of(book).parent == CASTS for book in self.books or ()):
            listed = [book for book, lengths in listed_lengths().items() if split in lengths or split not in LENGTHS]
            return NoRows(f"{error} These catalog books have some: {','.join(listed)}.")
        if self.filled_splits or not (self.config_name.endswith("-Swap") or self.config_name == "Standard"):
            return error
        return NoRows(f"{error} A swap question needs a described character who is not named in the last quarter.")

    def _standard_part(self, book: Chosen) -> Part:
        """A catalog book serves the lengths that it is listed for, and any other book all that it can."""
        is_shipped = cast_of(book).parent == CASTS
        lengths = listed_lengths().get(book.id, ()) if is_shipped else tuple(LENGTHS)
        return Part(standard_tables, (book, lengths, self.options["seed"]), book.id, lengths)

    def _part(self, book: Chosen) -> Part:
        name, split = self.config_name, split_of(book)
        part = partial(Part, book_id=book.id, splits=_SPLITS[:5] if split == "test" else (split,))
        if name == "books":
            return part(rows.text_tables, (book, split))
        cast_of(book)
        if name == "books-Rep":
            return part(rows.renamed_text_tables, (book, split, self._renaming))
        if name.endswith("-Swap"):
            return part(swap_tables, (book, split, self.options["seed"]))
        _check_described(book)
        if name.endswith("-Rep"):
            return part(rows.renamed_tables, (book, split, self._renaming, self.options["negate"]))
        return part(rows.plain_tables, (book, split, self.options["negate"]))

    @property
    def _renaming(self) -> Renaming:
        gender = pick("value of the option gender", self.options["gender"], GENDER_PROBES)
        names = Path(self.options["names"]).expanduser().resolve() if self.options["names"] else None
        return self.options["seed"], gender, names


def shipped_books() -> Sequence[Chosen]:
    return select(path.stem for path in CASTS.glob("*.toml"))


def split_of(book: Chosen) -> str:
    """A book has one split in every config. It is `test` unless splits.tsv lists it."""
    return _listed_splits().get(book.id, "test") if book.file is None else "test"


@cache
def _listed_splits() -> dict[str, str]:
    with Path(__file__).with_name("splits.tsv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row["split"] for row in csv.DictReader(file, delimiter="\t")}


def _check_described(book: Chosen) -> None:
    """A cast with a few descriptions passes, since it gives swap questions. The build names the levels it lacks."""
    cast = cast_of(book)
    if cast.parent != CASTS and not stated(read_cast(cast)):
        raise NoRows(f"{cast} has too few described characters for GANDALF: none has a description.")
