"""The DialGen retrieval baseline: a mask is filled with the turn whose surroundings are most like its own."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialstory.masks import MASK, unmasked
from longfic.books.book import Book
from longfic.books.characters.speech import find_turns
from longfic.runs.task import Row
from longfic.stats.dialogue import tokenise

# Tokens either side of a turn.
_REACH = 20


class Example(NamedTuple):
    surroundings: list[str]
    turn: str


def shown_turns(rows: Sequence[Row]) -> Iterator[Example]:
    """The turns that the stories leave unmasked."""
    for row in rows:
        story = row["story"]
        for start, end, *_ in find_turns(Book(row["id"], "", story)):
            if MASK not in story[start:end]:
                yield Example(_surroundings(story.replace(MASK, " " * len(MASK)), start, end), story[start:end])


def masked_turns(rows: Sequence[Row]) -> Iterator[Example]:
    for row in rows:
        yield from map(Example, _around_masks(row), row["turns"])


class Retriever:
    def __init__(self, examples: Sequence[Example]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._turns = [example.turn for example in examples]
        self._vectorizer = TfidfVectorizer(analyzer=list, sublinear_tf=True)
        self._index = (
            self._vectorizer.fit_transform([one.surroundings for one in examples]).T.tocsr() if examples else None
        )

    def fill(self, row: Row) -> list[str]:
        if self._index is None:
            return []
        likeness = (self._vectorizer.transform(_around_masks(row)) @ self._index).toarray()
        return [self._turns[best] for best in likeness.round(9).argmax(1)]


def _around_masks(row: Row) -> list[list[str]]:
    story, marks = unmasked(row)
    return [_surroundings(story, mark, mark) for mark in marks]


def _surroundings(story: str, start: int, end: int) -> list[str]:
    before = tokenise(story[max(start - 10 * _REACH, 0) : start].lower())[-_REACH:]
    after = tokenise(story[end : end + 10 * _REACH].lower())[:_REACH]
    # The next few tokens count twice, by place: "asked" after a turn calls for a question.
    return ["", *before, *after, *(f"{place} {token}" for place, token in enumerate(after[:3]))]
