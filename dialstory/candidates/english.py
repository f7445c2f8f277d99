"""Which English names are surely a person's, and when two are surely two people's."""

import re
from collections import Counter
from functools import lru_cache

from dialstory.candidates.rules import Kinship, Named, genders_differ
from longfic.books.book import Span
from longfic.books.characters.entities import Entity
from longfic.books.characters.lexicon import NAME_GENDERS, SHORT_FORMS, SPEECH_VERBS, TITLE_GENDERS, any_of

_VERB = any_of(SPEECH_VERBS - {"called", "told"})
_SAYS_AFTER = re.compile(rf" {_VERB}\b")
_SAYS_BEFORE = re.compile(rf"\b{_VERB} $")
_ARTICLE = re.compile(r"\b(?i:the|an?|St\.?) $")
# The name goes on, and is that of a place or thing: Crane Hall, Odo's Point.
_GOES_ON = re.compile(r"(?:['’]s)?[ -](?!I\b)[A-Z][a-z]+(?<!Mr)(?<!Mrs)(?<!Miss)\b")
_MID_SENTENCE = re.compile(r"[\w,;] $")
_EVERYDAY_TITLE = re.compile(r"(?:Mr|Mrs|Miss|Dr)\b")
_FILLERS = frozenset({"The", "Of", "Old", "Young", "Little", "Poor", "De", "Van", "Von", "La", "Le"})


class EnglishRules:
    def __init__(self, text: str, spoken: bytearray) -> None:
        self._text, self._spoken = text, spoken
        self._common = {word.title() for word, count in Counter(re.findall(r"\b[a-z]+", text)).items() if count > 1}

    def sure_mentions(self, entity: Entity) -> list[Span]:
        """Outside the cast, a person has a proper name, and speaks twice or is a Mr., Mrs., Miss or Dr. who recurs."""
        text = self._text
        whole = [span for span in entity.mentions if not _GOES_ON.match(text, span.end) and not self._is_word(span)]
        bare = [span for span in whole if not _ARTICLE.search(text[max(span.start - 5, 0) : span.start])]
        if entity.cast_id:
            # "The Colonel" is one person only if that is what the book mostly calls them.
            usual = bare if 2 * len(bare) > len(whole) else whole
            is_titled = 2 * sum(not _words(text[start:end]) for start, end in usual) > len(usual)
            return [span for span in usual if is_titled or _words(text[span.start : span.end])]
        named = [span for span in bare if _words(text[span.start : span.end])]
        if 4 * len(named) < 3 * len(entity.mentions):
            return []
        titled = any(_EVERYDAY_TITLE.match(text, span.start) for span in named)
        return named if sum(map(self._speaks, named)) >= 2 or (titled and len(named) >= 3) else []

    def _is_word(self, span: Span) -> bool:
        """Whether the capital may be only a sentence's: "Will you come?", "Long ago"."""
        opens = not _MID_SENTENCE.search(self._text[max(span.start - 3, 0) : span.start])
        return opens and self._text[span.start : span.end] in self._common and not self._speaks(span)

    def _speaks(self, span: Span) -> bool:
        before = self._text[max(span.start - 16, 0) : span.start]
        return not self._spoken[span.start] and bool(
            _SAYS_AFTER.match(self._text, span.end) or _SAYS_BEFORE.search(before)
        )

    def kinship(self, one: Named, other: Named, meet: bool) -> Kinship:
        """`meet` says that the narration sets the two side by side."""
        in_cast = bool(one.entity.cast_id and other.entity.cast_id)
        if _may_name(one.forms, other.entity, one.entity) or _may_name(other.forms, one.entity, other.entity):
            return Kinship.ALIKE
        if in_cast or meet or _differ(one.entity, other.entity):
            return Kinship.DISTINCT
        return Kinship.UNKNOWN


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    """A name's words, without titles."""
    words = (word.title() for word in re.findall(r"[^\W\d_]{2,}", name))
    return frozenset(word for word in words if word not in TITLE_GENDERS and word not in _FILLERS)


def _title(name: str) -> str:
    word = name.split()[0].rstrip(".").title()
    return word if word in TITLE_GENDERS else ""


def _own_words(entity: Entity) -> frozenset[str]:
    return _words(" ".join((entity.name, *entity.first, *entity.last)))


def _may_name(forms: frozenset[str], other: Entity, owner: Entity) -> bool:
    """Whether the other could be meant by one of the owner's names: "Miss Crane" may be Ida Crane or her sister."""
    for form in forms:
        words, title = _words(form), _title(form)
        if not words or not words <= _own_words(other) | _words(" ".join(other.aliases[:3])):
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


def _is_mrs(name: str) -> bool:
    return _title(name) == "Mrs"


def _differ(one: Entity, other: Entity) -> bool:
    """Whether gender, surnames or given names show two people. A woman's surname may change."""
    if genders_differ(one.gender, other.gender):
        return True
    keep_surnames = "female" not in (one.gender, other.gender) or "" != _title(one.name) == _title(other.name)
    if keep_surnames and one.last and other.last and not set(one.last) & set(other.last):
        return True
    if not one.first or not other.first:
        return False
    ours, theirs = one.first[0], other.first[0]
    families = ({name, *shorts} for name, shorts in SHORT_FORMS.items())
    is_nickname = ours[0] == theirs[0] or any({ours, theirs} <= family for family in families)
    return not is_nickname and all(each.first[0] in NAME_GENDERS or each.last or each.cast_id for each in (one, other))
