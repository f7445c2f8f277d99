"""Where a chart's marks go. The page draws them as SVG, so that their labels stay text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from longfic.reports.tables import Table

# The plot's edges, in a picture of 640 by 280.
LEFT, RIGHT, TOP, BOTTOM = 48, 616, 12, 236


@dataclass(frozen=True)
class LineChart:
    lines: Mapping[str, Sequence[Mapping[str, float]]]  # Each point has x, y, low and high.
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]


def bars(table: Table) -> list[dict[str, float] | None]:
    """Each record's value and interval, in per cent of the bar's width. An open end runs to the edge."""
    triples: list[list[Any]] = [
        [each.get(key) for key in (table.bar or "", "ci_low", "ci_high")] for each in table.records
    ]
    known = [value for triple in triples for value in triple if _is_number(value)]
    low, high = min([0, *known]), max([0, *known])

    def place(value: Any, missing: float) -> float:
        return 100 * (value - low) / (high - low or 1) if _is_number(value) else missing

    return [
        {"value": place(value, 0), "low": place(below, 0), "high": place(above, 100), "zero": place(0, 0)}
        | {"has_interval": _is_number(below) or _is_number(above)}
        if _is_number(value)
        else None
        for value, below, above in triples
    ]


def line_chart(table: Table) -> LineChart:
    """Score against tokens on a logarithmic axis, with no context at its left end. A line is a model and a policy."""
    tokens = [each["tokens"] for each in table.records if each["tokens"]] or [1]
    first, last = math.floor(math.log10(min(tokens))), math.log10(max(tokens))
    has_none = any(not each["tokens"] for each in table.records)
    start, end = first - 0.5 * has_none, max(last + 0.1, first + 1)
    highest = max(each["ci_high"] or each["score"] for each in table.records)
    step = next(step for step in (0.02, 0.05, 0.1, 0.2) if highest <= 6 * step or step == 0.2)
    top = step * max(1, math.ceil(highest / step))

    def x(count: float) -> float:
        return LEFT + 12 + (RIGHT - LEFT - 12) * ((math.log10(count) if count else start) - start) / (end - start)

    def y(score: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * score / top

    lines = {}
    for model in dict.fromkeys(each["model"] for each in table.records):
        own = [(each["context"].partition(":")[0], each) for each in table.records if each["model"] == model]
        for kind in sorted({kind for kind, _ in own} - {"none", "full"}) or ["full"]:
            points = sorted((each for k, each in own if k in (kind, "none", "full")), key=lambda each: each["tokens"])
            lines[f"{model}, {kind}"] = [
                {"x": x(each["tokens"]), "y": y(each["score"])}
                | {
                    side: y(each["score"] if each[f"ci_{side}"] is None else each[f"ci_{side}"])
                    for side in ("low", "high")
                }
                for each in points
            ]
    x_ticks = [(x(0), "none")] * has_none + [(x(10**power), f"{10**power:,}") for power in range(first, int(end) + 1)]
    return LineChart(lines, x_ticks, [(y(n * step), f"{100 * n * step:.0f}") for n in range(round(top / step) + 1)])


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
