"""What the rules of both languages speak of."""

from enum import Enum, auto
from typing import NamedTuple

from longfic.books.characters.entities import Entity


class Named(NamedTuple):
    """A character, with the names that one story has for them."""

    entity: Entity
    forms: frozenset[str]
    narrated: bool  # Whether the story's narration names them, and not only its speech.


class Kinship(Enum):
    """What is known of whether two names are one person's."""

    DISTINCT = auto()
    UNKNOWN = auto()  # Nothing joins them and nothing parts them: Ida and Miss Crane.
    ALIKE = auto()  # They share a name and nothing parts them: Crane and Mr. Crane.


def genders_differ(first: str, second: str) -> bool:
    return {first, second} == {"female", "male"}
