"""Offsets between a file's text and the book read from it, which differ in white space and at their ends."""

from dataclasses import dataclass

import numpy as np

from longfic.books.book import Span

_SPACES = [code for code in range(0x3001) if chr(code).isspace()]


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


def _printed(text: str) -> np.ndarray:
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4")
    return np.flatnonzero(~np.isin(codes, _SPACES))


def _carry(start: int, end: int, source: np.ndarray, target: np.ndarray) -> Span | None:
    first, last = np.searchsorted(source, (start, end))
    return Span(int(target[first]), int(target[last - 1]) + 1) if first < last else None
