"""Paired differences between runs on the same questions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from longfic.errors import LongficError
from longfic.runs.asking import differences_in_asking, told_apart
from longfic.runs.results import Result
from longfic.stats.paired import PairedDifference, paired_difference

MAX_RUNS = 50


@dataclass(frozen=True)
class Gap:
    """A paired difference over some of the rows."""

    rows: str  # "all", or a level.
    difference: PairedDifference

    def to_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, **self.difference.to_dict()}


@dataclass(frozen=True)
class Pair:
    """The result named `a` minus the one named `b`."""

    a: str
    b: str
    gaps: list[Gap]  # Over all rows first, then by level.
    asked_differently: list[str]  # Such as "context full against closed-book". Empty if nothing is known to differ.

    @property
    def difference(self) -> PairedDifference:
        return self.gaps[0].difference

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "gaps": [gap.to_dict() for gap in self.gaps]}


@dataclass(frozen=True)
class Comparison:
    """Results on the same questions, and the paired difference of every two."""

    results: list[Result]
    pairs: list[Pair]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        pairs = [pair.to_dict() for pair in self.pairs]
        return {"runs": [result.to_dict() for result in self.results], "comparisons": pairs}


def compare_results(results: Sequence[Result]) -> Comparison:
    if not 2 <= len(results) <= MAX_RUNS:
        raise LongficError(f"Give from 2 to {MAX_RUNS} different runs, not {len(results)}.")
    for other in results[1:]:
        _check_same_data(results[0], other)
    names = told_apart([each.setup["model"] for each in results], [each.setup for each in results])
    named = combinations(zip(names, results, strict=True), 2)
    pairs = [Pair(a, b, gaps(one, other), differences_in_asking(one, other)) for (a, one), (b, other) in named]
    return Comparison(list(results), pairs)


def _check_same_data(a: Result, b: Result) -> None:
    one, other = a.setup, b.setup
    if a.data_key == b.data_key:
        return
    keys = ["benchmark", "config", "split", "data", "seed", *sorted(key for key in {*one, *other} if "option." in key)]
    names = {"data": "data version"}
    found = [
        f"{names.get(key, key)} {one.get(key, 'default')} against {other.get(key, 'default')}"
        for key in keys
        if one.get(key) != other.get(key)
    ]
    if a.selection.get("limit") != b.selection.get("limit"):
        found.append(f"`limit=` {a.selection.get('limit')} against {b.selection.get('limit')}")
    books = [{run.task.group(row) for row in run.rows} for run in (a, b)]
    for place, only in (("first", books[0] - books[1]), ("second", books[1] - books[0])):
        if only:
            more = f" and {len(only) - 8} more" if len(only) > 8 else ""
            found.append(f"books only in the {place}: {', '.join(sorted(only)[:8])}{more}")
    reason = "; ".join(found) or "the rows' content (a cast or a book's text has changed)"
    first, second = (each.path or each.setup["model"] for each in (a, b))
    raise LongficError(
        f"{first} and {second} are on different data, so they cannot be compared. They differ in: {reason}."
    )


def gaps(a: Result, b: Result | float) -> list[Gap]:
    """a minus b, overall and by level. b is a run with the same ids in the same order, or a constant."""
    levels = [row.get("level") for row in a.rows]
    subsets = {"all": list(range(len(levels)))}
    for level in sorted({level for level in levels if level is not None}):
        subsets[f"level {level}"] = [index for index, own in enumerate(levels) if own == level]
    others = b.row_scores if isinstance(b, Result) else [b] * len(levels)
    columns = (a.row_scores, others, a.task.bootstrap_units(a.rows))
    least, most = (-1.0, 1.0) if isinstance(b, Result) else (-b, 1 - b)  # A row's score is from 0 to 1.
    found = []
    for name, indices in subsets.items():
        paired = paired_difference(*([column[index] for index in indices] for column in columns))
        if paired.ci_low is not None and paired.ci_high is not None:
            paired = replace(paired, ci_low=max(paired.ci_low, least), ci_high=min(paired.ci_high, most))
        found.append(Gap(name, paired))
    return found
