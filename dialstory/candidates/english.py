"""Which English names are surely a person's, and when two are surely two people's.

english_struck.tsv has what a model struck out of the catalog's novels: animals, things, roles, second names and
names that two people bear.
"""

import csv
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from dialstory.candidates.english_names import (
    given_words,
    is_surname_of,
    may_name,
    name_words,
    names_differ,
    own_words,
    title_of,
)
from dialstory.candidates.rules import Kinship, Named, genders_differ
from longfic.books.book import Book, Span
from longfic.books.characters.entities import Entity
from longfic.books.characters.lexicon import (
    SPEECH_VERBS,
    any_of,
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
_BEGINS_EARLIER = re.compile(
    r"(?:& |\b(?:Misses|Messrs\.?|Mrs\.?|Miss|Hotel|Casa|Castle|Fort|Lake|Mount|Villa"
    r"|(?:family|house|firm) (?:of|named)) )$"
)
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
_OFTEN = 3
_ON_THE_SCENE = 4000  # Characters.


@cache
def _struck() -> dict[str, frozenset[str]]:
    with STRUCK.open(encoding="utf-8", newline="") as file:
        return {row["book_id"]: frozenset(row["names"].split("; ")) for row in csv.DictReader(file, delimiter="\t")}


def _is_own(name: str, entity: Entity, uses: Counter[str]) -> bool:
    """A bare title passes to heirs and in-laws, so it counts only for one who has no name.

    An unusual title that the book hardly uses with the name is likely a namesake's: Queen Ida.
    """
    if not name_words(name):
        return not name_words(entity.name)
    is_unusual = title_of(name) not in ("", title_of(entity.name)) and not _EVERYDAY_TITLE.match(name)
    return not is_unusual or uses[name] >= _OFTEN


class EnglishRules:
    def __init__(self, book: Book, spoken: bytearray, has_cast: bool) -> None:
        text = self._text = book.text
        self._spoken, self._has_cast, self._struck = spoken, has_cast, _struck().get(book.id, frozenset())
        self._common = {word.title() for word, count in Counter(re.findall(r"\b[a-z]+", text)).items() if count > 1}

    def sure_mentions(self, entity: Entity) -> list[Span]:
        """Where the entity is named, if it is one person.

        Casts hold donkeys and dolls too, so a member must speak twice, or have a title or a full name. Anyone else
        has a proper name, and speaks repeatedly or is a Mr., Mrs., Miss or Dr. who recurs.
        """
        text = self._text
        whole = [span for span in entity.mentions if self._is_whole_name(span, entity) and not self._is_word(span)]
        bare = [span for span in whole if not _ARTICLE.search(self._before(span))]
        if entity.cast_id:
            # "The Colonel" is one person only if that is what the book mostly calls them.
            usual = bare if 2 * len(bare) > len(whole) else whole
            uses = Counter(text[start:end] for start, end in usual)
            spans = [span for span in usual if _is_own(text[span.start : span.end], entity, uses)]
            if any(map(self._is_animal, spans)):
                return spans if sum(map(self._speaks, spans)) >= _OFTEN else []
            is_human = (entity.first and entity.last) or any(map(self._has_title, spans))
            return spans if is_human or sum(map(self._speaks, spans)) >= 2 else []
        named = [span for span in bare if name_words(text[span.start : span.end])]
        if 4 * len(named) < 3 * len(entity.mentions):
            return []
        titled = any(_EVERYDAY_TITLE.match(text, span.start) for span in named)
        speaks = sum(map(self._speaks, named)) >= (_OFTEN if self._has_cast else 2)
        return named if speaks or (titled and len(named) >= _OFTEN) else []

    def used_as_person(self, entity: Entity, spans: Sequence[Span]) -> list[Span]:
        """The mentions that can't be of a family, a house or a namesake. A story lists nobody without one.

        Whoever is addressed is on the scene. If the narration has not named them there, somebody else bears the name.
        """
        text = self._text
        narrated = [span.start for span in spans if not self._spoken[span.start]]
        is_narrator = 5 * len(narrated) < len(spans)
        given = given_words(entity) if entity.cast_id else frozenset()
        doers = Counter(text[start:end] for start, end in spans if _ACTS.match(text, end))
        takes_article = 2 * sum(bool(_ARTICLE.search(self._before(span))) for span in spans) > len(spans)

        def is_personal(span: Span) -> bool:
            name, before, after = text[span.start : span.end], self._before(span), text[span.end : span.end + 1]
            if name.split()[-1].islower():  # "My guardian" is no name.
                return False
            if self._has_cast and not entity.cast_id and not (self._speaks(span) or self._has_title(span)):
                return False
            is_given = bool(name_words(name) & given)
            if not is_given and self._spoken[span.start] and _CALLED_BEFORE.search(before) and after in ",.?!":
                near = [bisect_left(narrated, span.start + step) for step in (-_ON_THE_SCENE, _ON_THE_SCENE)]
                return is_narrator or near[0] < near[1]
            if self._speaks(span) or self._has_title(span) or takes_article:
                return True
            is_known = is_given or doers[name] >= _OFTEN
            if _DETERMINED.search(before) and after not in "'’" and not (is_known and before.endswith("at ")):
                return False
            return is_known or len(name_words(name)) > 1 or bool(_ACTS.match(text, span.end))

        return list(filter(is_personal, spans))

    def _before(self, span: Span) -> str:
        return self._text[max(span.start - 24, 0) : span.start]

    def _is_animal(self, span: Span) -> bool:
        return bool(_ANIMAL_BEFORE.search(self._before(span)) or _ANIMAL_AFTER.match(self._text, span.end))

    def _has_title(self, span: Span) -> bool:
        name = self._text[span.start : span.end]
        return bool(title_of(name) and name_words(name))

    def _is_whole_name(self, span: Span, entity: Entity) -> bool:
        """Not Castle Freyne, the Misses Crane or Crane & Marsh."""
        name = self._text[span.start : span.end]
        if _GOES_ON.match(self._text, span.end) or _BEGINS_EARLIER.search(self._before(span)) or _SEVERAL.search(name):
            return False
        if name in self._struck or entity.name in self._struck:
            return False
        own = own_words(entity)
        return not any(
            word in _PLACE_WORDS or (word.endswith("s") and {word[:-1], word.removesuffix("es")} & own)
            for word in name_words(name) - own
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
        if may_name(one.forms, other.entity, one.entity) or may_name(other.forms, one.entity, other.entity):
            return Kinship.ALIKE
        # Speakers call Odo Marsh "Mr. Marsh" too, though the cast gives that name to his father.
        if any(is_surname_of(each, it) for each, it in ((one, other), (other, one))):
            return Kinship.UNKNOWN
        if in_cast or meet or genders_differ(one.entity.gender, other.entity.gender):
            return Kinship.DISTINCT
        # An outsider whom only speakers name may be a member of the cast in disguise.
        may_be_disguise = self._has_cast and not all(each.entity.cast_id or each.narrated for each in (one, other))
        return Kinship.DISTINCT if names_differ(one.entity, other.entity) and not may_be_disguise else Kinship.UNKNOWN
