"""A book's cast: its characters, their names and the facts that tell them apart. docs/casts.md has the format."""

import re
from dataclasses import dataclass
from pathlib import Path

from longfic.books.book import Span
from longfic.books.passages.cues import occurrences
from longfic.files.labels import Table, read_labels, table

FORMAT = 1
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
_CHARACTER_KEYS = ("name", "short", "aliases", "gender", "first", "last", "narrator", "level_1", "level_2")


@dataclass(frozen=True)
class Fact:
    text: str
    cues: tuple[str, ...]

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
    level_1: Fact | None
    level_2: tuple[Fact, ...]

    @property
    def terms(self) -> tuple[str, ...]:
        return self.first + self.last

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (self.level_1, *self.level_2) if self.level_1 else self.level_2


@dataclass(frozen=True)
class Cast:
    book_id: str
    label_source: str
    unambiguous: tuple[str, ...]
    characters: dict[str, Character]

    def mentions(self, character: Character, text: str) -> list[Span]:
        """Where the text names this character. A term that others bear too, such as a family name, is not enough."""
        shared = {term for other in self.characters.values() if other is not character for term in other.terms}
        forms = {character.name, character.short, *character.aliases, *(set(character.terms) - shared)}
        return occurrences(text, forms, match_case=True)


def proper_words(name: str) -> set[str]:
    return {word for word in re.findall(r"[^\W\d_]{2,}", name) if word[0].isupper() and word not in _TITLES}


def read_cast(path: Path) -> Cast:
    file = read_labels(path, FORMAT, ("book", "label_source", "unambiguous", "characters"))
    sections = file.named_tables("characters", _CHARACTER_KEYS)
    if len(sections) > MAX_CHARACTERS:
        raise file.error(f"{len(sections):,} characters are over the limit of {MAX_CHARACTERS:,}")
    characters = {key: _character(key, section) for key, section in sections.items()}
    for key, character in characters.items():
        for slot in (slot for fact in character.facts for slot in fact.slots if slot not in characters):
            raise sections[key].error(f"the slot {{{slot}}} is no character's id")
    return Cast(file.text("book"), file.text("label_source"), file.texts("unambiguous"), characters)


def _character(key: str, section: Table) -> Character:
    name = section.text("name")
    return Character(
        id=key,
        name=name,
        short=section.text("short", name),
        aliases=section.texts("aliases"),
        gender=section.choice("gender", GENDERS),
        first=section.texts("first"),
        last=section.texts("last"),
        narrator=section.flag("narrator"),
        level_1=_fact(f"{section.where}.level_1", section.values["level_1"]) if "level_1" in section.values else None,
        level_2=tuple(_fact(f"{section.where}.level_2", values) for values in section.items("level_2")),
    )


def _fact(where: str, values: object) -> Fact:
    fact = table(where, values, ("text", "cues"))
    if not fact.texts("cues"):
        raise fact.error('needs cues = ["a word", "another"] from the passage that shows it')
    return Fact(fact.text("text"), fact.texts("cues"))
