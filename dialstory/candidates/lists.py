"""A story's list of people.

A name is listed only if it is surely a person's. Every two people on the list must be known to be two: from the book's
cast, from their names, or because the narration sets them side by side.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from dialstory.candidates.chinese import ChineseRules
from dialstory.candidates.english import EnglishRules
from dialstory.candidates.rules import Kinship, Named
from longfic.books.book import Book, Span
from longfic.books.characters.entities import Entity, is_chinese
from longfic.books.characters.speech import find_turns

# An index into the book's characters, to their names in a story, the longest first.
Names = dict[int, list[str]]
# What joins two people in one clause: "Ida looked at Odo", but not "Ida, or Miss Crane" or "Ida was called Birdie".
_SAME_CLAUSE = re.compile(r"(?!.*(?:\b(?:or|as|was|is|called|named?|alias)\b|[名字號号即是叫]))[\w 、]{1,30}")
_LEAST_MEETINGS = 2


class Candidates:
    """A book's people, ready to be listed for any stretch of it."""

    def __init__(self, book: Book, characters: Sequence[Entity]) -> None:
        self._text, self._characters = book.text, characters
        spoken = bytearray(len(book.text))
        for turn in find_turns(book):
            spoken[turn.start : turn.end] = b"\1" * (turn.end - turn.start)
        self._rules = (ChineseRules if is_chinese(book.text) else EnglishRules)(book.text, spoken)
        self._mentions = sorted(
            (span, who) for who, one in enumerate(characters) for span in self._rules.sure_mentions(one)
        )
        self._meetings = Counter(
            frozenset((who, other))
            for (first, who), (second, other) in pairwise(self._mentions)
            if not spoken[first.start] and _SAME_CLAUSE.fullmatch(book.text[first.end : second.start][:40])
        )

    def named_in(self, spans: Iterable[Span]) -> Names:
        """The people whom these spans name, in order of appearance.

        A minor name that could be a nickname of another is left off. If two names look like one person's, the list is
        empty, which drops the story.
        """
        found: dict[int, set[str]] = {}
        for span in spans:
            first, last = (bisect_left(self._mentions, (Span(at, at), 0)) for at in span)
            for (start, end), who in self._mentions[first:last]:
                found.setdefault(who, set()).add(self._text[start:end])
        named = {who: Named(self._characters[who], frozenset(forms)) for who, forms in found.items()}
        listed: list[int] = []
        for who in sorted(named, key=lambda who: (not named[who].entity.cast_id, -len(named[who].entity.mentions))):
            kinships = {
                self._rules.kinship(
                    named[who], named[other], self._meetings[frozenset((who, other))] >= _LEAST_MEETINGS
                )
                for other in listed
            }
            if Kinship.ALIKE in kinships:
                return {}
            if Kinship.UNKNOWN not in kinships:
                listed.append(who)
        return {who: sorted(found[who], key=lambda name: (-len(name), name)) for who in found if who in listed}
