"""Descriptions at the paper's four levels of referential complexity (section 3.2), composed from a cast's facts."""

from collections.abc import Iterator
from dataclasses import dataclass

from longfic.books.characters.casts import SLOT, Cast, Character, Fact, proper_words
from longfic.books.passages.cues import contains

LEVELS = (1, 2, 3, 4)


@dataclass(frozen=True)
class Description:
    key: str  # Unique within a book, and unchanged when other facts are added.
    subject: Character
    level: int
    text: str
    support: tuple[tuple[Character, Fact], ...]  # The facts that it rests on, outermost first.


def name_words(character: Character) -> set[str]:
    """Every word or term that gives the character away, whether or not it can be renamed."""
    return {*character.terms, *proper_words(f"{character.name} {character.short}")}


def names_in(text: str, character: Character) -> list[str]:
    """The character's names that the text has. Letter case counts: `pocket` does not name Herbert Pocket."""
    forms = name_words(character) | set(character.aliases)
    return sorted(form for form in forms if (form in text or form.upper() in text) and contains(text, form))


def describe(cast: Cast) -> list[Description]:
    return [description for character in cast.characters.values() for description in _describe(cast, character)]


def _describe(cast: Cast, subject: Character) -> Iterator[Description]:
    for fact in subject.level_1[:1]:
        yield Description(f"{subject.id}-1", subject, 1, fact.text, ((subject, fact),))
    for number, fact in enumerate(subject.level_2):
        letter = _letter(number)
        yield Description(f"{subject.id}-2{letter}", subject, 2, _named(cast, fact.text), ((subject, fact),))
        # Only a closing slot is expanded: English nests a relative clause well at the end of a phrase, not inside it.
        if not (fact.slots and fact.text.endswith(f"{{{fact.slots[-1]}}}")):
            continue
        other = cast.characters[fact.slots[-1]]
        opening = _named(cast, fact.text.rpartition("{")[0])
        inner = [(3, "", each) for each in other.level_1[:1]]
        inner += [(4, _letter(index), each) for index, each in enumerate(other.level_2) if subject.id not in each.slots]
        for level, suffix, inner_fact in inner:
            text = opening + _named(cast, inner_fact.text)
            if not names_in(text, subject):
                key = f"{subject.id}-{level}{letter}{suffix}"
                yield Description(key, subject, level, text, ((subject, fact), (other, inner_fact)))


def _named(cast: Cast, text: str) -> str:
    return SLOT.sub(lambda slot: cast.characters[slot[1]].short, text)


def _letter(number: int) -> str:
    return chr(ord("a") + number) if number < 26 else f"({number + 1})"
