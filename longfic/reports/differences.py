"""A report's tables of paired differences."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

from longfic.reports.tables import Table
from longfic.runs.asking import differences_in_asking
from longfic.runs.comparing import gaps
from longfic.runs.results import Result

# With more runs, every pair would fill the page.
_MOST_IN_ALL_PAIRS = 4
_PERCENTS = ("difference", "ci_low", "ci_high")
_REMARK = (
    "First minus second, in points, on the same questions. The intervals are not corrected for the number of pairs."
)


def differences(runs: Mapping[str, Result]) -> list[dict[str, Any]]:
    """A record for each pair of the named runs, over all `rows` and each level's. Many runs meet only the best."""
    pairs = list(combinations(runs, 2))
    if len(runs) > _MOST_IN_ALL_PAIRS:
        best = max(runs, key=lambda name: sum(runs[name].row_scores))
        pairs = [(name, best) for name in runs if name != best]
    return [
        {
            "first": a,
            "second": b,
            "rows": gap.rows,
            "n": gap.difference.n,
            **{key: getattr(gap.difference, key) for key in _PERCENTS},
            "clear of 0": "yes" if gap.difference.significant else "no",
            "asked alike": _asked_alike(runs[a], runs[b]),
        }
        for a, b in pairs
        for gap in gaps(runs[a], runs[b])
    ]


def difference_tables(
    records: Sequence[Mapping[str, Any]], runs: Sequence[Result], main: str = "all", others: str = "level"
) -> list[Table]:
    """The records whose `rows` are `main`, and folded the rest, which are by `others`."""
    remark = _REMARK
    if len(runs) > _MOST_IN_ALL_PAIRS:
        remark += f" Where more than {_MOST_IN_ALL_PAIRS} runs share the questions, each is set against the best."
    first = runs[0]
    if first.score.key != "accuracy":
        remark += f" The score is each row's {next(iter(first.task.row_scores(first.rows[0], first.answers[0])))}."
    whole = [{key: value for key, value in each.items() if key != "rows"} for each in records if each["rows"] == main]
    parts = [each for each in records if each["rows"] != main]
    return [
        Table("Paired differences", whole, _PERCENTS, "difference", remark=remark),
        Table(f"Paired differences by {others}", parts, _PERCENTS, "difference", folded=True, remark=remark),
    ]


def _asked_alike(a: Result, b: Result) -> str:
    if "unknown" in (a.setup["prompt"], b.setup["prompt"]):
        return "unknown"
    return "no" if differences_in_asking(a, b) else "yes"
