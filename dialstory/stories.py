"""Cutting a book into stories: stretches of one chapter, with the paper's length and share of dialogue."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import accumulate

from dialstory.candidates.lists import Candidates, Names
from dialstory.masks import MASK
from longfic.books.book import Book, Span
from longfic.books.characters.entities import Entity, is_chinese
from longfic.books.characters.speech import find_turns
from longfic.errors import LongficError
from longfic.runs.task import Row
from longfic.stats.dialogue import TOKEN

# Twenty times the paper's story. The search grows with the square of the length.
MAX_TOKENS = 10_000
_CHINESE_STOP = re.compile('[。．！？﹗﹖]+[』’]?[”」"]?')
_OPEN_QUOTATION = re.compile('[“「][^“「”」"]*$')


@dataclass(frozen=True)
class Limits:
    """The builder's options, with the paper's values."""

    min_tokens: int = 400
    max_tokens: int = 512
    min_turns: int = 10
    min_dialogue: float = 0.3
    max_dialogue: float = 0.5
    min_characters: int = 5
    mask_share: float = 0.3
    keep_first: int = 50
    keep_last: int = 30
    asked_turns: int = 5

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            low = 1 if field.name in ("max_tokens", "min_turns", "asked_turns") else 0
            high = 1 if field.type is float else MAX_TOKENS
            if not low <= value <= high:
                raise LongficError(f"The option {field.name} must be from {low} to {high:,}, not {value}.")
        for name in ("tokens", "dialogue"):
            least, most = getattr(self, f"min_{name}"), getattr(self, f"max_{name}")
            if least > most:
                raise LongficError(f"The option min_{name} ({least}) is above max_{name} ({most}).")


@dataclass(frozen=True)
class Story:
    start: int
    end: int
    turns: range  # Indices into the book's turns.


class Passages:
    """A book with its tokens, turns and mentions, ready to be cut."""

    def __init__(self, book: Book, characters: Sequence[Entity]) -> None:
        self.book, self.characters, self.turns = book, characters, find_turns(book)
        self._tokens = [token.start() for token in TOKEN.finditer(book.text)]
        self._candidates = Candidates(book, characters)

    def tokens(self, start: int, end: int) -> int:
        return bisect_left(self._tokens, end) - bisect_left(self._tokens, start)

    def names(self, story: Story, hidden: Sequence[int] = ()) -> Names:
        """The people whom the story names outside the hidden turns. Nobody, if two of them may be one."""
        edges = [story.start, *(at for turn in hidden for at in self.turns[turn][:2]), story.end]
        return self._candidates.named_in(map(Span, edges[::2], edges[1::2]))

    def _sentences(self) -> Iterator[Span]:
        """Chinese paragraphs, which may hold whole scenes, cut at each sentence's end that is outside quotations."""
        for start, end in self.book.paragraphs:
            for stop in _CHINESE_STOP.finditer(self.book.text, start, end):
                before = bisect_left(self.turns, (stop.end(),))
                in_turn = before > 0 and stop.end() <= self.turns[before - 1].end
                if stop.end() < end and not in_turn and not _OPEN_QUOTATION.search(self.book.text, start, stop.end()):
                    yield Span(start, stop.end())
                    start = stop.end()
            yield Span(start, end)

    def cut(self, limits: Limits, row_for: Callable[[Story], Row | None]) -> Iterator[Row]:
        """The rows of stories that don't overlap. Taking each as soon as it ends gives as many as the book has."""
        turns = self.turns
        paragraphs = list(self._sentences()) if is_chinese(self.book.text) else self.book.paragraphs
        starts = [start for start, _ in paragraphs]
        tokens = [*(bisect_left(self._tokens, start) for start in starts), len(self._tokens)]
        first_turn = [bisect_left(turns, (start,)) for start in starts] + [len(turns)]
        spoken = [0, *accumulate(self.tokens(turn.start, turn.end) for turn in turns)]
        # Where the next story may start at the earliest. A chapter's heading is in none.
        floors = {}
        for chapter in self.book.chapters:
            at = bisect_left(starts, chapter.start)
            floors[at] = at + (at < len(starts) and self.book.text[slice(*paragraphs[at])] == chapter.title)
        floor = 0
        for last, (_, end) in enumerate(paragraphs):
            floor = max(floor, floors.get(last, 0))
            for first in range(max(floor, bisect_left(tokens, tokens[last + 1] - limits.max_tokens)), last + 1):
                size, inside = tokens[last + 1] - tokens[first], range(first_turn[first], first_turn[last + 1])
                if size < limits.min_tokens or len(inside) < limits.min_turns:
                    break
                share = (spoken[inside.stop] - spoken[inside.start]) / size
                fits = limits.min_dialogue <= share <= limits.max_dialogue and not turns[inside.start].continued
                fits = fits and MASK not in self.book.text[starts[first] : end]
                if fits and (row := row_for(Story(starts[first], end, inside))):
                    yield row
                    floor = last + 1
                    break
