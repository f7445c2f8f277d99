"""`longfic build`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import longfic
from longfic.cli import flags
from longfic.cli.printing import print_table


def build(
    benchmark: Annotated[str, Argument(help="`longfic list` names them.")],
    out: Annotated[
        Path | None, Option(help="The folder to write. In a clone, the default is the benchmark's own folder.")
    ] = None,
    config: flags.ConfigsFlag = None,
    books: flags.BooksFlag = None,
    seed: flags.SeedFlag = 0,
    option: flags.OptionsFlag = None,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
) -> None:
    """Write a benchmark as Parquet with a card, for datasets.load_dataset(OUT, CONFIG)."""
    built = longfic.build(
        benchmark,
        config,
        out=out,
        books=flags.read_books(books),
        seed=seed,
        option=flags.read_pairs(option),
        jobs=jobs,
        cluster=cluster,
    )
    rows = [[name, ", ".join(f"{split} {n:,}" for split, n in splits.items())] for name, splits in built.rows.items()]
    folder = _as_typed(built.path)
    print_table(f"Wrote {folder}", ["config", "rows"], rows, text_columns=2)
    print(f"Read it with datasets.load_dataset({folder!r}, {next(iter(built.rows))!r})")


def _as_typed(folder: Path) -> str:
    """A short path for `load_dataset`, which refuses "." because it has no name."""
    if folder.parent == Path.cwd():
        return f"./{folder.name}"
    return str(folder if folder.name else Path.cwd())
