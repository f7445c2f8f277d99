"""A story's list of people.

A name is listed only if it is surely a person's, and the story uses it as one. Every two people on the list must be
known to be two: from the book's cast, from their names, or because the narration sets them side by side.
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

# An index into the book's characters, to their names in a story, the fullest first.
Names = dict[int, list[str]]
# What joins two people in one clause: "Ida looked at Odo", but not "Ida, or Miss Crane" or "Ida was called Birdie".
_SAME_CLAUSE = re.compile(r"(?!.*(?:\b(?:or|as|was|is|called|named?|alias)\b|[名字號号即是叫]))[\w 、]{1,30}")
_LEAST_MEETINGS = 2


class Candidates:
    """A book's people, ready to be listed for any stretch of it."""

    def __init__(self, book: Book, characters: Sequence[Entity]) -> None:
        self._text, self._characters = book.text, characters
        self._spoken = spoken = bytearray(len(book.text))
        for turn in find_turns(book):
            spoken[turn.start : turn.end] = b"\1" * (turn.end - turn.start)
        has_cast = any(one.cast_id for one in characters)
        self._rules = ChineseRules(book.text, spoken) if is_chinese(book.text) else EnglishRules(book, spoken, has_cast)
        sure = [self._rules.sure_mentions(one) for one in characters]
        self._mentions = sorted((span, who) for who, spans in enumerate(sure) for span in spans)
        self._personal = {
            span for one, spans in zip(characters, sure, strict=True) for span in self._rules.used_as_person(one, spans)
        }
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
        found: dict[int, list[Span]] = {}
        for span in spans:
            first, last = (bisect_left(self._mentions, (Span(at, at), 0)) for at in span)
            for mention, who in self._mentions[first:last]:
                found.setdefault(who, []).append(mention)
        named = {
            who: Named(
                self._characters[who],
                frozenset(self._text[start:end] for start, end in mentions),
                not all(self._spoken[start] for start, _ in mentions),
            )
            for who, mentions in found.items()
            if not self._personal.isdisjoint(mentions)
        }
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
        return {who: sorted(named[who].forms, key=_fullest) for who in named if who in listed}


def _fullest(name: str) -> tuple[bool, int, str]:
    """The longest name, but not a description ("my guardian") or a signature in capitals."""
    return name.split()[-1].islower() or name.isupper(), -len(name), name
