"""Results on standard output."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from longfic.progress import note
from longfic.registry import find_benchmark

if TYPE_CHECKING:
    from longfic.runs.results import Result
    from longfic.runs.running import DryRun

_COUNTS = {
    "refused": "replies were refusals",
    "cut_off": "replies were cut off",
    "unparseable": "replies named no one choice",
    "empty": "replies were empty",
    "failed": "requests failed",
    "unverified": "replies are unverified: the server gave no count that shows it read the whole prompt",
    "evidence_cut": "questions' evidence did not fit the context, and was cut",
}


def print_json(value: object) -> None:
    print(json.dumps(_finite(value), allow_nan=False))


def _finite(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], *, text_columns: int = 1, about: str = ""
) -> None:
    """The first `text_columns` are set left and the rest right. Cells are never read as markup, and never cut.

    `about` is a line under the title.
    """
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, column in enumerate(columns):
        table.add_column(Text(column), justify="left" if place < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_shown(cell)) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 200, highlight=False)
    console.print(Text(title, style="bold"))
    if about:
        console.print(Text(about))
    console.print(table)
    console.print()


def _shown(cell: object) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return f"{cell:,}" if type(cell) is int else str(cell)


def percent(value: float | None) -> str:
    return "-" if value is None or math.isnan(value) else f"{100 * value:z.1f}"


def print_results(results: Sequence["Result"], *, as_json: bool) -> None:
    if as_json:
        print_json(results[0].to_dict() if len(results) == 1 else {"runs": [each.to_dict() for each in results]})
    else:
        for _, alike in groupby(
            results, lambda each: (each.setup["benchmark"], each.setup["data"], each.task.headline)
        ):
            _print_scores(list(alike))
        for result in results:
            print(result.signature)
    note_counts(results)


def note_counts(results: Sequence["Result"]) -> None:
    """Say what each run's counts and usage hold, where that is not nothing."""
    varied = [key for key in ("split", "context") if len({result.setup[key] for result in results}) > 1]
    for result in results:
        name, usage = ", ".join(result.setup[key] for key in ("config", "model", *varied)), result.usage
        for kind, count in result.counts.items():
            if count:
                note(f"{name}: {count:,} {_COUNTS[kind]}.")
        if result.unanswered:
            share = f"{len(result.unanswered):,} of {len(result.records):,} questions"
            note(f"{name}: no answer to {share}, which count as wrong. --json names them.")
        if usage["prompt_tokens"]:
            note(
                f"{name}: {usage['prompt_tokens']:,} prompt tokens, {usage['cached_tokens']:,} of them cached, "
                f"and {usage['output_tokens']:,} output tokens."
            )


def _print_scores(results: Sequence["Result"]) -> None:
    from longfic.runs.asking import context_of, is_prompted, way_of

    first, has_ways = results[0], any(map(is_prompted, results))
    shown = {score.key for result in results for score in result.headline[1:]}
    others = {key: title for key, title in first.task.headline.items() if key in shown}
    rows: list[list[Any]] = []
    for result in results:
        main, context = result.score, context_of(result)
        if ":" in context and "share" in result.seen:
            context += f" ({result.seen['share']:.1%})"
        interval = "-" if main.low is None else f"{percent(main.low)}-{percent(main.high)}"
        names = [result.setup["config"], result.setup["model"], context, *([way_of(result)] if has_ways else [])]
        figures = [percent(main.value), interval, percent(result.task.chance(result.rows))]
        rows.append([*names, len(result.records), *figures, *(percent(result.scores.get(key)) for key in others)])
    names = ["config", "model", "context", *(["answers"] if has_ways else [])]
    columns = [*names, "n", first.score.title, "95% CI", "chance", *others.values()]
    title = f"{first.setup['benchmark']}, data version {first.setup['data']}, in per cent"
    print_table(title, columns, rows, text_columns=len(names))


def print_dry_runs(dry_runs: Sequence["DryRun"], *, as_json: bool) -> None:
    costs = [each.to_dict() for each in dry_runs]
    if as_json:
        return print_json(costs[0] if len(costs) == 1 else {"runs": costs})
    columns = [key for key in costs[0] if key != "benchmark"]
    closed = [cost | {"context": _without_context(cost)} if cost["context"] == "none" else cost for cost in costs]
    rows = [[cost[key] for key in columns] for cost in closed]
    print_table("Still to spend", [key.replace("_", " ") for key in columns], rows, text_columns=columns.index("rows"))
    every, distinct, cached = (sum(each[f"{key}_tokens"] for each in costs) for key in ("input", "distinct", "cached"))
    print(f"Without a prompt cache: {every:,} input tokens.")
    print(f"With one, at best: {distinct:,} distinct tokens read afresh, and {cached:,} from the cache.")
    print("Output tokens are an upper limit, unless the model turns out to think.")


def _without_context(cost: Mapping[str, Any]) -> str:
    return find_benchmark(cost["benchmark"]).open_task(cost["config"]).without_context
