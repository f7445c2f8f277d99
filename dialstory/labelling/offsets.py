"""Offsets between a file's text and the book read from it, which differ in white space and at their ends."""

import re
from array import array
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from longfic.books.book import Span
from longfic.books.reading.paragraphs import without_invisible

_SPACES = [code for code in range(0x3001) if chr(code).isspace()]
_OPENING, _REACH = 40, 1000


@dataclass(frozen=True)
class Alignment:
    """Where each character that is not white space stands, in the file and in the book."""

    in_file: np.ndarray
    in_book: np.ndarray

    def to_book(self, start: int, end: int) -> Span | None:
        return _carry(start, end, self.in_file, self.in_book)

    def to_file(self, start: int, end: int) -> Span | None:
        return _carry(start, end, self.in_book, self.in_file)


def align(file_text: str, book_text: str) -> Alignment | None:
    """None if reading changed more than white space, as it does where there is markup."""
    skipped = "".join(file_text.split()).find("".join(book_text.split()))
    if skipped < 0:
        return None
    in_book = _printed(book_text)
    return Alignment(_printed(file_text)[skipped : skipped + len(in_book)], in_book)


def align_with_cuts(file_text: str, book_text: str) -> Alignment | None:
    """As `align`, where reading also cut paragraphs, notes in square brackets or invisible characters."""
    source = "".join(file_text.split())
    line_starts = {0, *accumulate(len("".join(line.split())) for line in file_text.split("\n"))}
    places, at = array("q"), 0
    for paragraph in ("".join(each.split()) for each in book_text.split("\n\n")):
        # Whole paragraphs may have been cut before it. Its opening may itself have a cut, and then match only far on.
        if not _opens_with(source[at : at + _REACH], paragraph[:_OPENING]):
            found = source.find(paragraph[:_OPENING], at)
            while found >= 0 and found not in line_starts:
                found = source.find(paragraph[:_OPENING], found + 1)
            at = max(at, found)
        if source.startswith(paragraph, at):
            places.extend(range(at, at + len(paragraph)))
            at += len(paragraph)
            continue
        for character in paragraph:
            while at < len(source) and source[at] != character:
                at = max(source.find("]", at) if source[at] == "[" else at, at) + 1
            if at == len(source):
                return None
            places.append(at)
            at += 1
    return Alignment(_printed(file_text)[np.asarray(places)], _printed(book_text))


def _opens_with(source: str, opening: str) -> bool:
    return source.startswith(opening) or re.sub(r"\[[^\]]*\]", "", without_invisible(source)).startswith(opening)


def _printed(text: str) -> np.ndarray:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    return np.flatnonzero(~np.isin(codes, _SPACES))


def _carry(start: int, end: int, source: np.ndarray, target: np.ndarray) -> Span | None:
    first, last = np.searchsorted(source, (start, end))
    return Span(int(target[first]), int(target[last - 1]) + 1) if first < last else None
