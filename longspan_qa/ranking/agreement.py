"""Kappa between judges, between people, and between the two.

Chance agreement depends on which system is called `a`. Where everyone saw each pair in the same order, that order
holds, so two files with the same rows give the kappa of their two columns. Elsewhere each pair counts once each way
round, so that the systems' names do not matter.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from longfic.stats.agreement import cohen_kappa, rater_agreement
from longspan_qa.ranking.pool import MIRRORED, OUTCOME_NAMES, Pairs, consensus, tally
from longspan_qa.ranking.verdicts import EMPTY, OUTCOMES, PEOPLE, Mark

# More people than this stand in the matrix only together: a crowd's members share too few items.
MAX_RATERS = 8
MAX_JUDGES = 20


class _Labels(NamedTuple):
    """One judge's single verdict on each of its items, with the systems in sorted order."""

    items: np.ndarray
    outcomes: np.ndarray


class _Orders:
    """In which orders each item was shown."""

    def __init__(self, pairs: Pairs) -> None:
        self._questions = pairs.questions[pairs.item_questions]
        self._in_order, self._swapped = np.zeros((2, len(self._questions)), bool)
        self._in_order[pairs.item[(pairs.a < pairs.b) | ~pairs.shown]] = True
        self._swapped[pairs.item[(pairs.a > pairs.b) | ~pairs.shown]] = True

    def rows(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """The rows that kappa counts: each one's place in `items`, whether it is mirrored, and its question."""
        places, mirrored = np.arange(len(items), dtype=np.uint32), self._swapped[items]
        if (self._in_order[items] & mirrored).any():
            places, mirrored = places.repeat(2), np.tile([False, True], len(items))
        return places, mirrored, self._questions[items[places]].tolist()


def pair_agreement(pairs: Pairs, warnings: list[str]) -> tuple[list[dict[str, Any]], Any]:
    """Cohen's kappa for every two judges that share an item, and Fleiss' kappa and alpha among the people."""
    usable = pairs.where((pairs.question > 0) & (pairs.verdict != EMPTY))
    orders, models, people = _Orders(usable), usable.where(usable.rater == 0), usable.where(usable.rater > 0)
    judges = {pairs.judges[code]: _labels(own) for code, own in models.by(models.judge)}
    raters = {pairs.judges[code]: _labels(own) for code, own in people.by(people.rater)}
    del usable, models, people
    among = None
    if len(raters) > 1:
        items, counts = tally(*map(np.concatenate, zip(*raters.values(), strict=True)))
        judges[PEOPLE] = _Labels(items, consensus(counts))
        if (shared := counts.sum(1) > 1).any():
            items, counts = items[shared], counts[shared]
            among = {"raters": len(raters), **_among_people(items, counts, orders)}
    if len(judges) > MAX_JUDGES:
        warnings.append(f"Kappa is shown for the {MAX_JUDGES} of {len(judges):,} judges with the most verdicts.")
        judges = dict(sorted(judges.items(), key=lambda each: (-len(each[1].items), each[0]))[:MAX_JUDGES])
    listed = {f"{name} (person)" if name in judges else name: each for name, each in raters.items()}
    everyone = judges | (listed if len(listed) <= MAX_RATERS else {})
    # A person is part of the people's verdict, and would seem to agree with it.
    couples = [two for two in combinations(sorted(everyone), 2) if not (PEOPLE in two and listed.keys() & set(two))]
    matrix = [{"a": a, "b": b, **found} for a, b in couples if (found := _between(everyone[a], everyone[b], orders))]
    if couples and not matrix:
        warnings.append("No two judges gave a verdict on the same question and pair, so there is no kappa.")
    return matrix, among


def support_agreement(marks: Sequence[Mark]) -> list[dict[str, Any]]:
    judges: dict[str, dict[tuple[str, str], str]] = {}
    for mark in marks:
        if mark.value is not None:
            judges.setdefault(mark.judge, {})[mark.question, mark.system] = str(mark.value)
    matrix = []
    for a, b in combinations(sorted(judges), 2):
        if answers := sorted(judges[a].keys() & judges[b].keys()):
            first, second = ([judges[judge][answer] for answer in answers] for judge in (a, b))
            found = cohen_kappa(first, second, [question for question, _ in answers])
            matrix.append({"a": a, "b": b, **_figures(found), "n": len(answers)})
    return matrix


def _labels(pairs: Pairs) -> _Labels:
    items, counts = tally(pairs.item, pairs.in_sorted_order(pairs.verdict))
    return _Labels(items, consensus(counts))


def _between(one: _Labels, other: _Labels, orders: _Orders) -> dict[str, Any] | None:
    items, in_one, in_other = np.intersect1d(one.items, other.items, assume_unique=True, return_indices=True)
    if not len(items):
        return None
    places, mirrored, questions = orders.rows(items)
    first, second = (
        OUTCOME_NAMES[np.where(mirrored, MIRRORED[outcomes], outcomes)].tolist()
        for outcomes in (one.outcomes[in_one][places], other.outcomes[in_other][places])
    )
    return _figures(cohen_kappa(first, second, questions)) | {"n": len(items)}


def _among_people(items: np.ndarray, counts: np.ndarray, orders: _Orders) -> dict[str, Any]:
    @cache  # Items with the same counts share one list.
    def labels(*times: int) -> list[str | None]:
        return [outcome for outcome, count in zip(OUTCOMES, times, strict=True) for _ in range(count)]

    places, mirrored, questions = orders.rows(items)
    columns = (np.where(mirrored, counts[places, other], counts[places, own]) for own, other in enumerate(MIRRORED))
    ratings = list(map(labels, *(column.tolist() for column in columns)))
    return _figures(rater_agreement(ratings, questions), "alpha", "alpha_ci_low", "alpha_ci_high") | {"n": len(items)}


def _figures(found: object, *more: str) -> dict[str, Any]:
    return {key: getattr(found, key) for key in ("kappa", "ci_low", "ci_high", "agreement", *more)}
