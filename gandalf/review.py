"""A cast checked against its book, as `longfic gandalf check` prints it."""

from dataclasses import dataclass

from gandalf.check import check_cast
from gandalf.descriptions import describe
from gandalf.evidence import find_evidence
from longfic.books.characters.casts import Cast, read_cast
from longfic.books.characters.wordnet import ordinary_words
from longfic.books.selection import Chosen
from longfic.errors import LongficError


@dataclass(frozen=True)
class Review:
    descriptions: int
    problems: list[str]
    shown: list[str]


def review(book: Chosen, *, show: bool = False) -> Review:
    if book.cast is None:
        raise LongficError(f"Book {book.id} has no cast. `longfic cast {book.file or book.id}` drafts one.")
    cast, text = read_cast(book.cast), book.read().text
    problems = [f"{book.cast}: {problem}" for problem in check_cast(cast, text, ordinary_words() or ())]
    return Review(len(describe(cast)), problems, _shown(cast, text) if show else [])


def _shown(cast: Cast, text: str) -> list[str]:
    evidence = find_evidence(cast, text)
    lines = []
    for description in describe(cast):
        lines.append(f"{description.subject.name}, level {description.level}: {description.text}")
        if description.level <= 2 and (span := evidence[description.subject.id, description.support[0][1]]):
            lines.append(f"    [{span.start / len(text):.0%}] {' '.join(text[span.start : span.end].split())}")
    return lines
