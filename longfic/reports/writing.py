"""A report as a page and as CSV files. Text from books and models stays text in both."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from longfic.files.sheets import write_table
from longfic.files.writing import replacing
from longfic.reports import charts, layout
from longfic.reports.contents import Section
from longfic.reports.tables import Table


def write_page(sections: Sequence[Section], path: Path, max_errors: int | None = None) -> None:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html.jinja")
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(
            page.generate(sections=sections, charts=charts, layout=layout, cell=_cell, max_errors=max_errors)
        )


def write_csv(sections: Sequence[Section], folder: Path) -> int:
    """A file a table. Scores are fractions here."""
    written: set[str] = set()
    for number, section in enumerate(sections, 1):
        errors = Table("errors", [{"run": each.run, **record} for each in section.mistakes for record in each.records])
        for table in (*section.tables, section.lengths, errors):
            if table and table.records:
                name = re.sub(r"\W+", "-", f"{number} {section.title[:60]} {table.title[:100]}".lower()).strip("-")
                if name in written:
                    name += f"-{len(written)}"
                write_table(folder / f"{name}.csv", table.columns, table.records)
                written.add(name)
    return len(written)


def _cell(value: object, is_percent: bool = False) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, float):
        return f"{100 * value:z.1f}" if is_percent else f"{value:z.3f}"
    return f"{value:,}" if type(value) is int else str(value)
