"""The passage that shows each fact of a cast."""

import re
from bisect import bisect_left
from functools import cache

from longfic.books.book import Span
from longfic.books.characters.casts import Cast, Character, Fact, proper_words
from longfic.books.passages.cues import find_passage, stretched


class Evidence:
    """One book's passages, each found when it is first asked for."""

    def __init__(self, cast: Cast, text: str) -> None:
        self.cast, self.text = cast, text
        self.mentions = cache(lambda key: cast.mentions(cast.characters[key], text))
        self._by_own_name = cache(self._own_name_mentions)
        self._find = cache(lambda cues, *keys: find_passage(text, cues, *map(self.mentions, keys)))

    def passage(self, subject: Character, fact: Fact) -> Span | None:
        """Where the cues meet and the subject is named: if possible, with the characters in the fact's slots."""
        return self.whole_passage(subject, fact) or self._find(fact.cues, *self._to_name([subject.id]))

    def whole_passage(self, subject: Character, fact: Fact) -> Span | None:
        """Where the cues meet, and the subject and the characters in the slots are all named."""
        return self._find(fact.cues, *self._to_name([subject.id, *fact.slots]))

    def shown(self, subject: Character, fact: Fact) -> Span | None:
        """The passage, stretched where it can be to the names that the question and its choices use.

        A reader of the passage alone can't know that "Lady Crane" or "I" is the Ida of the choices.
        """
        if (passage := self.passage(subject, fact)) is None:
            return None
        for key in (subject.id, *fact.slots):
            passage = stretched(self.text, passage, self._by_own_name(key))
        return passage

    def _own_name_mentions(self, key: str) -> list[Span]:
        character = self.cast.characters[key]
        own = proper_words(f"{character.name} {character.short}")
        own = own & set(character.first) or own
        return [span for span in self.mentions(key) if own & proper_words(self.text[span.start : span.end])]

    def is_named_near(self, character: Character, span: Span, reach: int) -> bool:
        """A narrator is on every page."""
        mentions = self.mentions(character.id)
        first = bisect_left(mentions, (span.start - reach,))
        return character.narrator or (first < len(mentions) and mentions[first].start < span.end + reach)

    def is_named_alike(self, character: Character, one: Span, other: Span) -> bool:
        """Whether two passages call a character by a common word, so that a reader can join them."""
        names = proper_words(" ".join((character.name, *character.aliases, *character.terms)))
        first, second = (set(re.findall(r"\w+", self.text[start:end])) for start, end in (one, other))
        return character.narrator or bool(names & first & second)

    def _to_name(self, keys: list[str]) -> list[str]:
        """A narrator says "I", and need not be named."""
        return [key for key in keys if not self.cast.characters[key].narrator]
