"""A book's cast: its characters, their names and the facts that tell them apart. docs/casts.md has the format."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import field_validator

from longfic.books.book import Span
from longfic.books.passages.phrases import occurrences
from longfic.errors import LongficError
from longfic.files.labels import Flag, Sections, Several, Table, Text, one_of, read_labels

FORMAT = 2
GENDERS = ("female", "male", "unknown")
SLOT = re.compile(r"\{([\w-]+)\}")
# The paper's largest cast has 89.
MAX_CHARACTERS = 1000
# Capitalised words of a name that name nobody.
_TITLES = frozenset(
    "Mr Mrs Miss Ms Dr Doctor Sir Lady Lord Madame Monsieur Mademoiselle Master Aunt Uncle Captain Colonel Admiral "
    "Mme Mlle Herr Frau Signor Signora "
    "Major General Count Countess Duke Duchess Professor Reverend Squire Inspector Sergeant Judge Widow Father Mother "
    "Sister Brother Old Young Little The St".split()
)
_BARE = re.compile(rf"the [^\W\d_]+(?:-[^\W\d_]+)* of {SLOT.pattern}")


@dataclass(frozen=True)
class Fact:
    """A description of a character, with the cues that find its passage."""

    text: str
    cues: tuple[str, ...]
    # Whether it states a relation and nothing more. Left out, it is true just for "the WORD of {slot}".
    bare: bool | None = None

    def __post_init__(self) -> None:
        if self.bare is None:
            object.__setattr__(self, "bare", _BARE.fullmatch(self.text) is not None)

    @property
    def slots(self) -> list[str]:
        return SLOT.findall(self.text)


@dataclass(frozen=True)
class Character:
    id: str
    name: str
    short: str  # What fills a slot.
    aliases: tuple[str, ...]
    gender: str
    first: tuple[str, ...]  # The given name, then its nicknames and spellings.
    last: tuple[str, ...]
    narrator: bool
    level_1: tuple[Fact, ...]
    level_2: tuple[Fact, ...]

    @property
    def terms(self) -> tuple[str, ...]:
        return self.first + self.last

    @property
    def facts(self) -> tuple[Fact, ...]:
        return self.level_1 + self.level_2


@dataclass(frozen=True)
class Cast:
    book_id: str
    label_source: str
    unambiguous: tuple[str, ...]
    characters: dict[str, Character]
    places: tuple[str, ...] = ()  # Invented places, houses, ships and firms, which renaming replaces.
    keep: tuple[str, ...] = ()  # Phrases that hold a character's term but name another, which renaming leaves.

    def mentions(self, character: Character, text: str) -> list[Span]:
        """Where the text names this character. A term that others bear too, such as a family name, is not enough."""
        shared = {term for other in self.characters.values() if other is not character for term in other.terms}
        forms = {character.name, character.short, *character.aliases, *(set(character.terms) - shared)}
        return occurrences(text, forms, match_case=True)


def proper_words(name: str) -> set[str]:
    return {word for word in re.findall(r"[^\W\d_]{2,}", name) if word[0].isupper() and word not in _TITLES}


class _FactTable(Table):
    text: Text
    cues: Several[Text]
    bare: Flag | None = None

    @field_validator("cues")
    @classmethod
    def _has_cues(cls, cues: tuple[str, ...]) -> tuple[str, ...]:
        if not cues:
            raise ValueError('needs cues = ["a word", "another"] from the passage that shows it')
        return cues


class _CharacterTable(Table):
    name: Text
    short: Text = ""
    aliases: Several[Text] = ()
    gender: Annotated[str, one_of(GENDERS)]
    first: Several[Text] = ()
    last: Several[Text] = ()
    narrator: Flag = False
    level_1: Several[_FactTable] = ()
    level_2: Several[_FactTable] = ()

    def character(self, key: str) -> Character:
        values: dict[str, Any] = dict(self) | {"short": self.short or self.name}
        for level in ("level_1", "level_2"):
            values[level] = tuple(Fact(**dict(each)) for each in values[level])
        return Character(key, **values)


class _CastFile(Table):
    book: Text
    label_source: Text
    unambiguous: Several[Text] = ()
    places: Several[Text] = ()
    keep: Several[Text] = ()
    characters: Sections[_CharacterTable]


def read_cast(path: Path) -> Cast:
    file = read_labels(path, FORMAT, _CastFile)
    if len(file.characters) > MAX_CHARACTERS:
        raise LongficError(f"{path}: {len(file.characters):,} characters are over the limit of {MAX_CHARACTERS:,}.")
    characters = {key: table.character(key) for key, table in file.characters.items()}
    for key, character in characters.items():
        for slot in (slot for fact in character.facts for slot in fact.slots if slot not in characters):
            raise LongficError(f"{path}, characters.{key}: the slot {{{slot}}} is no character's id.")
    return Cast(file.book, file.label_source, file.unambiguous, characters, file.places, file.keep)
