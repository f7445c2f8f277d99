"""The `datasets` builder."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

from datasets import Features, List, Value

from dh_relations.corpus import BOOK_BREAK
from dh_relations.items import ANALOGY, LEVELS, faults
from dh_relations.kinds import CLASSICS, CONFIGS, Kind
from dh_relations.sets.sources import (
    CLASSICS_BOOKS,
    LABELS,
    RelationSet,
    cast_set,
    classics_files,
    defined_set,
    shipped_set,
)
from longfic.books.selection import Chosen
from longfic.data.builder import Builder, Config
from longfic.data.parts import Part, Row, Tables
from longfic.data.texts import Texts
from longfic.errors import LongficError

_SERIES_TITLES = {"asoif": "A Song of Ice and Fire", "hp": "Harry Potter", CLASSICS: "fourteen public-domain novels"}


def _config(kind: Kind) -> Config:
    analogy, own = kind.task == ANALOGY, kind.series == CLASSICS
    splits = ("test",) if analogy else ("test", *(f"level_{level}" for level in LEVELS))
    features = {
        "id": Value("string"),
        "book_id": Value("string"),
        "section": Value("string"),
        "terms": List(Value("string")),
        "answer": Value("string"),
        **({} if analogy else {"level": Value("int32")}),
        "frequencies": List(Value("int64")),
        "answer_frequency": Value("int64"),
        "faults": List(Value("string")),
        "label_source": Value("string"),
    }
    what = "Analogies" if analogy else "Doesn't-match items"
    return Config(
        splits,
        Features(features),
        f"{what} {'with phrases' if kind.ngram else 'of single words'} from {_SERIES_TITLES[kind.series]}.",
        options={"drop_faulty": False, **({"definitions": ""} if own else {})},
        takes_books=own,
        unlicensed=() if own else splits,
        task=f"dh_relations.task:{'AnalogyTask' if analogy else 'DoesntMatchTask'}",
        in_demo=own and not kind.ngram,
    )


class RelationsBuilder(Builder):
    NAME = "dh_relations"
    VERSION = "1.0.0"
    CONFIGS: ClassVar[Mapping[str, Config]] = {name: _config(kind) for name, kind in CONFIGS.items()}

    def parts(self) -> Sequence[Part]:
        kind = CONFIGS[self.config_name]
        shared = self.config_name, self.options["seed"], self.options["drop_faulty"]
        if self._definitions:
            return [Part(_defined, (*shared, self._definitions.stem, self._definitions, tuple(self.books or ())))]
        if self.books is None:
            return [Part(_shipped, (*shared, classics_files(kind) if kind.series == CLASSICS else ()))]
        return [_book_part(book, shared) for book in self.books]

    @property
    def expected_book_ids(self) -> set[str]:
        """With `definitions`, the books are one corpus, and its rows bear the file's name."""
        return set() if self._definitions else super().expected_book_ids

    @property
    def _definitions(self) -> Path | None:
        typed = self.options.get("definitions")
        return Path(typed).expanduser().absolute() if typed else None

    @cached_property
    def texts(self) -> Texts | None:
        """A set's text is its book, or its books one after another."""
        if self._definitions:
            corpora = {self._definitions.stem: self.books or []}
        elif self.books:
            corpora = {book.id: [book] for book in self.books}
        else:
            classics = CONFIGS[self.config_name].series == CLASSICS
            corpora = {CLASSICS: [Chosen(book) for book in CLASSICS_BOOKS]} if classics else {}
        readers = {name: partial(_joined, books) for name, books in corpora.items()}
        return Texts(partial(dict, readers)) if readers else None


def _joined(books: Sequence[Chosen]) -> str:
    if not books:
        raise LongficError("This model needs the text that the definitions are about. Name it with `books=`.")
    return BOOK_BREAK.join(book.read().text for book in books)


def _book_part(book: Chosen, shared: tuple[object, ...]) -> Part:
    if definitions := book.labels(LABELS):
        return Part(_defined, (*shared, book.id, definitions, (book,)))
    if book.cast:
        return Part(_from_cast, (*shared, book, book.cast))
    beside = f"put {book.file.stem}.{LABELS} beside it, " if book.file else ""
    raise LongficError(
        f"Book {book.id} has no relations. Give its cast to `books=`, {beside}or name a definition file with "
        '`option={"definitions": FILE}`. Without `books=` you get the `classics` set.'
    )


def _shipped(config: str, seed: int, drop_faulty: bool, _files: Sequence[Path]) -> Tables:
    return _tables(config, shipped_set(CONFIGS[config], seed), drop_faulty)


def _defined(
    config: str, seed: int, drop_faulty: bool, name: str, definitions: Path, books: Sequence[Chosen]
) -> Tables:
    return _tables(config, defined_set(CONFIGS[config], name, definitions, books, seed), drop_faulty)


def _from_cast(config: str, seed: int, drop_faulty: bool, book: Chosen, cast: Path) -> Tables:
    return _tables(config, cast_set(CONFIGS[config], book, cast, seed), drop_faulty)


def _tables(config: str, relations: RelationSet, drop_faulty: bool) -> Tables:
    rows = [row for row in _rows(relations) if not (drop_faulty and row["faults"])]
    levels = {(config, f"level_{level}"): [row for row in rows if row.get("level") == level] for level in LEVELS}
    return {(config, "test"): rows, **levels}


def _rows(relations: RelationSet) -> Iterator[Row]:
    numbers: Counter[str] = Counter()
    for item, found in zip(relations.items, faults(relations.items), strict=True):
        numbers[item.section] += 1
        yield {
            "id": f"{relations.id}/{item.section}/{numbers[item.section]}",
            "book_id": relations.id,
            "section": item.section,
            "terms": list(item.terms),
            "answer": item.answer,
            **({} if item.level is None else {"level": item.level}),
            "frequencies": [relations.counts.get(term) for term in item.terms],
            "answer_frequency": relations.counts.get(item.answer),
            "faults": found,
            "label_source": relations.label_source,
        }
