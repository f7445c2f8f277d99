"""Telling where a term names someone outside the story: a saint, a king, a book of the Bible, a real person."""

import re
from collections import Counter
from collections.abc import Sequence

from longfic.books.passages.cues import WORD_END, contains, phrase_pattern
from longfic.books.renaming.names import common_given_names
from longfic.books.renaming.roster import Person, Roster
from longfic.books.renaming.spellings import Hit
from longfic.books.renaming.words import ALLUSIVE_PHRASES, WORD, listed, plain, recased, word_after, word_before

_SAINTS, _RULERS = listed("allusions", "saints"), listed("allusions", "rulers")
_REAL_SURNAMES = listed("allusions", "surnames")
_EPITHETS = "|".join(f"{word}|{word.upper()}" for word in sorted(listed("allusions", "epithets")))
_REGNAL = re.compile(
    rf" (?:(?:the|The|THE) (?:{_EPITHETS})|X?(?:II|III|IV|VI|VII|VIII|IX)|X[IV]|[IVX](?=\.(?! [A-Z]\.)|,|['’]s))"
    + WORD_END
)
_VERSE = re.compile(r",? (?:\d+:\d+|[ivxlc]+\.,? \d+)")
_SCRIPTURE = re.compile(r"(?:Book of|[Gg]ospel (?:of|according to)|Epistles? (?:of|to)) $")
# A ruler who is named this often, and in this share of a term's uses, is the character.
_RULER_USES, _RULER_SHARE = 5, 0.2
_PHRASE_REACH = 200


class Allusions:
    """The rules and phrases that keep a term as it is. No rule holds for a character who bears that title."""

    def __init__(self, roster: Roster, text: str, hits: Sequence[Hit]) -> None:
        self._roster = roster
        self._phrases: dict[str, re.Pattern[str] | None] = {}
        uses = Counter(hit.term for hit in hits)
        as_ruler = Counter(hit.term for hit in hits if self._may_allude(hit) and _is_ruler(text, hit))
        self._rulers = {
            term for term, count in as_ruler.items() if count >= max(_RULER_USES, _RULER_SHARE * uses[term])
        }
        for person in roster.people.values():
            if any(_REGNAL.search(form) for form in person.forms) or _bears(person, _RULERS):
                self._rulers.update(person.terms)
        self._saints = {term for person in roster.people.values() if _bears(person, _SAINTS) for term in person.terms}

    def covers(self, text: str, hit: Hit) -> bool:
        if self._is_in_phrase(text, hit):
            return True
        if not self._may_allude(hit):
            return False
        following = recased(word_after(text, hit.end)[0])
        if following in self._roster.bearers:  # "King John Marsh" is a jest.
            return False
        title = recased(word_before(text, hit.start)[0])
        return bool(
            (title in _SAINTS and hit.term not in self._saints)
            or (hit.term not in self._rulers and _is_ruler(text, hit))
            or following in _REAL_SURNAMES
            or _VERSE.match(text, hit.end)
            or (title in ("of", "to") and _SCRIPTURE.search(text, max(hit.start - 30, 0), hit.start))
        )

    def _may_allude(self, hit: Hit) -> bool:
        """Saints and rulers go by given names."""
        return hit.kind == "name" and (hit.term not in self._roster.surnames or hit.term in common_given_names())

    def _is_in_phrase(self, text: str, hit: Hit) -> bool:
        if hit.term not in self._phrases:
            self._phrases[hit.term] = self._phrases_with(hit.term)
        pattern = self._phrases[hit.term]
        if pattern is None:
            return False
        found = pattern.finditer(text, max(hit.start - _PHRASE_REACH, 0), hit.end + _PHRASE_REACH)
        return any(match.start() <= hit.start and hit.end <= match.end() for match in found)

    def _phrases_with(self, term: str) -> re.Pattern[str] | None:
        bearers = self._roster.bearers.get(term, [])
        usual = [phrase for phrase in ALLUSIVE_PHRASES if term in phrase and not self._names_cast(phrase, bearers)]
        phrases = [phrase for phrase in (*self._roster.keep, *usual) if plain(term).lower() in plain(phrase).lower()]
        forms = {form for phrase in phrases for form in (phrase, phrase[0].upper() + phrase[1:], phrase.upper())}
        branches = "|".join(map(phrase_pattern, sorted(forms, key=lambda form: (-len(form), form))))
        return re.compile(f"(?:{branches}){WORD_END}") if forms else None

    def _names_cast(self, phrase: str, bearers: Sequence[Person]) -> bool:
        """Whether this book means its own characters by the phrase, as one about an Adam and an Eve does."""
        names = [word for word in WORD.findall(phrase) if word[0].isupper()]
        return any(contains(form, phrase) for person in bearers for form in person.forms) or (
            len(names) > 1 and all(name in self._roster.bearers for name in names)
        )


def _is_ruler(text: str, hit: Hit) -> bool:
    return recased(word_before(text, hit.start)[0]) in _RULERS or bool(_REGNAL.match(text, hit.end))


def _bears(person: Person, titles: frozenset[str]) -> bool:
    """Whether a name of the person has one of the titles, as "King Richard" and "the queen" do."""
    words = {word.capitalize() for form in person.forms for word in WORD.findall(form)}
    return not titles.isdisjoint(words - set(person.terms))
