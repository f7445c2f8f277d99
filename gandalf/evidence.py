"""The passage that shows each fact of a cast."""

from longfic.books.book import Span
from longfic.books.characters.casts import Cast, Character, Fact
from longfic.books.passages.cues import find_passage


def find_evidence(cast: Cast, text: str) -> dict[tuple[str, Fact], Span | None]:
    """By character id and fact."""
    evidence = {}
    for character in cast.characters.values():
        mentions = named_at(cast, character, text) if character.facts else None
        for fact in character.facts:
            evidence[character.id, fact] = find_passage(text, fact.cues, mentions)
    return evidence


def named_at(cast: Cast, character: Character, text: str) -> list[Span] | None:
    """A passage must name the character, unless that is a narrator who says `I`."""
    return None if character.narrator else cast.mentions(character, text)
