"""A book's characters: casts, the names and aliases found in a bare text, and direct speech."""

from longfic.books.characters.entities import find_characters, find_entities

__all__ = ["find_characters", "find_entities"]
