"""Finding the initials that stand for characters' names."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from longfic.books.renaming.roster import Person, Roster
from longfic.books.renaming.spellings import Hit
from longfic.books.renaming.words import (
    STOP_WORDS,
    TITLE_GENDERS,
    Vocabulary,
    listed,
    recased,
    word_after,
    word_before,
)

_LETTERS = re.compile(r"[A-Z](?:\.(?: ?[A-Z]\.)*(?![a-z\d]|[A-Z]\b)|(?<![AIO])(?![\w'’-]|—))")
_ABBREVIATIONS = listed("others", "abbreviations")
_SIGNED = re.compile(
    r"(?:\b(?:[Yy]ours|[Yy]our (?:\w+ ){0,3}\w+,|[Ss]incerely|[Aa]ffectionately|[Ff]aithfully)\b[^.!?\n]{0,40}"
    r"|\b[Ss]igned(?: \w+){0,2},?|\b[Dd]ear(?:est)?|\b[Ll]ove,)\W{1,6}$"
)
# A lone initial is surely a name's only if its bearer is named within this many characters.
_REACH = 5000


class Initials:
    """Knows "J. Marsh", "John M.", "Mr. M.", "J. M." and a signature or greeting "J."."""

    def __init__(self, roster: Roster, words: Vocabulary, hits: Sequence[Hit]) -> None:
        self._roster, self._words = roster, words
        forms = (form for each in roster.people.values() for form in each.forms)
        self._has_messieurs = "monsieur" in words.words or any(form.startswith("M. ") for form in forms)
        self._uses = Counter(hit.term for hit in hits)

    def find(self, text: str, hits: Sequence[Hit]) -> Iterator[Hit]:
        """A hit for each letter. `hits` are the text's names, in order."""
        for match in _LETTERS.finditer(text):
            start, end = match.span()
            at = bisect_left(hits, (start,))
            if text[start - 1 : start].isalnum() or (
                text[start - 1 : start] in ("'", "’") and text[start - 2].isalpha()
            ):
                continue
            if (at and hits[at - 1].end > start) or (at < len(hits) and hits[at].start < end):
                continue
            letters = [offset for offset in range(start, end) if text[offset].isalpha()]
            before = hits[at - 1] if at and text[hits[at - 1].end : start] == " " else None
            after = hits[at] if at < len(hits) and text[end : hits[at].start] in (" ", "") else None
            found = list(self._beside_name(text, letters, before, after))
            if (
                not found
                and not (after and after.term in self._roster.surnames)
                and not self._opens_another_name(text, end)
            ):
                near = hits[bisect_left(hits, (start - _REACH,)) : bisect_left(hits, (end + _REACH,))]
                found = list(self._alone(text, letters, self._terms_of_bearers({hit.term for hit in near})))
            yield from found

    def _beside_name(self, text: str, letters: list[int], before: Hit | None, after: Hit | None) -> Iterator[Hit]:
        letter = text[letters[0]]
        title = recased(word_before(text, letters[0])[0])
        if letter == "I" and len(letters) == 1 and title not in TITLE_GENDERS and text[letters[0] - 2] != ",":
            return
        if after and after.kind == "name" and after.term in self._roster.surnames:
            people = _of_gender(self._roster.bearers[after.term], title)
            if letter == "M" and len(letters) == 1 and not title and self._has_messieurs:
                people = []
            for offset in letters:
                if terms := [term for each in people if (term := _starting(each.first, text[offset]))]:
                    yield self._hit(offset, terms)
                elif not before:
                    return
        elif before and before.kind == "name" and len(letters) == 1:
            people = [each for each in self._roster.bearers[before.term] if before.term in each.first]
            if terms := [term for each in people if (term := _starting(each.last, letter))]:
                yield self._hit(letters[0], terms)

    def _alone(self, text: str, letters: list[int], near: set[str]) -> Iterator[Hit]:
        start, letter = letters[0], text[letters[0]]
        title = recased(word_before(text, start)[0])
        people = _of_gender(self._roster.people.values(), title)
        if len(letters) > 1:
            if "".join(text[offset] for offset in letters) in _ABBREVIATIONS and title not in TITLE_GENDERS:
                return
            pairs = [(_starting(each.first, letter), _starting(each.last, text[letters[-1]])) for each in people]
            if pairs := [pair for pair in pairs if all(pair)]:
                yield self._hit(start, [first for first, _ in pairs], near)
                yield self._hit(letters[-1], [last for _, last in pairs], near)
            return
        first = [term for each in people if (term := _starting(each.first, letter))]
        # Mrs. M. may be the wife of a Mr. Marsh, and not in the cast herself.
        last = [term for each in self._roster.people.values() if (term := _starting(each.last, letter))]
        if title in TITLE_GENDERS and (letter != "I" or title.startswith("Mr")):
            terms = first if title == "Sir" else last if title in ("Mr", "Mrs") else last or first
        elif text[start + 1 : start + 2] == "." and _is_signature(text, start):
            terms = [term for term in first + last if term in near] or first or last
        else:
            return
        if terms:
            yield self._hit(start, terms, near)

    def _terms_of_bearers(self, terms: set[str]) -> set[str]:
        return {own for term in terms for each in self._roster.bearers.get(term, ()) for own in each.terms}

    def _opens_another_name(self, text: str, end: int) -> bool:
        word = recased(word_after(text, end)[0])
        is_known = word in STOP_WORDS or word in TITLE_GENDERS or word.lower() in self._words.ordinary
        return (word[:1].isupper() and not is_known and word not in self._roster.bearers) or word in ("de", "le", "d")

    def _hit(self, offset: int, terms: Sequence[str], near: set[str] | None = None) -> Hit:
        ranked = sorted(set(terms), key=lambda term: (near is not None and term not in near, -self._uses[term], term))
        close = [term for term in ranked if near is None or term in near]
        return Hit(
            offset, offset + 1, ranked[0], "initial", candidates=() if len(close) == 1 else tuple(close or ranked)
        )


def _is_signature(text: str, start: int) -> bool:
    """Whether the letter follows a letter's greeting or close, or is all of a paragraph and no chapter's number."""
    letter, ends_paragraph = text[start], not text[start + 2 : start + 6].partition("\n")[0].strip("\"”'’_")
    opening = text[max(start - 4, 0) : start].rpartition("\n")
    stands_alone = ends_paragraph and bool(opening[1]) and not opening[2].strip("\"“'‘_—-")
    if letter == "I" and not stands_alone:
        return False
    return bool(_SIGNED.search(text, max(start - 80, 0), start)) or (stands_alone and letter not in "IVXLC")


def _of_gender(people: Iterable[Person], title: str) -> list[Person]:
    gender = TITLE_GENDERS.get(title, "unknown")
    return [each for each in people if "unknown" in (gender, each.gender) or each.gender == gender]


def _starting(terms: Sequence[str], letter: str) -> str:
    return next((term for term in terms if term.startswith(letter)), "")
