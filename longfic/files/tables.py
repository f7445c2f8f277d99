"""Users' tables: read JSON Lines, JSON, CSV and TSV as people save them, and write sheets for Excel."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from longfic.errors import LongficError
from longfic.files.text import MAX_BYTES, read_text

__all__ = ["MissingColumns", "Record", "read_table", "write_sheet"]

_SEPARATORS = ",;\t|"
_HEADER_LINES = 100  # Lines with text that are searched for the header.
_HEADER_CHARACTERS = 100_000
_EXCEL_CELL_CHARACTERS = 32_767
_SIGNATURES = {
    b"PK\x03\x04": "a workbook (.xlsx, .ods) or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook (.xls)",
    b"PAR1\x15": "a Parquet file",
    b"\x1f\x8b": "a gzip archive",
}
_JSON_START = re.compile(r"""^[^\S\n]*(\{\s*["'}]|\[\s*[\[\]{])""", re.MULTILINE)
_JSON_GAP = re.compile(r"[\s,\ufeff]*")
_SEPARATOR_LINE = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_FORMULA = r"['\s]*[-=+@－＝＋＠]"
_STARTS_FORMULA = re.compile(_FORMULA)
_GUARDED = re.compile(f"'{_FORMULA}")


class MissingColumns(LongficError):
    """A caller that reads several kinds of table can try the next."""


class Record(NamedTuple):
    line: int  # Where the row starts in the file, from 1.
    values: dict[str, Any]


def read_table(
    path: str | Path,
    required: Mapping[str, Sequence[str]],
    optional: Mapping[str, Sequence[str]] = MappingProxyType({}),
) -> list[Record]:
    """Read the named columns of a table, whose format is told from its content. A table may have no rows.

    Both mappings go from our name for a column to other spellings; case, spaces and punctuation never matter.
    CSV cells are stripped strings, JSON values stay as they are, and absent optional columns are left out.
    """
    path = Path(path)
    _refuse_binary(path)
    text = read_text(path)
    if not text or text.isspace():
        raise LongficError(f"{path} is empty. It needs the columns {', '.join(required)}.")
    spellings = {_key(other): name for name, others in {**optional, **required}.items() for other in others}
    spellings |= {_key(name): name for name in (*required, *optional)}
    table = _Table(path, required, spellings)
    opening = _JSON_START.search(text, 0, _HEADER_CHARACTERS)
    if opening and not text[: opening.start()].strip():
        return list(_json_records(table, text, opening.start(1)))
    limit = csv.field_size_limit(MAX_BYTES)
    try:
        start, separator, known = _find_header(table, text)
        if opening and not (known and start < opening.start()):  # JSON below a title.
            return list(_json_records(table, text, opening.start(1)))
        return list(_csv_records(table, text, _csv_rows(table, text, start, separator)))
    finally:
        csv.field_size_limit(limit)


def write_sheet(
    path: str | Path, columns: Sequence[str], rows: Iterable[Sequence[object] | Mapping[str, object]]
) -> None:
    """Write a CSV file for Excel. A row is a sequence in column order or a mapping; None is an empty cell.

    Text that a spreadsheet would take for a formula gets a leading apostrophe, which `read_table` takes off again.
    """
    path = Path(path)
    sheet = io.StringIO()
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)  # Unquoted, a first cell "ID" makes Excel expect SYLK.
    writer.writerow(map(_guarded, columns))
    for number, row in enumerate(rows, 2):
        cells = [row.get(column) for column in columns] if isinstance(row, Mapping) else row
        if len(cells) != len(columns):
            raise LongficError(f"Row {number} of {path} has {len(cells)} cells for {len(columns)} columns.")
        if any(isinstance(cell, str) and len(cell) > _EXCEL_CELL_CHARACTERS for cell in cells):
            limit = f"Excel's limit of {_EXCEL_CELL_CHARACTERS:,} characters"
            raise LongficError(f"Row {number} of {path} has a cell over {limit}. Shorten the text.")
        writer.writerow(map(_guarded, cells))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(sheet.getvalue().encode("utf-8-sig", "backslashreplace"))
    except OSError as error:
        raise LongficError(f"Cannot write {path}: {error.strerror}.") from None


def _guarded(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    return f"'{cell}" if _STARTS_FORMULA.match(str(cell)) else cell


def _key(spelling: str) -> str:
    return "".join(filter(str.isalnum, spelling.casefold())) or spelling.strip() or " "


def _refuse_binary(path: Path) -> None:
    try:
        if not path.is_file():  # A pipe can be read only once.
            return
        with path.open("rb") as file:
            start = file.read(8)
    except OSError:
        return  # read_text names the cause.
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise LongficError(f'{path} is {kind}. Save the table as CSV ("CSV UTF-8" in Excel) or JSON Lines.')


@dataclass(frozen=True)
class _Table:
    path: Path
    required: Mapping[str, Sequence[str]]
    spellings: Mapping[str, str]

    def error(self, line: int, message: str) -> LongficError:
        return LongficError(f"{self.path}, line {line}: {message}")

    def known(self, header: Iterable[str]) -> set[str]:
        return {self.spellings[key] for key in map(_key, header) if key in self.spellings}

    def positions(self, header: Sequence[str], line: int, noun: str) -> dict[str, int]:
        """Where each of our columns is in a header."""
        found: dict[str, int] = {}
        for position, title in enumerate(header):
            name = self.spellings.get(_key(title))
            if name in found:
                both = f"{header[found[name]].strip()!r} and {title.strip()!r}"
                raise self.error(line, f"the {noun}s {both} both stand for {name!r}. Remove or rename one.")
            if name is not None:
                found[name] = position
        if missing := [name for name in self.required if name not in found]:
            wanted = " and ".join(
                repr(name) + (f" (or {', '.join(self.required[name])})" if self.required[name] else "")
                for name in missing
            )
            seen = ", ".join(repr(title.strip()[:40]) for title in header[:20]) or "nothing"
            raise MissingColumns(*self.error(line, f"no {noun} {wanted}; found {seen}. Add or rename the {noun}.").args)
        return found


def _json_records(table: _Table, text: str, start: int) -> Iterator[Record]:
    layouts: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for line, row in _json_values(table, text, start):
        if not isinstance(row, dict):
            raise table.error(line, f"a row must be a JSON object with the keys {', '.join(table.required)}.")
        keys = tuple(row)
        if (layout := layouts.get(keys)) is None:
            layout = layouts[keys] = [(name, keys[at]) for name, at in table.positions(keys, line, "key").items()]
        yield Record(line, {name: row[key] for name, key in layout})


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        twice = next(key for (key, _), kept in zip(pairs, [*row, None], strict=False) if key != kept)
        raise ValueError(f"the key {twice!r} appears twice")
    return row


def _json_values(table: _Table, text: str, start: int) -> Iterator[tuple[int, object]]:
    """The values in JSON Lines or in one array, decoded one by one so that each has its line."""
    decode = json.JSONDecoder(object_pairs_hook=_unique_keys).raw_decode
    end = len(text.rstrip())
    in_array = text[start] == "["
    position, counted, line = start + in_array, 0, 1
    while (gap := _JSON_GAP.match(text, position)) and (position := gap.end()) < end:
        line += text.count("\n", counted, position)
        counted = position
        if in_array and text[position] == "]":
            if position + 1 < end:
                raise table.error(line, "more follows the array. Keep one array, or one object a line.")
            return
        try:
            value, position = decode(text, position)
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
            raise table.error(line, f"not valid JSON ({cause}). Correct or remove the row.") from None
        except (ValueError, RecursionError) as error:
            raise table.error(line, f"not usable JSON ({error}). Correct or remove the row.") from None
        yield line, value
    if in_array:
        raise table.error(line, "the array is never closed. If the file is complete, end it with ].")


def _find_header(table: _Table, text: str) -> tuple[int, str, int]:
    """The row that names most of our columns, the first among equals: its offset, separator and their number."""
    declared = _SEPARATOR_LINE.match(text)
    head = text[:_HEADER_CHARACTERS]
    starts = [line.start() for line in re.finditer(r"^[,;|\t ]*[^,;|\s]", head, re.MULTILINE)]
    best, header = (-1, -1, False), (0, ",")
    for start in starts[bool(declared) : _HEADER_LINES]:
        for separator in declared[1] if declared and declared[1] not in '" ' else _SEPARATORS:
            cells = next(csv.reader(io.StringIO(head[start:]), delimiter=separator, skipinitialspace=True))
            known = table.known(cells)
            rank = (len(known & table.required.keys()), len(known), sum(map(bool, cells)) > 1)
            if rank > best:
                best, header = rank, (start, separator)
    return *header, best[1]


def _csv_rows(table: _Table, text: str, start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The header and the rows below it that aren't empty."""
    line = first = text.count("\n", 0, start) + 1
    reader = csv.reader(io.StringIO(text[start:]), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = first + reader.line_num
    except csv.Error:
        fix = 'Put the whole cell in quotes and double those inside: "a ""b"" c".'
        raise table.error(line, f"a quote opens a cell but doesn't close it. {fix}") from None


def _csv_records(table: _Table, text: str, rows: Iterator[tuple[int, list[str]]]) -> Iterator[Record]:
    line, header = next(rows, (1, []))
    positions = list(table.positions(header, line, "column").items())
    named = max((at + 1 for at, title in enumerate(header) if title.strip()), default=0)
    has_guards = bool(re.search(r"'\s*[-=+@－＝＋＠]", text))
    # Separators left over at the ends of rows are harmless if every row has them. In one row, cells have shifted.
    width = first_line = 0
    for line, row in rows:
        if row == header and named > 1:  # Files joined end to end.
            continue
        if not width:
            width, first_line = len(row), line
        if len(row) != len(header) or width != len(header):
            if len(row) == len(header):
                raise _ragged(table, first_line, width, len(header))
            if len(row) != width or width < named or "".join(row[len(header) :]).strip():
                raise _ragged(table, line, len(row), len(header))
        values = {name: row[at].strip() for name, at in positions}
        if has_guards:
            values = {name: cell[1:].strip() if _GUARDED.match(cell) else cell for name, cell in values.items()}
        yield Record(line, values)


def _ragged(table: _Table, line: int, cells: int, columns: int) -> LongficError:
    fix = "Put quotes around a cell that holds the separator" if cells > columns else "Complete or remove the row"
    return table.error(line, f"the header has {columns} cells and this row has {cells}. {fix}.")
