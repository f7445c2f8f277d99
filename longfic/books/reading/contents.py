"""Finding a table of contents that the markup does not point out, so that its entries are not taken for chapters."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from longfic.books.reading.draft import Paragraph
from longfic.books.reading.headings import CONTENTS, is_first, is_named, matter_named, numbering, plain_words
from longfic.books.reading.paragraphs import is_prose

_NUMERAL = re.compile(r"\b(?:[IVXL]{2,}|\d+)\b")
_MAX_ENTRY_CHARACTERS = 120
_MAX_SUMMARY_CHARACTERS = 1500
# Deeper into a book, "Contents" over lines without numbers is more likely part of the story.
_MAX_FRONT_CHARACTERS = 30_000


def cut_contents(paragraphs: Sequence[Paragraph]) -> None:
    """Cut each list under a heading such as "Contents", and an opening run of headings that come again later."""
    finder = _Finder(paragraphs)
    starts = [at for at, paragraph in enumerate(paragraphs) if matter_named(paragraph.text) == CONTENTS]
    end = 0
    for start in sorted({*starts, *list(finder.numbers)[:1]}):
        if start >= end:
            end = finder.end_of_list(start)
            for paragraph in paragraphs[start:end]:
                paragraph.cut = CONTENTS


class _Finder:
    def __init__(self, paragraphs: Sequence[Paragraph]) -> None:
        self.paragraphs = paragraphs
        self.numbers = {at: number for at, each in enumerate(paragraphs) if (number := numbering(each.text))}
        self.offsets = [0, *accumulate(len(each.text) for each in paragraphs)]
        self.sizes = {at: self.offsets[to] - self.offsets[at] for at, to in pairwise([*self.numbers, len(paragraphs)])}
        self.last = {number: at for at, number in self.numbers.items()}
        self.longest: dict[str, int] = {}
        for at, number in self.numbers.items():
            self.longest[number] = max(self.sizes[at], self.longest.get(number, 0))

    def end_of_list(self, start: int) -> int:
        """Where the list that starts here ends. `start` itself if there is none."""
        is_headed = start not in self.numbers
        entries, prose = self._until_prose(start, is_headed)
        is_last = prose == len(self.paragraphs) and self.offsets[start] * 2 > self.offsets[-1]
        end = prose if is_last else self._first_heading(start, entries, prose)
        entries = [at for at in entries if at < end]
        if not is_headed:
            is_list = sum(self.last[self.numbers[at]] >= end for at in entries) > 1
        else:
            is_list = len(entries) > 1 or (end - start > 1 and (is_last or self.offsets[start] < _MAX_FRONT_CHARACTERS))
        return end if is_list else start

    def _until_prose(self, start: int, is_headed: bool) -> tuple[list[int], int]:
        """The numbered headings from here on, and the paragraph that is the first of the text proper."""
        entries: list[int] = []
        for at in range(start, len(self.paragraphs)):
            paragraph = self.paragraphs[at]
            if paragraph.opens and at > start:
                return entries, at
            if at in self.numbers:
                entries.append(at)
                continue
            is_summary = is_headed and entries and self._has_summary(entries)
            if is_prose(paragraph.text) and not is_summary and not _is_run_together(paragraph.text):
                return entries, at
        return entries, len(self.paragraphs)

    def _has_summary(self, entries: Sequence[int]) -> bool:
        """Whether the prose under the last entry only sums up a chapter that stands elsewhere."""
        at = entries[-1]
        if len(entries) > 2 and self._starts_book(at, entries):
            return False
        return self.sizes[at] <= min(_MAX_SUMMARY_CHARACTERS, self.longest[self.numbers[at]] / 3)

    def _starts_book(self, at: int, entries: Sequence[int]) -> bool:
        """Whether the heading has the number one, or repeats an opening entry."""
        text = self.paragraphs[at].text
        repeats = at not in entries[:2] and self.numbers[at] in [self.numbers[each] for each in entries[:2]]
        return (repeats or is_first(text)) and not _is_run_together(text)

    def _first_heading(self, start: int, entries: Sequence[int], prose: int) -> int:
        """The first of the headings that stand over the prose, which are no longer entries."""
        kept: list[int] = []
        for at in reversed(entries):
            if not self._starts_book(at, entries) or self.numbers[at] in [self.numbers[each] for each in kept]:
                break
            kept.append(at)
        if kept:
            return kept[-1]
        opening = " ".join(plain_words(each.text) for each in self.paragraphs[start + 1 : min(start + 5, prose - 3)])
        for at in range(prose - 1, max(prose - 4, start, *entries[-1:]), -1):
            each = self.paragraphs[at]
            words = plain_words(each.text)
            if each.level or is_named(each.text) or matter_named(each.text) or (words and words in opening):
                return at
        return prose


def _is_run_together(text: str) -> bool:
    """Whether it is several entries, as when a list's lines were joined into a paragraph."""
    numerals = len(_NUMERAL.findall(text))
    return numerals > 2 and numerals * _MAX_ENTRY_CHARACTERS > len(text)
