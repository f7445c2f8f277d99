"""Which English names are surely a person's, and when two are surely two people's."""

import csv
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from dialstory.candidates.rules import Kinship, Named, genders_differ
from longfic.books.book import Book, Span
from longfic.books.characters.entities import Entity
from longfic.books.characters.lexicon import (
    NAME_GENDERS,
    SHORT_FORMS,
    SPEECH_VERBS,
    TITLE_GENDERS,
    any_of,
    given_names,
    words,
)

STRUCK = Path(__file__).with_name("english_struck.tsv")
_VERB = any_of(SPEECH_VERBS - {"called", "told"})
_SAYS_AFTER = re.compile(rf" (?:\w+ly )?{_VERB}\b")
_SAYS_BEFORE = re.compile(rf"\b{_VERB} (?:the |old |young |little |poor )?$")
_ARTICLE = re.compile(r"\b(?i:the|an?|St\.?) $")
# The name goes on, and is that of a place, a firm or a family, or a longer word: Crane Hall, Odo's Point, Cap'n.
_GOES_ON = re.compile(
    r"(?:['’]s)?[ -](?!I\b)[A-Z][a-z]+(?<!Mr)(?<!Mrs)(?<!Miss)\b|,? (?:&|and (?:Co\b|Company|Sons?\b))"
    r"|['’](?!(?:s|ll|d|ve)\b)[a-z]|-[a-z]| [IVX]{2,}\b"
    r"| (?:family|household|girls|boys|children|sisters|brothers|twins|estate)\b"
)
_BEGINS_EARLIER = re.compile(r"(?:& |\b(?:Misses|Messrs\.?|Mrs\.?|Miss|(?:family|house|firm) (?:of|named)) )$")
_SEVERAL = re.compile(r"\b(?:Misses|Messrs|Mesdames|and|[Ff]amily|[Tt]wins)\b|&")
_PLACE_WORDS = words("words", "places")
_ACTS = re.compile(
    rf"['’]s\b|,? who\b| (?:\w+ly )?(?:\w+ed|had|has|would|could|did|himself|herself|{_VERB}"
    rf"|{any_of(words('verbs', 'human') | words('verbs', 'doing'))})\b"
)
_DETERMINED = re.compile(r"\b(?i:the|an?|his|her|its|their|in|at) (?:old |new |little |great |big )?$")
_ANIMAL = (
    "(?:dog|puppy|terrier|hound|collie|spaniel|mastiff|bulldog|cat|kitten|horse|mare|pony|colt|stallion|donkey|mule"
    "|burro|cow|goat|parrot|monkey|doll)"
)
_ANIMAL_BEFORE = re.compile(rf"\b{_ANIMAL}(?: named| called)? $")
_ANIMAL_AFTER = re.compile(rf", (?:the|his|her|my|our|their) (?:[\w-]+ ){{0,2}}{_ANIMAL}[,.;]")
_CALLED_BEFORE = re.compile(r"""(?:, |[“"‘'])$""")
_MID_SENTENCE = re.compile(r"[\w,;] $")
_EVERYDAY_TITLE = re.compile(r"(?:Mr|Mrs|Miss|Dr)\b")
_FILLERS = frozenset({"The", "Of", "Old", "Young", "Little", "Poor", "De", "Van", "Von", "La", "Le"})
_OFTEN = 3
_ON_THE_SCENE = 4000  # Characters.


@cache
def _struck() -> dict[str, frozenset[str]]:
    with STRUCK.open(encoding="utf-8", newline="") as file:
        return {row["book_id"]: frozenset(row["names"].split("; ")) for row in csv.DictReader(file, delimiter="\t")}


class EnglishRules:
    def __init__(self, book: Book, spoken: bytearray, has_cast: bool) -> None:
        text = self._text = book.text
        self._spoken, self._has_cast, self._struck = spoken, has_cast, _struck().get(book.id, frozenset())
        self._common = {word.title() for word, count in Counter(re.findall(r"\b[a-z]+", text)).items() if count > 1}

    def sure_mentions(self, entity: Entity) -> list[Span]:
        """Where the entity is named, if it is one person.

        Casts hold donkeys and dolls too, so a member must speak, or have a title or a full name. Anyone else has a
        proper name, and speaks three times or is a Mr., Mrs., Miss or Dr. who recurs.
        """
        text = self._text
        whole = [span for span in entity.mentions if self._is_whole_name(span, entity) and not self._is_word(span)]
        bare = [span for span in whole if not _ARTICLE.search(self._before(span))]
        if entity.cast_id:
            # "The Colonel" is one person only if that is what the book mostly calls them.
            usual = bare if 2 * len(bare) > len(whole) else whole
            is_titled = 2 * sum(not _words(text[start:end]) for start, end in usual) > len(usual)
            spans = [span for span in usual if is_titled or _words(text[span.start : span.end])]
            if any(map(self._is_animal, spans)):
                return spans if sum(map(self._speaks, spans)) >= _OFTEN else []
            is_human = (entity.first and entity.last) or any(map(self._has_title, spans))
            return spans if is_human or any(map(self._speaks, spans)) else []
        named = [span for span in bare if _words(text[span.start : span.end])]
        if 4 * len(named) < 3 * len(entity.mentions):
            return []
        titled = any(_EVERYDAY_TITLE.match(text, span.start) for span in named)
        return named if sum(map(self._speaks, named)) >= _OFTEN or (titled and len(named) >= _OFTEN) else []

    def used_as_person(self, entity: Entity, spans: Sequence[Span]) -> list[Span]:
        """The mentions that can't be of a family, a house or a namesake. A story lists nobody without one.

        Whoever is addressed is on the scene. If the narration has not named them there, somebody else bears the name.
        """
        text = self._text
        narrated = [span.start for span in spans if not self._spoken[span.start]]
        is_narrator = 5 * len(narrated) < len(spans)
        given = _given_names(entity) if entity.cast_id else frozenset()
        doers = Counter(text[start:end] for start, end in spans if _ACTS.match(text, end))
        takes_article = 2 * sum(bool(_ARTICLE.search(self._before(span))) for span in spans) > len(spans)

        def is_personal(span: Span) -> bool:
            name, before, after = text[span.start : span.end], self._before(span), text[span.end : span.end + 1]
            if name.split()[-1].islower():  # "My guardian" is no name.
                return False
            if self._has_cast and not entity.cast_id and not (self._speaks(span) or self._has_title(span)):
                return False
            is_given = bool(_words(name) & given)
            if not is_given and self._spoken[span.start] and _CALLED_BEFORE.search(before) and after in ",.?!":
                near = [bisect_left(narrated, span.start + step) for step in (-_ON_THE_SCENE, _ON_THE_SCENE)]
                return is_narrator or near[0] < near[1]
            if self._speaks(span) or self._has_title(span) or takes_article:
                return True
            is_known = is_given or doers[name] >= _OFTEN
            if _DETERMINED.search(before) and after not in "'’" and not (is_known and before.endswith("at ")):
                return False
            return is_known or len(_words(name)) > 1 or bool(_ACTS.match(text, span.end))

        return list(filter(is_personal, spans))

    def _before(self, span: Span) -> str:
        return self._text[max(span.start - 24, 0) : span.start]

    def _is_animal(self, span: Span) -> bool:
        return bool(_ANIMAL_BEFORE.search(self._before(span)) or _ANIMAL_AFTER.match(self._text, span.end))

    def _has_title(self, span: Span) -> bool:
        name = self._text[span.start : span.end]
        return bool(_title(name) and _words(name))

    def _is_whole_name(self, span: Span, entity: Entity) -> bool:
        """Not Castle Freyne, the Misses Crane or Crane & Marsh."""
        name = self._text[span.start : span.end]
        if _GOES_ON.match(self._text, span.end) or _BEGINS_EARLIER.search(self._before(span)) or _SEVERAL.search(name):
            return False
        if name in self._struck or entity.name in self._struck:
            return False
        own = _own_words(entity)
        return not any(
            word in _PLACE_WORDS or (word.endswith("s") and {word[:-1], word.removesuffix("es")} & own)
            for word in _words(name) - own
        )

    def _is_word(self, span: Span) -> bool:
        """Whether the capital may be only a sentence's: "Will you come?", "Long ago"."""
        opens = not _MID_SENTENCE.search(self._text[max(span.start - 3, 0) : span.start])
        return opens and self._text[span.start : span.end] in self._common and not self._speaks(span)

    def _speaks(self, span: Span) -> bool:
        return not self._spoken[span.start] and bool(
            _SAYS_AFTER.match(self._text, span.end) or _SAYS_BEFORE.search(self._before(span))
        )

    def kinship(self, one: Named, other: Named, meet: bool) -> Kinship:
        """`meet` says that the narration sets the two side by side."""
        in_cast = bool(one.entity.cast_id and other.entity.cast_id)
        if _may_name(one.forms, other.entity, one.entity) or _may_name(other.forms, one.entity, other.entity):
            return Kinship.ALIKE
        # Speakers call Odo Marsh "Mr. Marsh" too, though the cast gives that name to his father.
        if any(_is_surname_of(each, it) for each, it in ((one, other), (other, one))):
            return Kinship.UNKNOWN
        if in_cast or meet or genders_differ(one.entity.gender, other.entity.gender):
            return Kinship.DISTINCT
        # An outsider whom only speakers name may be a member of the cast in disguise.
        may_be_disguise = self._has_cast and not all(each.entity.cast_id or each.narrated for each in (one, other))
        return Kinship.DISTINCT if _differ(one.entity, other.entity) and not may_be_disguise else Kinship.UNKNOWN


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    """A name's words, without titles."""
    found = (word.title() for word in re.findall(r"[^\W\d_]{2,}", name))
    return frozenset(word for word in found if word not in TITLE_GENDERS and word not in _FILLERS)


def _title(name: str) -> str:
    word = name.split()[0].rstrip(".").title()
    return word if word in TITLE_GENDERS else ""


def _own_words(entity: Entity) -> frozenset[str]:
    return _words(" ".join((entity.name, *entity.first, *entity.last)))


def _given_names(entity: Entity) -> frozenset[str]:
    """The stated ones, the first word of a full name, and those that the lexicon knows."""
    full = entity.name.split()[:1] if len(_words(entity.name)) > 1 else []
    known = [name for name in (entity.name, *entity.aliases) if name in given_names() and name not in entity.last]
    return _words(" ".join((*entity.first, *full, *known)))


def _may_name(forms: frozenset[str], other: Entity, owner: Entity) -> bool:
    """Whether the other could be meant by one of the owner's names: "Miss Crane" may be Ida Crane or her sister."""
    for form in forms:
        parts, title = _words(form), _title(form)
        if not parts or not parts <= _own_words(other) | _words(" ".join(other.aliases[:3])):
            continue
        if genders_differ(TITLE_GENDERS.get(title, ""), other.gender):
            continue
        # A bare surname is a man's, not his wife's or daughter's.
        if not title and owner.gender == "male" and _title(other.name) in ("Mrs", "Miss", "Lady", "Madame"):
            continue
        if owner.cast_id and other.cast_id and (genders_differ(owner.gender, other.gender) or form == owner.name):
            continue
        # Mrs. Crane is not her daughter Ida Crane, if the cast has both.
        if owner.cast_id and other.cast_id and title == "Mrs" and not any(map(_is_mrs, (other.name, *other.aliases))):
            continue
        return True
    return False


def _is_surname_of(one: Named, other: Named) -> bool:
    """Whether the story has only a surname for the one, which could stand for the other too."""
    names = (other.entity.name, *other.forms)
    surnames = _words(" ".join((*other.entity.last, *(name.split()[-1] for name in names if " " in name))))
    if genders_differ(one.entity.gender, other.entity.gender):
        return False
    if not all(_words(form) and _words(form) <= surnames for form in one.forms):
        return False
    if all(map(_is_mrs, one.forms)):
        return any(map(_is_mrs, (*names, *other.entity.aliases)))
    return not one.narrated and not all(map(_is_mrs, other.forms))


def _is_mrs(name: str) -> bool:
    return _title(name) == "Mrs"


def _differ(one: Entity, other: Entity) -> bool:
    """Whether surnames or given names show two people. A woman's surname may change."""
    keep_surnames = "female" not in (one.gender, other.gender) or "" != _title(one.name) == _title(other.name)
    if keep_surnames and one.last and other.last and not set(one.last) & set(other.last):
        return True
    if not one.first or not other.first:
        return False
    ours, theirs = one.first[0], other.first[0]
    families = ({name, *shorts} for name, shorts in SHORT_FORMS.items())
    is_nickname = ours[0] == theirs[0] or any({ours, theirs} <= family for family in families)
    return not is_nickname and all(each.first[0] in NAME_GENDERS or each.last for each in (one, other))
