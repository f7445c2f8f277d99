"""A report as `longfic.report` gives it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from longfic.reports.contents import Section
from longfic.reports.writing import write_csv, write_page


@dataclass(frozen=True)
class Report:
    sections: Sequence[Section] = field(repr=False)
    max_errors: int | None = None
    path: Path | None = None  # The page, if it was written.
    csv_files: int = 0

    @classmethod
    def written(
        cls, sections: Sequence[Section], max_errors: int | None, page: Path | None, csv: Path | None
    ) -> "Report":
        if page:
            write_page(sections, page, max_errors)
        return cls(sections, max_errors, page, write_csv(sections, csv) if csv else 0)

    @cached_property
    def html(self) -> str:
        with TemporaryDirectory() as folder:
            write_page(self.sections, page := Path(folder, "report.html"), self.max_errors)
            return page.read_text("utf-8")
