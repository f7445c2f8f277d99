"""One book's rows for `Standard`: swap questions on stretches of the book, cut to fit each length."""

import csv
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from gandalf.check import CHOICES
from gandalf.descriptions import Description
from gandalf.source import open_source
from gandalf.swaps.edition import Edition, SwapBook, open_swap_book
from longfic.books.book import Span
from longfic.books.selection import Chosen
from longfic.data.parts import Row, Tables
from longfic.files.digests import shuffled

LENGTHS = {f"{size}k": 1000 * size for size in (8, 16, 32, 64, 128, 256)}
# Which catalog books serve which lengths. benchmarks/standard_books.py writes it, once for a data version.
BOOKS = Path(__file__).with_name("standard_books.tsv")
# The most stretches that one book gives. Short ones hold few questions each.
_STRETCHES = {"8k": 4, "16k": 3, "32k": 2, "256k": 2}
# Two passages a tenth of a novel apart do not fit the shortest length.
_MIX = {1: 1, 2: 2}  # The levels, and their shares of the questions.
_MOST_ASKED = {1: 2, 2: 3}  # Questions on one character, by level. They are right or wrong together.
_EARLY_ROUNDS = 1
# A context's `typical_tokens`, as shares of its length. Real tokenizers give from 0.9 to 1.11 times as many.
_FEWEST, _AIM, _MOST = 0.765, 0.8, 0.85
_NOTICE_TOKENS = 400
_STEPS = 12  # Stretches are tried at starts this fraction of their length apart.
# In hundredths of a token: each ASCII character's share, which any other has as a mark, and a word's.
_LETTER, _CAPITAL, _MARK, _WORD = 15, 25, 105, 46
_SHARES = bytes(
    _CAPITAL if each.isupper() else _LETTER if each.islower() else 0 if each.isspace() else _MARK
    for each in map(chr, range(256))
)

Asked = list[tuple[Description, list[Span]]]


def typical_tokens(text: str) -> int:
    """An estimate for English prose that is the same on every machine, fitted to five tokenizers."""
    return (int(_hundredths(text).sum(dtype=np.int64)) + 50) // 100


def _hundredths(text: str) -> np.ndarray:
    shares = np.frombuffer(f" {text}".encode("ascii", "replace").translate(_SHARES), np.uint8)
    is_letter = (shares == _LETTER) | (shares == _CAPITAL)
    return shares[1:] + np.uint8(_WORD) * (is_letter[1:] > is_letter[:-1])


@cache
def listed_lengths() -> dict[str, tuple[str, ...]]:
    with BOOKS.open(encoding="utf-8", newline="") as file:
        return {row["id"]: tuple(row["lengths"].split()) for row in csv.DictReader(file, delimiter="\t")}


def standard_tables(chosen: Chosen, lengths: Sequence[str], seed: int) -> Tables:
    """The questions, and each context once, as a table of its own."""
    book = open_swap_book(open_source(chosen), seed)
    by_paragraph = np.add.reduceat(_hundredths(book.swappable.text), book.starts, dtype=np.int64)
    sizes = [0, *accumulate(((by_paragraph + 50) // 100).tolist())]
    tables: dict[tuple[str, str], list[Row]] = {}
    for length in lengths:
        rows: list[Row] = []
        contexts: list[Row] = []
        for number, (span, asked) in enumerate(_best_stretches(book, sizes, length), 1):
            edition = Edition(book, span, asked, _EARLY_ROUNDS)
            if _FEWEST <= typical_tokens(edition.text) / LENGTHS[length] <= _MOST:
                key = {"context_id": f"{book.id}-{length}-{number}"}
                about = book.source.columns("", edition.text) | key
                rows += [row | about | {"id": f"{length}-{row['id']}"} for row in edition.questions()]
                contexts.append({**key, "context": edition.text, "swaps": edition.swaps})
        tables["Standard", length] = rows = _evenly_mixed(rows)
        used = {row["context_id"] for row in rows}
        tables |= {("contexts", each["context_id"]): [each] for each in contexts if each["context_id"] in used}
    return tables


def _best_stretches(book: SwapBook, sizes: Sequence[int], length: str) -> list[tuple[Span, Asked]]:
    """The stretches with the most questions of both levels, none overlapping another, in the book's order."""

    def worth(stretch: tuple[Span, Asked]) -> tuple[int, int]:
        levels = Counter(description.level for description, _ in stretch[1])
        return min(levels[level] // share for level, share in _MIX.items()), levels.total()

    candidates = [(span, _asked(book, span)) for span in _stretches(book.paragraphs, sizes, LENGTHS[length])]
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


def _asked(book: SwapBook, span: Span) -> Asked:
    """Of ten characters at most, so that every context has one group of names, and so as many notices."""
    taken: dict[str, Counter[int]] = {}
    asked = []
    for description, spans in book.askable(span):
        subject, level = description.subject.id, description.level
        if level in _MIX and (subject in taken or len(taken) < CHOICES):
            taken.setdefault(subject, Counter())[level] += 1
            if taken[subject][level] <= _MOST_ASKED[level]:
                asked.append((description, spans))
    return asked


def _evenly_mixed(rows: Sequence[Row]) -> list[Row]:
    """As many rows as can be kept in the shares of the mix, which is then the same at every length."""
    ids = {level: shuffled((row["id"] for row in rows if row["level"] == level), "mix") for level in _MIX}
    times = min(len(ids[level]) // share for level, share in _MIX.items())
    kept = {key for level, share in _MIX.items() for key in ids[level][: times * share]}
    return [row for row in rows if row["id"] in kept]
