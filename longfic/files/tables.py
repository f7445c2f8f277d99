"""Reading users' tables as people save them: CSV, TSV, JSON Lines, JSON and workbooks."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from longfic.errors import LongficError
from longfic.files.json_rows import json_rows
from longfic.files.text import MAX_BYTES, read_text
from longfic.files.workbooks import SIGNATURES, Rows, read_workbook

# From our name for a column to its other spellings. Case, spaces and punctuation never matter.
Spellings = Mapping[str, Sequence[str]]
NO_COLUMNS: Spellings = MappingProxyType({})
STARTS_FORMULA = re.compile(r"['\s]*[-=+@－＝＋＠]")

_SEPARATORS = ",;\t|"
_HEADER_LINES = 100  # Lines with text that are searched for the header.
_HEADER_CHARACTERS = 100_000
_BLOCK_CHARACTERS = 1 << 24
_UNREAD = {b"PAR1\x15": "a Parquet file", b"\x1f\x8b": "a gzip archive"}
_JSON_START = re.compile(r"""^[^\S\n]*(\{\s*["'}]|\[\s*[\[\]{])""", re.MULTILINE)
_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_LINE = re.compile(r".*\n|.+")


class MissingColumns(LongficError):
    """The table lacks a required column. A caller that reads several kinds of table can try the next."""


class Record(NamedTuple):
    line: int  # Where the row starts in the file, from 1.
    values: dict[str, Any]


def read_table(path: str | Path, required: Spellings, optional: Spellings = NO_COLUMNS) -> list[Record]:
    """Read the named columns of a table, whose format is told from its content. A table may have no rows.

    Cells are stripped strings, JSON values stay as they are, and absent optional columns are left out.
    """
    return list(TableFile(Path(path)).records(required, optional))


def column_key(title: str) -> str:
    """A column's title without case, spaces and punctuation."""
    return "".join(filter(str.isalnum, title.casefold())) or title.strip() or " "


class TableFile:
    """A table whose rows can be read one at a time, and more than once.

    With a `max_bytes` above the default, a larger file is read from the disk in blocks, and must be UTF-8.
    """

    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        self.path = path
        self.separator = ""  # Of a CSV file, once `records` has found its header.
        start, size = b"", 0
        with suppress(OSError):  # read_text names the cause.
            if path.is_file():  # A pipe can be read only once.
                with path.open("rb") as file:
                    start, size = file.read(8), path.stat().st_size
        for kind in (kind for signature, kind in _UNREAD.items() if start.startswith(signature)):
            raise LongficError(f'{path} is {kind}. Save the table as CSV ("CSV UTF-8" in Excel) or JSON Lines.')
        if size > max_bytes:
            raise LongficError(f"{path} is over the limit of {max_bytes:,} bytes.")
        self._sheets = read_workbook(path) if start.startswith(SIGNATURES) else None
        self._text = read_text(path) if self._sheets is None and size <= MAX_BYTES else None

    def records(
        self, required: Spellings, optional: Spellings = NO_COLUMNS, *, others: bool = False
    ) -> Iterator[Record]:
        """The rows, as `read_table` gives them. With `others`, all other columns come too, under their own titles."""
        names = {column_key(other): name for name, spelt in {**optional, **required}.items() for other in spelt}
        names |= {column_key(name): name for name in (*required, *optional)}
        columns = _Columns(str(self.path), required, names, others)
        if self._sheets is not None:
            yield from _workbook_records(columns, self._sheets)
            return
        blocks = self._blocks()
        text = next(blocks, "")
        if not text or text.isspace():
            raise LongficError(f"{self.path} is empty. It needs the columns {', '.join(required)}.")
        opening = _JSON_START.search(text, 0, _HEADER_CHARACTERS)
        limit = csv.field_size_limit(MAX_BYTES)
        try:
            is_json = opening is not None and not text[: opening.start()].strip()
            start, separator, known = (0, "", 0) if is_json else _find_header(columns, text)
            if opening and not (known and start < opening.start()):  # JSON may stand below a title too.
                if self._text is None and opening[1].startswith("["):
                    raise LongficError(f"{self.path} is a JSON array of over {MAX_BYTES:,} bytes. Use JSON Lines.")
                yield from _json_records(columns, chain([text], blocks), opening.start(1))
            else:
                self.separator = separator
                lines = chain(_LINE.finditer(text, start), chain.from_iterable(map(_LINE.finditer, blocks)))
                rows = _csv_rows(columns, (line[0] for line in lines), text.count("\n", 0, start) + 1, separator)
                yield from _row_records(columns, rows)
        finally:
            csv.field_size_limit(limit)

    def _blocks(self) -> Iterator[str]:
        """The text, in parts that end with a line."""
        if self._text is not None:
            yield self._text
            return
        try:
            with self.path.open(encoding="utf-8-sig") as file:
                while block := file.read(_BLOCK_CHARACTERS):
                    yield unicodedata.normalize("NFC", block + file.readline(MAX_BYTES))
        except UnicodeDecodeError:
            raise LongficError(f"{self.path} is over {MAX_BYTES:,} bytes, so it must be saved as UTF-8.") from None


@dataclass(frozen=True)
class _Columns:
    """The columns that a caller asks for."""

    where: str
    required: Spellings
    names: Mapping[str, str]  # By column_key.
    others: bool

    def error(self, line: int, message: str) -> LongficError:
        return LongficError(f"{self.where}, line {line}: {message}")

    def fit(self, header: Sequence[str]) -> tuple[int, int, bool]:
        """How well a row serves as the header: the required and known columns in it, and whether it has several."""
        known = {self.names[key] for key in map(column_key, header) if key in self.names}
        return len(known & self.required.keys()), len(known), sum(map(bool, header)) > 1

    def positions(self, header: Sequence[str], line: int, noun: str) -> dict[str, int]:
        """Where each column is in a header."""
        found: dict[str, int] = {}
        for position, title in enumerate(header):
            name = self.names.get(column_key(title), _unguarded(title) if self.others else "")
            if name in found:
                both = f"{header[found[name]].strip()!r} and {title.strip()!r}"
                raise self.error(line, f"the {noun}s {both} both stand for {name!r}. Remove or rename one.")
            if name:
                found[name] = position
        if missing := [name for name in self.required if name not in found]:
            wanted = " and ".join(
                repr(name) + (f" (or {', '.join(self.required[name])})" if self.required[name] else "")
                for name in missing
            )
            seen = ", ".join(repr(title.strip()[:40]) for title in header[:20]) or "nothing"
            raise MissingColumns(*self.error(line, f"no {noun} {wanted}; found {seen}. Add or rename the {noun}.").args)
        return found


def _json_records(columns: _Columns, blocks: Iterable[str], start: int) -> Iterator[Record]:
    layouts: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    above = 0  # Lines in earlier blocks.

    def error(line: int, message: str) -> LongficError:
        return columns.error(above + line, message)

    for text in blocks:
        for line, row in json_rows(text, start, error):
            if not isinstance(row, dict):
                raise error(line, f"a row must be a JSON object with the keys {', '.join(columns.required)}.")
            keys = tuple(row)
            if (layout := layouts.get(keys)) is None:
                positions = columns.positions(keys, above + line, "key")
                layout = layouts[keys] = [(name, keys[at]) for name, at in positions.items()]
            yield Record(above + line, {name: row[key] for name, key in layout})
        start, above = 0, above + text.count("\n")


def _workbook_records(columns: _Columns, sheets: Mapping[str, Rows]) -> Iterator[Record]:
    """The rows of the one worksheet that has the columns."""
    headers = {}
    for name, rows in sheets.items():
        if fits := [columns.fit(row) for _, row in rows[:_HEADER_LINES]]:
            headers[name] = max(fits), fits.index(max(fits))
    if not headers:
        raise LongficError(f"{columns.where} is empty. It needs the columns {', '.join(columns.required)}.")
    fitting = [name for name, (fit, _) in headers.items() if fit[0] == len(columns.required) and fit[1] and fit[2]]
    if len(fitting) > 1:
        raise LongficError(
            f"{columns.where} has such a table on each of the sheets {', '.join(map(repr, fitting))}. "
            "Put the rows on one sheet, or save each sheet as a file."
        )
    name = fitting[0] if fitting else max(headers, key=lambda name: headers[name][0])
    return _row_records(replace(columns, where=f"{columns.where}, sheet {name!r}"), sheets[name][headers[name][1] :])


def _find_header(columns: _Columns, text: str) -> tuple[int, str, int]:
    """The row that names most of the columns, the first among equals: its offset, separator and their number."""
    declared = _SEPARATOR_LINE.match(text)
    head = text[:_HEADER_CHARACTERS]
    starts = [line.start() for line in re.finditer(r"^[,;|\t ]*[^,;|\s]", head, re.MULTILINE)]
    best, header = (-1, -1, False), (0, ",")
    for start in starts[bool(declared) : _HEADER_LINES]:
        for separator in declared[1] if declared and declared[1] not in '" ' else _SEPARATORS:
            lines = (line[0] for line in _LINE.finditer(head, start))
            fit = columns.fit(next(csv.reader(lines, delimiter=separator, skipinitialspace=True)))
            if fit > best:
                best, header = fit, (start, separator)
    return *header, best[1]


def _csv_rows(columns: _Columns, lines: Iterable[str], first: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that aren't empty, each with its line."""
    line = first
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = first + reader.line_num
    except csv.Error:
        fix = 'Put the whole cell in quotes and double those inside: "a ""b"" c".'
        raise columns.error(line, f"a quote opens a cell but doesn't close it. {fix}") from None


def _row_records(columns: _Columns, rows: Iterable[tuple[int, list[str]]]) -> Iterator[Record]:
    """The records below the header, which is the first row."""
    rows = iter(rows)
    line, header = next(rows, (1, []))
    positions = list(columns.positions(header, line, "column").items())
    named = max((at + 1 for at, title in enumerate(header) if title.strip()), default=0)
    # Separators left over at the ends of rows are harmless if every row has them. In one row, cells have shifted.
    width = first_line = 0
    for line, row in rows:
        if row == header and named > 1:  # Files joined end to end.
            continue
        if not width:
            width, first_line = len(row), line
        if len(row) != len(header) or width != len(header):
            if len(row) == len(header):
                raise _ragged(columns, first_line, width, len(header))
            if len(row) != width or width < named or "".join(row[len(header) :]).strip():
                raise _ragged(columns, line, len(row), len(header))
        yield Record(line, {name: _unguarded(row[at]) for name, at in positions})


def _unguarded(cell: str) -> str:
    """The cell stripped, and without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    cell = cell.strip()
    return cell[1:].strip() if cell[:1] == "'" and STARTS_FORMULA.match(cell) else cell


def _ragged(columns: _Columns, line: int, cells: int, width: int) -> LongficError:
    fix = "Put quotes around a cell that holds the separator" if cells > width else "Complete or remove the row"
    return columns.error(line, f"the header has {width} cells and this row has {cells}. {fix}.")
