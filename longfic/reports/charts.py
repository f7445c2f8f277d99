"""A report's charts: score against context length, and the bars in a table's rows."""

import io
import math
from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any, NamedTuple

from longfic.reports.tables import Table

_COLOURS = ("#1f77c4", "#e07b00", "#1d8a4e", "#b8479b", "#8a6d3b", "#12a3b0")
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼"}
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
    """Score against tokens on a logarithmic axis, with no context at its left end."""
    from matplotlib import style
    from matplotlib.figure import Figure

    tokens = [each["tokens"] for each in table.records if each["tokens"]] or [1]
    powers = range(math.floor(math.log10(min(tokens))), math.ceil(math.log10(max(tokens))) + 1)
    ticks = {10.0**power: f"{10**power:,}" for power in powers}
    none = min(ticks) / 3
    if not all(each["tokens"] for each in table.records):
        ticks[none] = "none"
    picture, legend = io.StringIO(), []
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=(7, 3), layout="constrained")
        axes = figure.subplots()
        for (name, points), colour, marker in zip(_lines(table), cycle(_COLOURS), cycle(_MARKERS)):
            x = [each["tokens"] or none for each in points]
            score, low, high = (
                [100 * (each[key] if _is_number(each[key]) else each["score"]) for each in points]
                for key in ("score", "ci_low", "ci_high")
            )
            axes.plot(x, score, color=colour, marker=marker, markersize=5, clip_on=False)
            axes.vlines(x, low, high, color=colour, linewidth=1)
            legend.append((name, colour, _MARKERS[marker]))
        axes.set(xscale="log", xlabel="tokens of the book seen, on average", ylabel="score, per cent", ylim=(0, None))
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.minorticks_off()
        axes.grid(axis="y")
        figure.savefig(
            picture, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    return LineChart(picture.getvalue()[picture.getvalue().index("<svg") :], legend)


def _lines(table: Table) -> Iterator[tuple[str, list[Mapping[str, Any]]]]:
    """A line for each model and context policy. Runs with no context or the full book end each of a model's lines."""
    for model in dict.fromkeys(each["model"] for each in table.records):
        own = [(each["context"].partition(":")[0], each) for each in table.records if each["model"] == model]
        for kind in sorted({kind for kind, _ in own} - {"none", "full"}) or ["full"]:
            points = (each for policy, each in own if policy in (kind, "none", "full"))
            yield f"{model}, {kind}", sorted(points, key=lambda each: each["tokens"])


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)
