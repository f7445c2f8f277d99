"""Verdicts as they are read, wherever they came from."""

import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

PEOPLE = "people"
# A verdict's code is its place here.
OUTCOMES = (None, "a", "b", "tie", "none")
EMPTY, A, B, TIE, NONE = range(len(OUTCOMES))


class Verdict(NamedTuple):
    judge: str  # PEOPLE for any person.
    rater: str  # The person, or empty.
    question: str  # Empty if unknown.
    a: str  # The system that was shown first.
    b: str
    verdict: str | None  # None if the reply could not be read, or the cell was left empty.
    longer: str | None = None  # a or b
    shown: bool = True  # False if it follows from two ratings, so that no answer was first.


class Mark(NamedTuple):
    """On one answer alone: a rating, or 1 for supported and 0 for not."""

    judge: str
    question: str
    system: str
    value: float | None


class Batch:
    """One file's verdicts as numbers, a few bytes each: an array for each field of `Verdict`."""

    def __init__(self, verdicts: Iterable[Verdict]) -> None:
        code: dict[str, int] = defaultdict(count().__next__)
        outcome = {name: place for place, name in enumerate(OUTCOMES)}
        codes, flags = array("I"), bytearray()
        for judge, rater, question, a, b, verdict, longer, shown in verdicts:
            codes.extend((code[judge], code[rater], code[question], code[a], code[b]))
            flags.extend((outcome[verdict], outcome[longer], shown))
        self.names = list(code)  # What the codes of judges, raters, questions and systems stand for.
        narrow = np.asarray(codes).astype(np.min_scalar_type(len(code)))
        self.columns = dict(
            zip(Verdict._fields, (*narrow.reshape(-1, 5).T, *np.asarray(flags).reshape(-1, 3).T), strict=True)
        )

    def __len__(self) -> int:
        return len(self.columns["verdict"])


@dataclass
class Verdicts:
    batches: list[Batch] = field(default_factory=list)
    support: list[Mark] = field(default_factory=list)
    ratings: list[Mark] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def extend(self, other: "Verdicts") -> None:
        for name, values in vars(other).items():
            getattr(self, name).extend(values)


@lru_cache(maxsize=1 << 14)
def folded(typed: str) -> str:
    """The same for a name or verdict in any letter case or width, with or without a full stop."""
    return unicodedata.normalize("NFKC", typed).casefold().removesuffix(".")


def longer_side(lengths: Sequence[int]) -> str | None:
    return None if lengths[0] == lengths[1] else "a" if lengths[0] > lengths[1] else "b"
