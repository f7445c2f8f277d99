"""Editing a text in many places at once, and following offsets through the change."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from longfic.books.book import Span
from longfic.books.renaming.words import plain

_ARTICLE = re.compile(r"(?<![^\W_])([Aa][Nn]?) [_\"“'‘]?$")


class Edit(NamedTuple):
    """New text for a span. An empty span inserts it."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Replaced:
    """An edited text."""

    text: str = field(repr=False)
    _old: list[tuple[int, int]] = field(repr=False)
    _new: list[tuple[int, int]] = field(repr=False)

    def move(self, span: Span) -> Span:
        """Where a span of the old text lies now.

        An edit that it cuts through is taken in whole, and text inserted at either end is left outside.
        """
        start = self._start(span.start)
        return Span(start, max(start, self._end(span.end)))

    def span_of_edit(self, index: int) -> Span:
        """Where an edit's text lies. The index is its place among the edits."""
        return Span(*self._new[index + 1])

    def _start(self, offset: int) -> int:
        at = bisect_right(self._old, (offset, offset)) - 1
        if at < 0:
            return offset
        (_, old_end), (start, end) = self._old[at], self._new[at]
        return start if offset < old_end else offset + end - old_end

    def _end(self, offset: int) -> int:
        at = bisect_left(self._old, (offset, offset)) - 1
        if at < 0:
            return offset
        return self._new[at][1] + max(offset - self._old[at][1], 0)


def apply_edits(text: str, edits: Iterable[Edit], within: Span | None = None) -> Replaced:
    """The text, or a stretch of it, with the edits made. They are in order and do not overlap."""
    done, stop = within or (0, len(text))
    pieces: list[str] = []
    # Whatever comes before the stretch counts as cut.
    old, new = [(0, done)], [(0, 0)]
    shift = -done
    for start, end, replacement in edits:
        pieces += (text[done:start], replacement)
        old.append((start, end))
        new.append((start + shift, start + shift + len(replacement)))
        done, shift = end, shift + len(replacement) - (end - start)
    return Replaced("".join([*pieces, text[done:stop]]), old, new)


def article_before(text: str, offset: int) -> Span | None:
    """The "a" or "an" just before the offset."""
    if "a" not in text[max(offset - 4, 0) : offset].lower():
        return None
    match = _ARTICLE.search(text, max(offset - 4, 0), offset)
    return Span(*match.span(1)) if match else None


def agreeing_article(text: str, article: Span, name: str) -> Edit:
    """The edit that makes the article suit the name after it."""
    has_vowel = plain(name)[0].upper() in "AEIOU" and not name.upper().startswith(("EU", "EW", "UNA"))
    letter = text[article.start]
    return Edit(*article, letter + ("N" if (letter + name).isupper() else "n") if has_vowel else letter)
