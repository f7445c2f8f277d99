"""`longfic report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import longfic
from longfic.cli import flags
from longfic.progress import note

_LARGE_PAGE = 30_000_000


def report(
    files: Annotated[
        list[Path] | None,
        Argument(help="Runs, rankings, folders of them, and your own predictions.", show_default=str(flags.RUNS)),
    ] = None,
    out: Annotated[Path, Option(help="The page to write.")] = Path("longfic-report.html"),
    csv: Annotated[Path | None, Option(help="A folder to write every table to as well.")] = None,
    max_errors: Annotated[int | None, Option(min=0, help="Errors a run on the page. Default: all.")] = None,
) -> None:
    """Write one self-contained HTML page: scores, rankings, and each error beside its evidence."""
    written = longfic.report(files or [flags.RUNS], out=out, csv=csv, max_errors=max_errors)
    print(f"Wrote {out}")
    if out.stat().st_size > _LARGE_PAGE:
        note(f"The page has {out.stat().st_size / 1e6:.0f} MB. --max-errors makes it smaller.")
    if csv:
        print(f"Wrote {written.csv_files} CSV files to {csv}")
