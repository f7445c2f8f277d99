"""Answers that need no model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from longfic.books.passages.retrieval import TfidfIndex
from longfic.files.digests import draw
from longfic.runs.task import Row

_BREAK = re.compile(
    r"(?:(?<=[.!?])|(?<=[.!?][\"'”’]))(?<!\bMr\.)(?<!\bMrs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bM\.)\s+(?![a-z\s])"
    r"|(?<=[。！？])(?![”」])|\n\n"
)


def sentences(text: str) -> list[str]:
    return [" ".join(piece.split()) for piece in _BREAK.split(text) if any(map(str.isalnum, piece))]


@dataclass(frozen=True)
class Extractor:
    """Answers with whole sentences of the text, in its order, until they have so many characters."""

    characters: int

    def nearest(self, rows: Sequence[Row], text: str, seed: int) -> Iterator[str]:
        """Those nearest to the question by TF-IDF."""
        found = sentences(text)
        index = TfidfIndex(found)
        return (self._take(found, (-index.scores(row["question"])).argsort(kind="stable")) for row in rows)

    def anywhere(self, rows: Sequence[Row], text: str, seed: int) -> Iterator[str]:
        """Those from a random place on: the score that any prose of the right length gets."""
        found = sentences(text)
        for row in rows:
            start = draw(len(found) or 1, "random", seed, row["id"])
            yield self._take(found, ((start + step) % len(found) for step in range(len(found))))

    def _take(self, found: Sequence[str], order: Iterable[int]) -> str:
        taken, length = [], 0
        for place in order:
            taken.append(place)
            if (length := length + len(found[place])) >= self.characters:
                break
        return " ".join(found[place] for place in sorted(taken))


def reference(rows: Sequence[Row], text: str, seed: int) -> list[str]:
    """Not a competitor: a judge that does not rank it first is not to be trusted."""
    return [row["answers"][0] for row in rows]


def coin(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return [draw(2, "random", seed, row["id"]) for row in rows]


def always_true(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return [0] * len(rows)
