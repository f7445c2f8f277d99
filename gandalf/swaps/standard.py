"""One book's rows for `Standard`: swap questions on stretches of the book, cut to fit each length."""

import csv
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

from gandalf.check import CHOICES
from gandalf.descriptions import Description
from gandalf.rows import book_columns, open_book
from gandalf.swaps.edition import Edition, SwapBook
from longfic.books.book import Span
from longfic.books.selection import Chosen
from longfic.data.parts import Row, Tables
from longfic.files.digests import shuffled

LENGTHS = {f"{size}k": 1000 * size for size in (8, 16, 32, 64, 128, 256)}
# Which catalog books serve which lengths. benchmarks/standard_books.py writes it, once for a data version.
BOOKS = Path(__file__).with_name("standard_books.tsv")
# The most stretches that one book gives. Short ones hold few questions each.
_STRETCHES = {"8k": 4, "16k": 3, "32k": 2}
# Two passages a tenth of a novel apart do not fit the shortest length.
_LEVELS = (1, 2)
_MOST_A_LEVEL = 2  # Questions on one character, since they are right or wrong together.
_EARLY_ROUNDS = 1
# A context's `typical_tokens`, as shares of its length. Real tokenizers give from 0.9 to 1.11 times as many.
_FEWEST, _AIM, _MOST = 0.765, 0.8, 0.85
_NOTICE_TOKENS = 400
_STEPS = 12  # Stretches are tried at starts this fraction of their length apart.
_WEIGHTS = [
    (re.compile(pattern), weight) for pattern, weight in (("[A-Za-z]+", 46), (r"[^A-Za-z\s]", 105), ("[A-Z]", 10))
]

Asked = list[tuple[Description, list[Span]]]


def typical_tokens(text: str) -> int:
    """An estimate for English prose that is the same on every machine, fitted to five tokenizers."""
    letters = sum(map(len, _WEIGHTS[0][0].findall(text)))
    return (15 * letters + sum(weight * len(pattern.findall(text)) for pattern, weight in _WEIGHTS) + 50) // 100


@cache
def listed_lengths() -> dict[str, tuple[str, ...]]:
    with BOOKS.open(encoding="utf-8", newline="") as file:
        return {row["id"]: tuple(row["lengths"].split()) for row in csv.DictReader(file, delimiter="\t")}


def standard_tables(chosen: Chosen, lengths: Sequence[str], seed: int) -> Tables:
    """The questions, and each context once, in the table `contexts`."""
    book, evidence = open_book(chosen)
    source = SwapBook(book, evidence, seed)
    text = source.swappable.text
    sizes = [0, *accumulate(typical_tokens(text[start:end]) for start, end in source.paragraphs)]
    tables: dict[tuple[str, str], list[Row]] = {}
    for length in lengths:
        rows, contexts = [], []
        for number, (span, asked) in enumerate(_best_stretches(source, sizes, length), 1):
            edition = Edition(source, span, asked, _EARLY_ROUNDS)
            if _FEWEST <= typical_tokens(edition.text) / LENGTHS[length] <= _MOST:
                key = {"context_id": f"{book.id}-{length}-{number}"}
                about = book_columns(chosen, evidence, "", edition.text) | key
                rows += [row | about | {"id": f"{length}-{row['id']}"} for row in edition.questions()]
                contexts.append({**key, "context": edition.text, "swaps": edition.swaps})
        tables["Standard", length] = rows = _evenly_mixed(rows)
        used = {row["context_id"] for row in rows}
        tables["contexts", length] = [each for each in contexts if each["context_id"] in used]
    return tables


def _best_stretches(source: SwapBook, sizes: Sequence[int], length: str) -> list[tuple[Span, Asked]]:
    """The stretches with the most questions of both levels, none overlapping another, in the book's order."""

    def worth(stretch: tuple[Span, Asked]) -> tuple[int, int]:
        levels = Counter(description.level for description, _ in stretch[1])
        return min(levels[level] for level in _LEVELS), levels.total()

    candidates = [(span, _asked(source, span)) for span in _stretches(source.paragraphs, sizes, LENGTHS[length])]
    best: list[tuple[Span, Asked]] = []
    for span, asked in sorted(candidates, key=worth, reverse=True):
        is_apart = all(span.end <= other.start or other.end <= span.start for other, _ in best)
        if asked and is_apart and len(best) < _STRETCHES.get(length, 1):
            best.append((span, asked))
    return sorted(best, key=lambda stretch: stretch[0])


def _stretches(paragraphs: Sequence[Span], sizes: Sequence[int], tokens: int) -> Iterator[Span]:
    """Runs of whole paragraphs that suit the length. `sizes` has the tokens before each paragraph."""
    aim = int(_AIM * tokens) - _NOTICE_TOKENS
    latest = max(sizes[-1] - aim, 0)
    for first in dict.fromkeys(bisect_left(sizes, start) for start in chain(range(0, latest, aim // _STEPS), [latest])):
        after = min(bisect_left(sizes, sizes[first] + aim), len(paragraphs))
        if _FEWEST <= (sizes[after] - sizes[first] + _NOTICE_TOKENS) / tokens <= _MOST:
            yield Span(paragraphs[first].start, paragraphs[after - 1].end)


def _asked(source: SwapBook, span: Span) -> Asked:
    """Of ten characters at most, so that every context has one group of names, and so as many notices."""
    taken: dict[str, Counter[int]] = {}
    asked = []
    for description, spans in source.askable(span):
        subject, level = description.subject.id, description.level
        if level in _LEVELS and (subject in taken or len(taken) < CHOICES):
            taken.setdefault(subject, Counter())[level] += 1
            if taken[subject][level] <= _MOST_A_LEVEL:
                asked.append((description, spans))
    return asked


def _evenly_mixed(rows: Sequence[Row]) -> list[Row]:
    """As many rows of each level, so that every length has the same mix."""
    ids = [shuffled((row["id"] for row in rows if row["level"] == level), "mix") for level in _LEVELS]
    kept = set(chain.from_iterable(zip(*ids, strict=False)))
    return [row for row in rows if row["id"] in kept]
