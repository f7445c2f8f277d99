"""`longfic compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import longfic
from longfic.cli import flags
from longfic.cli.printing import percent, print_json, print_results, print_table

if TYPE_CHECKING:
    from longfic.runs.comparing import Gap


def compare(
    files: Annotated[list[Path], Argument(help="Runs on the same data, folders of them, and your own predictions.")],
    as_json: flags.JsonFlag = False,
) -> None:
    """Paired differences between runs, with intervals that resample books."""
    found = longfic.compare(files)
    if as_json:
        return print_json(found.to_dict())
    print_results(found.results, as_json=False)
    print()
    for pair in found.pairs:
        asking = "; ".join(pair.asked_differently)
        print_gaps(f"{pair.a} minus {pair.b}", pair.gaps, asking and f"They were asked in different ways: {asking}.")
    print("Detectable: the smallest true difference that these rows would show four times in five.")
    if len(found.pairs) > 1:
        print(f"The intervals are not corrected for making {len(found.pairs)} comparisons.")


def print_gaps(title: str, gaps: Sequence["Gap"], about: str = "") -> None:
    rows = []
    for gap in gaps:
        found = gap.difference
        interval = "-" if found.ci_low is None else f"{percent(found.ci_low)} to {percent(found.ci_high)}"
        numbers = [percent(found.mean_a), percent(found.mean_b), f"{100 * found.difference:+z.1f}", interval]
        detectable = "over 100" if (found.detectable or 0) > 1 else percent(found.detectable)
        rows.append([gap.rows, found.n, *numbers, detectable, "yes" if found.significant else "no"])
    columns = ["", "n", "first", "second", "difference", "95% CI", "detectable", "clear of 0"]
    over_rows = "" if gaps[0].difference.ci_groups else " (one book, so the interval is over its rows)"
    print_table(f"{title}, in points{over_rows}", columns, rows, about=about)
