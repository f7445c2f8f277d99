"""Sheets: CSV files that open in a spreadsheet, and those of them that people fill in and send back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from unicodedata import normalize

from longfic.errors import LongficError
from longfic.files.tables import NO_COLUMNS, STARTS_FORMULA, Record, Spellings, TableFile
from longfic.files.writing import refuse_overwriting, replacing

Row = Sequence[object] | Mapping[str, object]

_EXCEL_CELL_CHARACTERS = 32_767
_MARKS = dict.fromkeys(("yes", "y", "true", "1", "1.0"), True) | dict.fromkeys(("no", "n", "false", "0", "0.0"), False)


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a CSV file for Excel, all or nothing. A row is a sequence in column order or a mapping; None is empty.

    Text that a spreadsheet would take for a formula gets a leading apostrophe, which `read_table` takes off again.
    """
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)  # Unquoted, a first cell "ID" makes Excel expect SYLK.
    writer.writerow(map(_guarded, columns))
    for number, row in enumerate(rows, 2):
        cells = _cells(row, columns)
        if len(cells) != len(columns):
            raise LongficError(f"Row {number} of {path} has {len(cells)} cells for {len(columns)} columns.")
        if any(isinstance(cell, str) and len(cell) > _EXCEL_CELL_CHARACTERS for cell in cells):
            limit = f"Excel's limit of {_EXCEL_CELL_CHARACTERS:,} characters"
            raise LongficError(f"Row {number} of {path} has a cell over {limit}. Shorten the text.")
        writer.writerow(map(_guarded, cells))
    with replacing(path) as scratch:
        scratch.write_bytes(sheet.getvalue().encode("utf-8-sig", "backslashreplace"))


def write_sheet(path: Path, version: int, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write a new sheet for people to fill in. Its last column, `format`, holds the version."""
    refuse_overwriting(path)
    write_table(path, [*columns, "format"], ([*_cells(row, columns), version] for row in rows))


def read_sheet(
    sheet: Path | TableFile, version: int, required: Spellings, optional: Spellings = NO_COLUMNS
) -> list[Record]:
    """The rows of a filled sheet, with every cell as stripped text. A sheet without the column `format` is read too."""
    table = sheet if isinstance(sheet, TableFile) else TableFile(sheet)
    records = []
    for line, values in table.records(required, {**optional, "format": ()}):
        cells = {name: "" if value is None else normalize("NFC", str(value)).strip() for name, value in values.items()}
        # A spreadsheet may show the number as 1.0 or 1E+00.
        found = re.sub(r"([.,]0*)?(E\+0+)?$", "", normalize("NFKC", cells.pop("format", "")))
        if found and found not in map(str, range(1, version + 1)):
            raise LongficError(
                f"{table.path}, line {line}: this is format {found[:60]}, and this release reads format {version}."
            )
        records.append(Record(line, cells))
    return records


@contextmanager
def at_line(path: Path, line: int) -> Iterator[None]:
    """Put the file and line before the message of an error that is raised inside."""
    try:
        yield
    except LongficError as error:
        raise LongficError(f"{path}, line {line}: {error}") from None


def is_yes(cells: Mapping[str, str], column: str) -> bool:
    """Read a cell that people mark yes or no."""
    mark = _MARKS.get(normalize("NFKC", cells[column]).casefold().removesuffix("."))
    if mark is None:
        raise LongficError(f"mark `{column}` yes or no, not {cells[column][:60]!r}.")
    return mark


def _cells(row: Row, columns: Sequence[str]) -> Sequence[object]:
    return [row.get(column) for column in columns] if isinstance(row, Mapping) else row


def _guarded(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    return f"'{cell}" if STARTS_FORMULA.match(str(cell)) else cell
