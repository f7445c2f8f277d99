"""Finding what to rename in a book, or in a question about it."""

import re
from collections import Counter
from collections.abc import Sequence

from longfic.books.characters import lexicon
from longfic.books.characters.entities import is_chinese
from longfic.books.renaming.allusions import Allusions
from longfic.books.renaming.initials import Initials
from longfic.books.renaming.names import common_given_names
from longfic.books.renaming.roster import Roster
from longfic.books.renaming.spellings import Hit, Spellings
from longfic.books.renaming.words import (
    CALENDAR,
    DETERMINERS,
    STOP_WORDS,
    TITLE_GENDERS,
    is_mid_sentence,
    listed,
    recased,
    vocabulary,
    word_after,
    word_before,
)
from longfic.errors import NoRows

_VERBS = lexicon.SPEECH_VERBS | lexicon.words("verbs", "human") | listed("others", "verbs")
_ORDINARY = listed("others", "ordinary")
_ADDRESSED = re.compile(r"[,.!?;:—]|--|['’]s\b|$")
# A loose term with this many sure uses on its own is what the book calls the character.
_USES_ALONE = 3


class Finder:
    """The terms, places and initials of one book. What it learns from the book holds for other texts too."""

    def __init__(self, roster: Roster, text: str) -> None:
        if is_chinese(text):
            raise NoRows("A Chinese book cannot be renamed, so it has no rows in configs with new or swapping names.")
        self.roster, self.words = roster, vocabulary(text)
        self._spellings = Spellings(roster, self.words)
        spelled = self._spellings.find(text)
        self._allusions = Allusions(roster, text, spelled)
        self._initials = Initials(roster, self.words, spelled)
        self._uses_alone = Counter(
            hit.term
            for at, hit in enumerate(spelled)
            if hit.term in roster.loose
            and is_mid_sentence(text, hit.start)
            and not self._is_in_full_name(text, spelled, at)
            and self._stands_free(text, hit)
        )
        self.hits = self._judged(text, spelled)

    def find(self, text: str) -> list[Hit]:
        """The hits of another text, in order."""
        return self._judged(text, self._spellings.find(text))

    def _judged(self, text: str, spelled: Sequence[Hit]) -> list[Hit]:
        hits = [
            hit
            for at, hit in enumerate(spelled)
            if self._is_a_name(text, spelled, at) and not self._allusions.covers(text, hit)
        ]
        return sorted([*hits, *self._initials.find(text, hits)])

    def _is_a_name(self, text: str, hits: Sequence[Hit], at: int) -> bool:
        hit = hits[at]
        is_ordinary = hit.term.lower() in self.words.ordinary or hit.term.lower() in _ORDINARY
        if hit.kind == "place":
            place = self.roster.places.get(hit.term)
            needs_article = bool(place and place.has_article and is_ordinary)
            return not needs_article or word_before(text, hit.start)[0].lower() in DETERMINERS or hit.end == len(text)
        if hit.term not in self.roster.loose or self._is_in_full_name(text, hits, at):
            return True
        if recased(word_before(text, hit.start)[0]) in TITLE_GENDERS or hit.end - hit.start + 1 >= len(text):
            return True
        if hit.term in CALENDAR or not self._stands_free(text, hit):
            return False
        if not is_ordinary or (is_mid_sentence(text, hit.start) and not hit.capitals):
            return True
        following = word_after(text, hit.end)[0]
        acts = following in _VERBS or (following.islower() and following.endswith("ed"))
        is_addressed = hit.term not in STOP_WORDS and bool(_ADDRESSED.match(text, hit.end))
        is_called_so = self._uses_alone[hit.term] >= _USES_ALONE or hit.term in common_given_names()
        return is_called_so and not hit.plural and (acts or is_addressed)

    def _is_in_full_name(self, text: str, hits: Sequence[Hit], at: int) -> bool:
        """Whether the hit stands next to another word of one bearer's name, in the order of that name."""
        for left, right in ((at - 1, at), (at, at + 1)):
            if left >= 0 and right < len(hits) and text[hits[left].end : hits[right].start] in (" ", "-", "\n"):
                first, second = hits[left].term, hits[right].term
                for person in self.roster.bearers.get(first, ()):
                    if second in person.terms and (first in person.first or second in person.last):
                        return True
        return False

    def _stands_free(self, text: str, hit: Hit) -> bool:
        """Whether no article or other capitalised word makes it something else: "your Grace", "the White Sea"."""
        before, start = word_before(text, hit.start)
        after = recased(word_after(text, hit.end)[0])
        if before.lower() in DETERMINERS and (before != "that" or hit.plural):
            return hit.plural and hit.term in self.roster.surnames and hit.term.lower() not in self.words.ordinary
        if before[:1].isupper() and is_mid_sentence(text, start) and recased(before) not in STOP_WORDS:
            return False
        return not after[:1].isupper() or after == "I"
