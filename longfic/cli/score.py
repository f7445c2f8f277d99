"""`longfic score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import longfic
from longfic.cli import flags
from longfic.cli.printing import print_results


def score(
    files: Annotated[list[Path], Argument(help="Runs, folders of runs, or your own CSV or JSON Lines predictions.")],
    benchmark: Annotated[str | None, Option(help="What your own predictions answer.")] = None,
    config: Annotated[str | None, Option(help="What your own predictions answer.")] = None,
    books: flags.BooksFlag = None,
    split: flags.SplitFlag = "test",
    limit: flags.LimitFlag = None,
    seed: flags.SeedFlag = 0,
    option: flags.OptionsFlag = None,
    name: Annotated[str | None, Option(help="What to call your own predictions.", show_default="file:NAME")] = None,
    out: Annotated[Path | None, Option(help="Store your own predictions as a run in this folder.")] = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Score stored runs again without the model, or a file of your own with the columns id and prediction."""
    results = longfic.score_all(
        files,
        benchmark,
        config,
        books=flags.read_books(books),
        split=split,
        limit=limit,
        seed=seed,
        option=flags.read_pairs(option),
        name=name,
        out=out,
    )
    print_results(results, as_json=as_json)
