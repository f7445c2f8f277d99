"""`longfic build`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from longfic.cli import flags
from longfic.cli.printing import print_table
from longfic.registry import find_benchmark


def build(
    benchmark: Annotated[str, Argument(help="`longfic list` names them.")],
    out: Annotated[Path, Option(help="The folder to write.")],
    config: flags.ConfigsFlag = None,
    books: flags.BooksFlag = None,
    seed: flags.SeedFlag = 0,
    option: flags.OptionsFlag = None,
    jobs: flags.JobsFlag = 1,
    cluster: flags.ClusterFlag = None,
) -> None:
    """Write a benchmark as Parquet with a card, for datasets.load_dataset(OUT, CONFIG)."""
    from longfic.hub.export import export
    from longfic.workers import workers

    options = {"seed": seed, **flags.read_pairs(option)}
    with workers(jobs, cluster):
        written = export(find_benchmark(benchmark), out, flags.read_books(books), config or (), options)
    rows = [[each.name, ", ".join(f"{split.name} {split.rows:,}" for split in each.splits)] for each in written]
    print_table(f"Wrote {out}", ["config", "rows"], rows, text_columns=2)
    print(f"Read it with datasets.load_dataset({str(out)!r}, {written[0].name!r})")
