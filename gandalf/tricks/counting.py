"""Tricks that read the context and ignore the question."""

import re
from collections import Counter
from collections.abc import Sequence

from gandalf.tricks.shortcuts import best_choices
from longfic.books.characters.casts import proper_words
from longfic.runs.task import Row


def most_named(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return _by_count(rows, text, seed, 1)


def least_named(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return _by_count(rows, text, seed, -1)


def _by_count(rows: Sequence[Row], text: str, seed: int, sign: int) -> list[int]:
    """A choice counts as often as the text has a word of its name that no other choice has, or else its whole name."""
    words = Counter(re.findall(r"[A-ZÀ-Þ][^\W\d_]+", text))

    def counts(row: Row) -> list[float]:
        names = [proper_words(choice) for choice in row["choices"]]
        bearers = Counter(word for name in names for word in name)
        own = [[words[word] for word in name if bearers[word] == 1] for name in names]
        return [
            sign * (max(each) if each else text.count(choice)) for each, choice in zip(own, row["choices"], strict=True)
        ]

    return best_choices(rows, seed, counts)
