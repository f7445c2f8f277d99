"""Descriptions at the paper's four levels of referential complexity (section 3.2), composed from a cast's facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from gandalf.evidence import Evidence
from longfic.books.book import Span
from longfic.books.characters.casts import SLOT, Cast, Character, Fact, proper_words
from longfic.books.passages.cues import contains

LEVELS = (1, 2, 3, 4)
# At levels 3 and 4, the two passages lie at least this share of the book apart,
MIN_GAP = 0.1
# and the answer is not named within so many characters of the inner one. In a short story, a fiftieth of its length.
NEAR = 2000
_WORD = r"[^\W\d_]+(?:[-'’][^\W\d_]+)*"
_BARE_FORM = re.compile(rf"the (?:(?:{_WORD} ){{1,2}}(?:of|to)|{_WORD} who(?: {_WORD}){{1,5}}) {SLOT.pattern}")
# After "the person who marries the person who…", such a clause could belong to either.
_LOOSE_CLAUSE = re.compile(r",| (?:and|but|after|before|while|when|until|because|since|so that|without|despite) ")
# One passage seldom shows that someone is the first or the second to do a thing.
_RANK = re.compile(r"\b(?:first|second|third|last|most)\b")


@dataclass(frozen=True)
class Description:
    """A phrase that fits one character."""

    key: str  # Unique within a book, and unchanged when other facts are added.
    subject: Character
    level: int
    text: str
    support: tuple[tuple[Character, Fact], ...]  # The facts that it rests on, outermost first.
    is_asked: bool = True  # One that does not surely take two steps serves only as a wrong choice.


@lru_cache(maxsize=2000)
def _name_forms(name: str, others: tuple[str, ...]) -> list[str]:
    """Every word, term or alias that gives a character away, whether or not it can be renamed."""
    return sorted({*others, *proper_words(name)})


def names_in(text: str, character: Character) -> list[str]:
    """The character's names that the text has. Letter case counts: `pocket` does not name Herbert Pocket."""
    forms = _name_forms(f"{character.name} {character.short}", character.terms + character.aliases)
    return [form for form in forms if (form in text or form.upper() in text) and contains(text, form)]


def stated(cast: Cast) -> list[Description]:
    """Levels 1 and 2: the cast's own facts."""
    return [each for subject in cast.characters.values() for each in _stated(cast, subject)]


def describe(evidence: Evidence) -> list[Description]:
    """All four levels, character by character."""
    cast = evidence.cast
    return [
        each
        for subject in cast.characters.values()
        for each in (*_stated(cast, subject), *_composed(evidence, subject))
    ]


def _stated(cast: Cast, subject: Character) -> Iterator[Description]:
    for number, fact in enumerate(subject.level_1):
        yield Description(
            f"{subject.id}-1{_letter(number) if number else ''}", subject, 1, fact.text, ((subject, fact),)
        )
    for number, fact in enumerate(subject.level_2):
        yield Description(f"{subject.id}-2{_letter(number)}", subject, 2, _named(cast, fact.text), ((subject, fact),))


def _composed(evidence: Evidence, subject: Character) -> Iterator[Description]:
    """Levels 3 and 4: a bare relation, with a description of its object in the place of the object's name."""
    cast = evidence.cast
    for number, relation in enumerate(subject.level_2):
        if not (_BARE_FORM.fullmatch(relation.text) and (outer := evidence.whole_passage(subject, relation))):
            continue
        other, opening = cast.characters[relation.slots[0]], relation.text.rpartition("{")[0]
        # A level 3 key ends in the event's number from the second on, and a level 4 key in the relation's letter.
        inner = [
            (3, str(at + 1) if at else "", fact, evidence.passage(other, fact)) for at, fact in enumerate(other.level_1)
        ]
        inner += [
            (4, _letter(at), fact, evidence.whole_passage(other, fact))
            for at, fact in enumerate(other.level_2)
            if _BARE_FORM.fullmatch(fact.text) and subject.id not in fact.slots
        ]
        for level, suffix, fact, passage in inner:
            text = opening + _named(cast, fact.text)
            has_two_parses = " who " in opening and _LOOSE_CLAUSE.search(fact.text)
            if passage and not (has_two_parses or names_in(text, subject)):
                is_asked = (
                    relation.bare
                    and (level == 3 or fact.bare)
                    and _lie_apart(evidence, subject, outer, passage)
                    and evidence.is_named_alike(other, outer, passage)
                    and not _RANK.search(opening + (fact.text if level == 4 else ""))
                )
                key = f"{subject.id}-{level}{_letter(number)}{suffix}"
                yield Description(key, subject, level, text, ((subject, relation), (other, fact)), bool(is_asked))


def is_bare(fact: Fact) -> bool:
    """Whether it is marked as a bare relation, and is short enough to be one."""
    return bool(fact.bare and _BARE_FORM.fullmatch(fact.text))


def _lie_apart(evidence: Evidence, answer: Character, outer: Span, inner: Span) -> bool:
    size = len(evidence.text)
    is_far = max(outer.start - inner.end, inner.start - outer.end) >= MIN_GAP * size
    return is_far and not evidence.is_named_near(answer, inner, min(NEAR, size // 50))


def passages(description: Description, evidence: Evidence) -> list[Span]:
    """The passage of each fact that it rests on, if it has one."""
    return [span for who, fact in description.support if (span := evidence.passage(who, fact))]


def shown_passages(description: Description, evidence: Evidence) -> list[Span]:
    """The same, stretched to the names that the question uses, as far as two passages still lie apart."""
    plain = passages(description, evidence)
    shown = [span for who, fact in description.support if (span := evidence.shown(who, fact))]
    if len(shown) < 2:
        return shown
    options = (shown, [shown[0], plain[1]])
    return next((each for each in options if _lie_apart(evidence, description.subject, *each)), plain)


def _named(cast: Cast, text: str) -> str:
    return SLOT.sub(lambda slot: cast.characters[slot[1]].short, text)


def _letter(number: int) -> str:
    return chr(ord("a") + number) if number < 26 else f"({number + 1})"
