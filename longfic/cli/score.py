"""`longfic score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from longfic.cli import flags
from longfic.cli.printing import print_runs
from longfic.errors import LongficError
from longfic.registry import find_benchmark


def score(
    files: Annotated[list[Path], Argument(help="Runs, folders of runs, or your own CSV or JSON Lines predictions.")],
    benchmark: Annotated[str | None, Option(help="What your own predictions answer.")] = None,
    config: Annotated[str | None, Option(help="What your own predictions answer.")] = None,
    books: flags.BooksFlag = None,
    split: flags.SplitFlag = "test",
    limit: flags.LimitFlag = None,
    seed: flags.SeedFlag = 0,
    option: flags.OptionsFlag = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Score stored runs again without the model, or a file of your own with the columns id and prediction."""
    from longfic.files.journal import journal_format
    from longfic.runs.own_predictions import read_own_predictions
    from longfic.runs.questions import open_questions
    from longfic.runs.results import FORMAT, finished_run, run_files

    runs = []
    for path in run_files(files):
        if journal_format(path) == FORMAT or not path.is_file():
            if run := finished_run(path, files):
                runs.append(run)
            if benchmark or config or books or limit or seed or option or split != "test":
                raise LongficError(f"{path} is a run, which names its own questions. Give it without further flags.")
        elif benchmark and config:
            options = {"seed": seed, **flags.read_pairs(option)}
            found = open_questions(find_benchmark(benchmark), config, split, flags.read_books(books), options, limit)
            runs.append(read_own_predictions(path, found))
        else:
            raise LongficError(f"{path} is not a longfic run. For your own predictions, give --benchmark and --config.")
    if not runs:
        raise LongficError(f"There is no finished run in {', '.join(map(str, files))}.")
    print_runs(runs, as_json=as_json)
