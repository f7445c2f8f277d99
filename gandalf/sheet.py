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
from longfic.files.sheets import at_line, is_yes, read_sheet, write_sheet
from longfic.files.writing import refuse_overwriting
from longfic.stats.intervals import proportion_interval

CRITERIA = ("true", "unique", "grammatical")
FORMAT = 1


@dataclass(frozen=True)
class Rate:
    name: str
    passed: int
    size: int
    interval: tuple[float, float]


def write_audit(path: Path, books: Sequence[str] | None, size: int, seed: int) -> int:
    refuse_overwriting(path)  # Before the books are read.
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
    write_sheet(path, FORMAT, [*rows[0], *CRITERIA, "note"], rows)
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
    records = read_sheet(path, FORMAT, dict.fromkeys(("book_id", "level", *CRITERIA), ()))
    if not records:
        raise LongficError(f"{path} has no rows.")
    marks = []
    for line, cells in records:
        with at_line(path, line):
            passed = {name: is_yes(cells, name) for name in CRITERIA}
            level = cells["level"].removesuffix(".0")
            if level not in map(str, LEVELS):
                raise LongficError(f"the level is 1, 2, 3 or 4, not {cells['level']!r}.")
        marks.append((cells["book_id"].casefold(), level, passed))
    hits = {"all": [(book, all(each.values())) for book, _, each in marks]}
    for level in sorted({level for _, level, _ in marks}):
        hits[f"level {level}"] = [(book, all(each.values())) for book, own, each in marks if own == level]
    hits |= {name: [(book, each[name]) for book, _, each in marks] for name in CRITERIA}
    return [_rate(name, found) for name, found in hits.items()]


def _rate(name: str, found: Sequence[tuple[str, bool]]) -> Rate:
    books, passed = zip(*found, strict=True)
    return Rate(name, sum(passed), len(passed), proportion_interval(passed, books))
