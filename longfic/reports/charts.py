"""A report's charts: score against context length, and the bars in a table's rows."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from longfic.reports.tables import Table
from longfic.runs.lengths import tokens_of

_COLOURS = ("#1f77c4", "#e07b00", "#1d8a4e", "#b8479b", "#8a6d3b", "#12a3b0")
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼"}
_SPREAD = 1.15  # The factor between the leftmost line and the rightmost.
_STYLE = {
    "svg.fonttype": "none",  # Text stays text.
    "svg.hashsalt": "longfic",  # Ids are the same every time.
    "axes.edgecolor": "#888888",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#88888844",
    "xtick.color": "#888888",
    "ytick.color": "#888888",
}


class Point(NamedTuple):
    """A score with its interval, in per cent."""

    x: float
    score: float
    low: float
    high: float


class LineChart(NamedTuple):
    """The page writes the legend, so that users' text is never in the picture and long names wrap."""

    svg: str
    legend: list[tuple[str, str, str]]  # Each line's name, colour and symbol.


def bars(table: Table) -> list[dict[str, float] | None]:
    """Each record's value and interval, in per cent of the bar's width. An open end runs to the edge."""
    triples: list[list[Any]] = [
        [each.get(key) for key in (table.bar or "", "ci_low", "ci_high")] for each in table.records
    ]
    known = [value for triple in triples for value in triple if _is_number(value)]
    low, high = min([0, *known]), max([table.chance or 0, *known])

    def place(value: Any, missing: float) -> float:
        return 100 * (value - low) / (high - low or 1) if _is_number(value) else missing

    return [
        {"value": place(value, 0), "low": place(below, 0), "high": place(above, 100), "zero": place(0, 0)}
        | {"chance": place(table.chance, 0), "has_interval": _is_number(below) or _is_number(above)}
        if _is_number(value)
        else None
        for value, below, above in triples
    ]


def line_chart(table: Table) -> LineChart:
    """Score against the standard evaluation's lengths, or against the tokens seen, with no context at the left end."""
    if "length" in table.columns:
        ticks = {float(tokens_of(each["length"])): each["length"] for each in table.records}
        lines: dict[str, list[Point]] = {}
        for each in table.records:
            lines.setdefault(each["run"], []).append(_point(tokens_of(each["length"]), each["accuracy"], each))
        return _draw(lines, ticks, "length of the text, in tokens", "accuracy, per cent", table.chance)
    tokens = [each["tokens"] for each in table.records if each["tokens"]] or [1]
    powers = range(math.floor(math.log10(min(tokens))), math.ceil(math.log10(max(tokens))) + 1)
    ticks = {10.0**power: f"{10**power:,}" for power in powers}
    none = min(ticks) / 3
    if not all(each["tokens"] for each in table.records):
        ticks[none] = "closed-book"
    lines = {name: [_point(each["tokens"] or none, each["score"], each) for each in own] for name, own in _lines(table)}
    return _draw(lines, ticks, "tokens of the book seen, on average", "score, per cent", table.chance)


def _point(x: float, score: float, record: Mapping[str, Any]) -> Point:
    low, high = (record[key] if _is_number(record[key]) else score for key in ("ci_low", "ci_high"))
    return Point(x, 100 * score, 100 * low, 100 * high)


def _draw(
    lines: Mapping[str, Sequence[Point]], ticks: Mapping[float, str], across: str, up: str, chance: float | None
) -> LineChart:
    from matplotlib import style
    from matplotlib.figure import Figure

    picture, legend = io.StringIO(), []
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=(8, 3), layout="constrained")
        axes = figure.subplots()
        for place, (name, colour, marker) in enumerate(zip(lines, cycle(_COLOURS), cycle(_MARKERS))):
            x, score, low, high = zip(*lines[name], strict=True)
            # Lines stand a little apart, so that their intervals do not hide each other.
            shifted = [each * _SPREAD ** ((place + 0.5) / len(lines) - 0.5) for each in x]
            axes.plot(shifted, score, color=colour, marker=marker, markersize=5, clip_on=False)
            axes.vlines(shifted, low, high, color=colour, linewidth=1)
            legend.append((name, colour, _MARKERS[marker]))
        if chance is not None:
            axes.axhline(100 * chance, color="#888888", linestyle="--", linewidth=1)
            axes.text(1.01, 100 * chance, "chance", transform=axes.get_yaxis_transform(), va="center")
        axes.set(xscale="log", xlabel=across, ylabel=up, ylim=(0, min(axes.get_ylim()[1], 100)))
        axes.set_xticks(list(ticks), list(ticks.values()))
        if len(ticks) == 1:  # matplotlib would widen the axis to powers of ten, with the point off centre.
            axes.set_xlim(min(ticks) / 2, min(ticks) * 2)
        axes.minorticks_off()
        axes.grid(axis="y")
        figure.savefig(
            picture, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return LineChart(picture.getvalue()[picture.getvalue().index("<svg") :], legend)


def _lines(table: Table) -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    """A line for each model and context policy. Closed-book runs and those on the full book end each of its lines."""
    for model in dict.fromkeys(each["model"] for each in table.records):
        own = [each for each in table.records if each["model"] == model]
        kinds = {each["context"].partition(":")[0] for each in own if ":" in each["context"]}
        for kind in sorted(kinds) or ["full"]:
            points = (each for each in own if ":" not in each["context"] or each["context"].startswith(f"{kind}:"))
            yield f"{model}, {kind}", sorted(points, key=lambda each: each["tokens"])


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
