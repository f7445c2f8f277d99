"""A DialSpk story as the learned systems see it: out of its book, with what the story alone tells of its people."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dialstory.labelling.evidence import Evidence, gather
from dialstory.masks import unmasked
from dialstory.mentions import mentions
from longfic.books.book import Book, Span
from longfic.books.characters.entities import Entity, find_characters, is_chinese
from longfic.books.characters.lexicon import TITLE_GENDERS, given_names
from longfic.books.characters.speech import Turn, find_turns
from longfic.runs.task import Row


@dataclass(frozen=True)
class Scene:
    text: str
    aliases: Sequence[Sequence[str]]
    genders: Sequence[str]
    asked: Sequence[int]  # An offset for each asked turn: in it, or just before.

    @classmethod
    def of(cls, row: Row) -> "Scene":
        text, marks = unmasked(row)
        found = {name: one.gender for one in find_characters(Book("", "", text)) for name in (one.name, *one.aliases)}
        return cls(text, row["aliases"], [_gender(names, found) for names in row["aliases"]], marks)

    @cached_property
    def book(self) -> Book:
        return Book("", "", self.text)

    @cached_property
    def mentions(self) -> list[list[Span]]:
        return mentions({"aliases": self.aliases}, self.text)

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        return find_turns(self.book)

    @cached_property
    def spoken(self) -> np.ndarray:
        """For each offset, whether it is inside a turn."""
        spoken = np.zeros(len(self.text) + 1, bool)
        for turn in self.turns:
            spoken[turn.start : turn.end] = True
        return spoken

    @cached_property
    def evidence(self) -> Evidence:
        people = zip(self.aliases, self.genders, self.mentions, strict=True)
        found = gather(
            self.book, [Entity(names[0], (), gender, (), (), tuple(spans)) for names, gender, spans in people]
        )
        # An asked turn's speaker is a candidate, so "somebody else" is left only where no candidate has any evidence.
        present = found.candidates >= 0
        present[:, 0] = ~present.any(1)
        return replace(found, present=present)

    def utterance_at(self, offset: int) -> int | None:
        """The first utterance that ends after the offset. Out of its book, a turn may not be recognised as one."""
        at = bisect_left(self.evidence.utterances, offset + 1, key=lambda one: one.end)
        return at if at < len(self.evidence.utterances) else None


def _gender(names: Sequence[str], found: Mapping[str, str]) -> str:
    """By a title, or else a given name, or else the pronouns that follow the name.

    An English name that the first two don't place is mostly a man's surname, so a "she" after it is not believed.
    """
    heads = [name.split()[0].rstrip(".") for name in names]
    guesses = (found.get(name) for name in names if found.get(name) == "male" or is_chinese(name))
    told = (*map(TITLE_GENDERS.get, heads), *map(given_names().get, heads), *guesses)
    return next((gender for gender in told if gender in ("female", "male")), "unknown")
