"""Finding every spelling of a roster's terms and places in a text, before any judgement of what it means."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from longfic.books.passages.cues import WORD_END
from longfic.books.renaming.names import common_given_names
from longfic.books.renaming.roster import Roster
from longfic.books.renaming.words import ROMAN, Vocabulary, plain, plural

Kind = Literal["name", "place", "initial"]

_PERSON_ENDINGS = ("ian", "ean", "esque", "ism", "ite", "ish")
_PLACE_ENDINGS = (*_PERSON_ENDINGS, "an", "n", "er", "ese", "shire")
# A short name's would-be adjective is too often a name of its own, as Marian is.
_SHORTEST_STEM = 6
_TOKEN = re.compile(r"[^\W_]+")
_BROKEN_OFF = re.compile(r"-\s+([^\W\d_]+)")
_CONTRACTION = re.compile(rf"['’][tT]{WORD_END}")


class Hit(NamedTuple):
    """One occurrence of a term, a place or an initial."""

    start: int
    end: int
    term: str  # A key of the table of new names.
    kind: Kind = "name"
    ending: str = ""  # Of a derived word: "ian" in "Pickwickian".
    plural: bool = False
    capitals: bool = False
    candidates: tuple[str, ...] = ()  # For an initial that is not surely the term's, all that it may stand for.


class Spellings:
    """Covers plurals, derived words, CAPITALS, dropped accents, particles and names broken over lines."""

    def __init__(self, roster: Roster, words: Vocabulary) -> None:
        named: list[tuple[str, Hit]] = [(term, Hit(0, 0, term)) for term in roster.bearers]
        named += [(form, Hit(0, 0, term)) for term in roster.bearers for form in sorted(roster.with_particles(term))]
        named += _places(roster, words)
        named += [derived for form, hit in named for derived in _derived(form, hit, words)]
        named += [(plural(form), hit._replace(plural=True)) for form, hit in named if _has_plural(form, words)]
        forms = dict(reversed(named))
        for form, hit in named:
            for variant, capitals in _variants(form):
                forms.setdefault(variant, hit._replace(capitals=capitals))

        self._words = {form: hit for form, hit in forms.items() if _TOKEN.fullmatch(form)}
        self._phrases: dict[str, list[tuple[re.Pattern[str], Hit]]] = {}
        for form in sorted(forms.keys() - self._words.keys(), key=lambda form: (-len(form), form)):
            if first := _TOKEN.match(form):
                self._phrases.setdefault(first[0], []).append((_pattern(form), forms[form]))
        # Opening with literals, not a look-behind, lets the engine skip ahead to a capital.
        openings = sorted({re.escape(word[:2]) for word in (*self._words, *self._phrases)})
        self._candidates = re.compile(rf"(?:{'|'.join(openings) or '(?!)'})[^\W_]*")

    def find(self, text: str) -> list[Hit]:
        """The hits in order. Of two that overlap, the earlier and then the longer is taken."""
        hits: list[Hit] = []
        done = 0
        for match in self._candidates.finditer(text):
            start = match.start()
            if start < done or text[start - 1 : start].isalnum():
                continue
            hit, end = self._longest(text, start, match[0])
            if hit and not _CONTRACTION.match(text, end):
                hits.append(Hit(start, end, *hit[2:]))
                done = end
        return hits

    def _longest(self, text: str, start: int, word: str) -> tuple[Hit | None, int]:
        for pattern, hit in self._phrases.get(word, ()):
            if match := pattern.match(text, start):
                return hit, match.end()
        end = start + len(word)
        if (rest := _BROKEN_OFF.match(text, end)) and word + rest[1] in self._words:
            return self._words[word + rest[1]], rest.end()
        return self._words.get(word), end


def _places(roster: Roster, words: Vocabulary) -> Iterator[tuple[str, Hit]]:
    for name in roster.places:
        yield name, Hit(0, 0, name, "place")
    for place in roster.places.values():
        yield place.lead + place.core + place.tail.lower(), Hit(0, 0, place.name, "place")
        # "Mansfield" is short for "Mansfield Park", but "Bleak" is not short for "Bleak House".
        is_distinct = place.core.lower() not in words.ordinary and place.core not in common_given_names()
        if is_distinct and not roster.is_named_after_people(place):
            yield place.core, Hit(0, 0, place.core, "place")


def _derived(form: str, hit: Hit, words: Vocabulary) -> Iterator[tuple[str, Hit]]:
    """Words that give the name away, such as "Pickwickian" and "Ruritanian". "Edwardian" gives away no Edward."""
    if len(form) < _SHORTEST_STEM or form in common_given_names():
        return
    endings = _PLACE_ENDINGS if hit.kind == "place" else _PERSON_ENDINGS
    for stem in dict.fromkeys((form, re.sub("[aey]$", "", form))):
        for ending in endings if stem == form else ("ian",):
            word = plain(stem + ending).lower()
            if (word in words.words or f"{word}s" in words.words) and word not in words.ordinary:
                yield stem + ending, hit._replace(ending="ian" if ending in ("n", "an", "ean") else ending)


def _has_plural(form: str, words: Vocabulary) -> bool:
    """Whether the would-be plural is not another word, as "Does" is for Doe."""
    return plural(form).lower() not in words.ordinary or form.lower() in words.ordinary


def _variants(form: str) -> Iterator[tuple[str, bool]]:
    for spelling in dict.fromkeys((form, plain(form), re.sub(r"\bSt\. ", "St ", form), form.replace(" & ", " and "))):
        # "de Bourgh" opens a sentence as "De Bourgh", and "De Bracy" may stand as "de Bracy".
        particle = re.sub(r"^(?:D[aeiu]|V[ao]n|L[ae])(?= )|^D(?=['’])", lambda match: match[0].lower(), spelling)
        for variant in (spelling, spelling[0].upper() + spelling[1:], particle):
            yield variant, False
        if not ROMAN.fullmatch(spelling.upper()):
            yield spelling.upper(), True
            yield re.sub("^(MA?C)", lambda match: match[0].title(), spelling.upper()), True


def _pattern(form: str) -> re.Pattern[str]:
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in re.split(r"[\s-]+", form))
    return re.compile(r"(?:-\s*|[^\S\n]*\n[^\S\n]*|[^\S\n]+)".join(words) + WORD_END)
