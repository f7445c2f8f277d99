"""`longfic list`."""

from typing import Annotated, Any

from typer import Argument

from longfic.cli import flags
from longfic.cli.printing import print_json, print_table
from longfic.registry import Benchmark, benchmarks, pick


def list_things(
    what: Annotated[str | None, Argument(help="A benchmark, `books` or `tasks`. Default: every benchmark.")] = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """List the benchmarks with their configs and baselines, the catalog's books, or the lm-eval tasks."""
    chosen = what and pick("list of", what, ["books", "tasks", *benchmarks()])
    if chosen == "books":
        tables = {"books": _books()}
    elif chosen == "tasks":
        tables = {"tasks": _tasks()}
    else:
        tables = {name: _configs(each) for name, each in benchmarks().items() if chosen in (None, name)}
    if as_json:
        return print_json(tables)
    for name, records in tables.items():
        title = f"{name}: {benchmarks()[name].summary}" if name in benchmarks() else name
        rows = [[", ".join(cell) if isinstance(cell, list) else cell for cell in each.values()] for each in records]
        print_table(title, list(records[0]), rows, text_columns=len(records[0]))


def _configs(benchmark: Benchmark) -> list[dict[str, Any]]:
    return [
        {
            "config": name,
            "splits": list(spec.splits),
            "baselines": list(benchmark.open_task(name).baselines) if spec.has_questions else [],
            "options": list(spec.options),
        }
        for name, spec in benchmark.builder_class.CONFIGS.items()
    ]


def _books() -> list[dict[str, Any]]:
    from longfic.books.catalog import catalog
    from longfic.books.selection import select

    entries = ((catalog()[book.id], book.cast) for book in select(list(catalog())))
    return [
        {
            "id": each.id,
            "title": each.title,
            "author": each.author,
            "language": each.language,
            "tokens": each.tokens,
            "well_known": each.well_known,
            "cast": bool(cast),
        }
        for each, cast in entries
    ]


def _tasks() -> list[dict[str, Any]]:
    folders = [each.folder / "tasks" for each in benchmarks().values()]
    return [
        {"task": path.stem, "include_path": str(folder)} for folder in folders for path in sorted(folder.glob("*.yaml"))
    ]
