"""The audit: a second reader judges a random sample of descriptions against the books."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gandalf.builder import cast_of, shipped_books
from gandalf.check import asked_descriptions
from gandalf.descriptions import LEVELS, Description, describe
from gandalf.evidence import named_at
from longfic.books.characters.casts import Cast, read_cast
from longfic.books.passages.cues import find_passage
from longfic.books.selection import select
from longfic.errors import LongficError
from longfic.files.digests import shuffled
from longfic.files.tables import read_table, write_sheet
from longfic.stats.intervals import proportion_interval

CRITERIA = ("true", "unique", "grammatical")
_MARKS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


@dataclass(frozen=True)
class Rate:
    name: str
    passed: int
    size: int
    interval: tuple[float, float]


def write_audit(path: Path, books: Sequence[str] | None, size: int, seed: int) -> int:
    if path.exists():
        raise LongficError(f"{path} exists, and may hold a reader's marks. Choose another name.")
    casts = [(book, read_cast(cast_of(book))) for book in (select(books) if books else shipped_books())]
    asked = {f"{book.id}-{each.key}": each for book, cast in casts for each in asked_descriptions(cast)}
    chosen = set()
    for place, level in enumerate(LEVELS):
        ids = [key for key, each in asked.items() if each.level == level]
        chosen |= set(shuffled(ids, "audit", seed)[: len(range(place, size, len(LEVELS)))])
    rows = []
    for book, cast in casts:
        if own := [each for each in describe(cast) if f"{book.id}-{each.key}" in chosen]:
            text = book.read().text
            rows += [_row(book.id, cast, text, each) for each in own]
    write_sheet(path, [*rows[0], *CRITERIA, "note"], rows)
    return len(rows)


def _row(book_id: str, cast: Cast, text: str, description: Description) -> dict[str, object]:
    spans = (find_passage(text, fact.cues, named_at(cast, who, text)) for who, fact in description.support)
    return {
        "id": f"{book_id}-{description.key}",
        "book_id": book_id,
        "level": description.level,
        "name": description.subject.name,
        "description": description.text,
        "evidence": "\n\n[...]\n\n".join(text[span.start : span.end] if span else "(none found)" for span in spans),
    }


def read_audit(path: Path) -> list[Rate]:
    """A description passes if it is marked yes on all three criteria. Intervals resample books."""
    records = read_table(path, dict.fromkeys(("book_id", "level", *CRITERIA), ()))
    if not records:
        raise LongficError(f"{path} has no rows.")
    marks = []
    for line, values in records:
        typed = {name: str(values[name]).strip().lower() for name in CRITERIA}
        if wrong := [name for name, mark in typed.items() if mark not in _MARKS]:
            raise LongficError(f"{path}, line {line}: mark `{wrong[0]}` yes or no, not {values[wrong[0]]!r}.")
        level = str(values["level"]).strip().removesuffix(".0")
        if level not in map(str, LEVELS):
            raise LongficError(f"{path}, line {line}: the level is 1, 2, 3 or 4, not {values['level']!r}.")
        marks.append((str(values["book_id"]).casefold(), level, {name: _MARKS[typed[name]] for name in typed}))
    hits = {"all": [(book, all(each.values())) for book, _, each in marks]}
    for level in sorted({level for _, level, _ in marks}):
        hits[f"level {level}"] = [(book, all(each.values())) for book, own, each in marks if own == level]
    hits |= {name: [(book, each[name]) for book, _, each in marks] for name in CRITERIA}
    return [_rate(name, found) for name, found in hits.items()]


def _rate(name: str, found: Sequence[tuple[str, bool]]) -> Rate:
    books, passed = zip(*found, strict=True)
    return Rate(name, sum(passed), len(passed), proportion_interval(passed, books))
