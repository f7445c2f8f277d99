"""The audit: a second reader judges a random sample of descriptions against the books."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gandalf.builder import Gandalf, shipped_books
from gandalf.descriptions import LEVELS
from longfic.books.selection import select
from longfic.data.parts import Row
from longfic.errors import LongficError
from longfic.files.digests import shuffled
from longfic.files.sheets import at_line, is_yes, read_sheet, write_sheet
from longfic.files.writing import refuse_overwriting
from longfic.stats.intervals import proportion_interval

CRITERIA = ("true", "unique", "grammatical")
# May be left empty: whether the evidence alone shows the answer, and whether the inner clause is needed to find it.
FURTHER_CRITERIA = ("shown", "two_steps")
FORMAT = 1


@dataclass(frozen=True)
class Rate:
    name: str
    passed: int
    size: int
    interval: tuple[float, float]


def write_audit(path: Path, books: Sequence[str] | None, size: int, seed: int) -> int:
    refuse_overwriting(path)  # Before the books are read.
    chosen = select(books) if books else shipped_books()
    asked = [row for split in ("test", "train", "validation") for row in Gandalf("Desc2Name", chosen).rows(split)]
    drawn = set()
    for place, level in enumerate(LEVELS):
        ids = [row["id"] for row in asked if row["level"] == level]
        drawn |= set(shuffled(ids, "audit", seed)[: len(range(place, size, len(LEVELS)))])
    rows = []
    for book in chosen:
        if own := [row for row in asked if row["book_id"] == book.id and row["id"] in drawn]:
            text = book.read().text
            rows += [_row(row, text) for row in own]
    write_sheet(path, FORMAT, [*rows[0], *CRITERIA, *FURTHER_CRITERIA, "note"], rows)
    return len(rows)


def _row(row: Row, text: str) -> dict[str, object]:
    return {
        **{key: row[key] for key in ("id", "book_id", "level")},
        "name": row["choices"][row["label"]],
        "description": row["question"],
        "evidence": "\n\n[...]\n\n".join(text[each["start"] : each["end"]] for each in row["evidence"]),
    }


def read_audit(path: Path) -> list[Rate]:
    """A description passes if it is marked yes on all three criteria. Intervals resample books."""
    required, optional = (dict.fromkeys(names, ()) for names in (("book_id", "level", *CRITERIA), FURTHER_CRITERIA))
    records = read_sheet(path, FORMAT, required, optional)
    if not records:
        raise LongficError(f"{path} has no rows.")
    hits: dict[str, list[tuple[str, bool]]] = {
        name: [] for name in ("all", *(f"level {level}" for level in LEVELS), *CRITERIA, *FURTHER_CRITERIA)
    }
    for line, cells in records:
        with at_line(path, line):
            marks = {name: is_yes(cells, name) for name in (*CRITERIA, *filter(cells.get, FURTHER_CRITERIA))}
            level = cells["level"].removesuffix(".0")
            if level not in map(str, LEVELS):
                raise LongficError(f"the level is 1, 2, 3 or 4, not {cells['level']!r}.")
        passed = all(marks[name] for name in CRITERIA)
        for name, mark in {"all": passed, f"level {level}": passed, **marks}.items():
            hits[name].append((cells["book_id"].casefold(), mark))
    return [_rate(name, found) for name, found in hits.items() if found]


def _rate(name: str, found: Sequence[tuple[str, bool]]) -> Rate:
    books, passed = zip(*found, strict=True)
    return Rate(name, sum(passed), len(passed), proportion_interval(passed, books))
