"""The verdicts of all files in one set of arrays, with one spelling for each name."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from longspan_qa.ranking.verdicts import EMPTY, NONE, OUTCOMES, TIE, A, B, Batch, Mark, Verdict, Verdicts, folded

# By an outcome's code: the outcome if the two systems change places, and its name.
MIRRORED = np.array([EMPTY, B, A, TIE, NONE], np.uint8)
OUTCOME_NAMES = np.array(OUTCOMES, object)


@dataclass(frozen=True)
class Pairs:
    """Side-by-side verdicts, with an array of codes for each field of `Verdict`.

    The three lists of names are sorted and start with "", so codes sort as names do, and 0 means no name.
    """

    judges: np.ndarray  # And raters.
    questions: np.ndarray
    systems: np.ndarray
    judge: np.ndarray
    rater: np.ndarray
    question: np.ndarray
    a: np.ndarray
    b: np.ndarray
    verdict: np.ndarray
    longer: np.ndarray
    shown: np.ndarray
    item: np.ndarray  # Numbers each question and unordered pair of systems, in sorted order.
    item_questions: np.ndarray  # Each item's question, as a code.

    def __len__(self) -> int:
        return len(self.verdict)

    def where(self, kept: np.ndarray) -> "Pairs":
        """The rows of a mask."""
        return self if kept.all() else self._take(kept)

    def by(self, codes: np.ndarray) -> Iterator[tuple[int, "Pairs"]]:
        """The rows of each code, in the codes' order."""
        found, sizes = np.unique(codes, return_counts=True)
        if len(found) == 1:
            yield int(found[0]), self
        elif len(found):
            order = np.argsort(codes, kind="stable").astype(np.min_scalar_type(len(codes)))
            yield from zip(found.tolist(), map(self._take, np.split(order, sizes.cumsum()[:-1])), strict=True)

    def _take(self, rows: np.ndarray) -> "Pairs":
        return replace(self, **{name: getattr(self, name)[rows] for name in (*Verdict._fields, "item")})

    @property
    def is_win(self) -> np.ndarray:
        return (self.verdict == A) | (self.verdict == B)

    def in_sorted_order(self, sides: np.ndarray) -> np.ndarray:
        """Each row's outcome as if its systems had been shown in sorted order."""
        return np.where(self.a < self.b, sides, MIRRORED[sides])


class Pool(NamedTuple):
    pairs: Pairs
    support: list[Mark]
    ratings: list[Mark]
    warnings: list[str]


def tally(keys: np.ndarray, outcomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys in order, and how often each has each outcome: a row a key, a column an outcome's code."""
    distinct = np.unique(keys)
    counts = np.zeros((len(distinct), len(OUTCOMES)), np.int32)
    for outcome in np.unique(outcomes):
        own, times = np.unique(keys[outcomes == outcome], return_counts=True)
        counts[np.searchsorted(distinct, own), outcome] = times
    return distinct, counts


def consensus(counts: np.ndarray) -> np.ndarray:
    """Each row's commonest outcome, or a tie if none is: a judge that follows the order prefers neither answer."""
    is_shared = (counts == counts.max(1, keepdims=True)).sum(1, dtype=np.uint8) > 1
    return np.where(is_shared, np.uint8(TIE), counts.argmax(1).astype(np.uint8))


def pooled(found: Verdicts) -> Pool:
    """GPT-4 and gpt-4 become one system, or one judge, under its commonest spelling."""
    marks, batches = [*found.support, *found.ratings], found.batches or [Batch([])]
    judges = _Names(batches, ("judge", "rater"), (mark.judge for mark in marks))
    questions = _Names(batches, ("question",), (mark.question for mark in marks))
    systems = _Names(batches, ("a", "b"), (mark.system for mark in marks))
    columns = judges.columns | questions.columns | systems.columns
    columns |= {name: np.concatenate([each.columns[name] for each in batches]) for name in Verdict._fields[5:]}
    columns["shown"] = columns["shown"].astype(bool)
    size, a, b = len(systems.names), columns["a"], columns["b"]
    keys = (columns["question"].astype(np.int64) * size + np.minimum(a, b)) * size + np.maximum(a, b)
    items, item = np.unique(keys, return_inverse=True)
    columns["item"] = item.astype(np.min_scalar_type(len(items)))
    columns["item_questions"] = (items // size**2).astype(columns["question"].dtype)
    support, ratings = (
        [Mark(judges.of[each.judge], questions.of[each.question], systems.of[each.system], each.value) for each in some]
        for some in (found.support, found.ratings)
    )
    merged = sorted(f"{typed} as {name}" for typed, name in systems.of.items() if typed != name)
    warnings = [f"Other spellings of a system were merged: {', '.join(merged)}."] if merged else []
    pairs = Pairs(judges.names, questions.names, systems.names, **columns)
    return Pool(pairs, support, ratings, found.warnings + warnings)


class _Names:
    """One kind of name: the commonest spelling `of` each, the sorted `names`, and the `columns` coded by them."""

    def __init__(self, batches: Sequence[Batch], fields: Sequence[str], others: Iterable[str]) -> None:
        counts = Counter(others)
        for batch in batches:
            for field in fields:
                codes, times = np.unique(batch.columns[field], return_counts=True)
                counts.update(dict(zip(map(batch.names.__getitem__, codes), times.tolist(), strict=True)))
        commonest = {folded(name): name for name in sorted(counts, key=lambda name: (counts[name], -len(name), name))}
        self.of = {name: commonest[folded(name)] for name in counts}
        self.names = np.array(sorted({"", *commonest.values()}), object)
        code = {name: place for place, name in enumerate(self.names)}
        width = np.min_scalar_type(len(code))
        recoded = [np.array([code[self.of.get(name, "")] for name in batch.names], width) for batch in batches]
        self.columns = {
            field: np.concatenate([new[batch.columns[field]] for new, batch in zip(recoded, batches, strict=True)])
            for field in fields
        }
