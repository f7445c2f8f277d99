"""JSON Lines that survive a kill or a full disk: a header, then one record a line, each with an `id`.

A later line with the same id takes the place of an earlier one, which is removed when the journal closes.
"""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from longfic.errors import LongficError
from longfic.files.writing import replacing

Record = dict[str, Any]
_SYNC_SECONDS = 1.0


class Journal:
    def __init__(self, path: Path, file: BinaryIO, records: dict[str, Record]) -> None:
        self.path, self.records = path, records
        self.has_replaced = False
        self._file = file
        self._synced = time.monotonic()

    def add(self, record: Record) -> None:
        """Put a record, unless its id is there already."""
        if record["id"] not in self.records:
            self.put(record)

    def put(self, record: Record) -> None:
        """A record is kept once this returns, in the place of any with its id."""
        self._write(record)
        self.has_replaced |= record["id"] in self.records
        self.records[record["id"]] = record

    def _write(self, value: Mapping[str, Any]) -> None:
        line = _line(value)
        try:
            while line:
                line = line[self._file.write(line) :]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise LongficError(
                f"Cannot write {self.path}: {error.strerror}. The records so far are kept: "
                "make room, and the same command resumes."
            ) from None


def _line(value: Mapping[str, Any]) -> bytes:
    # A server can send half of a surrogate pair; the escape that replaces it is JSON's own.
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


@contextmanager
def open_journal(path: Path, header: Mapping[str, Any]) -> Iterator[Journal]:
    """Start or resume a journal. `header` has `format`, `version` and `signature`, which must match to resume.

    A journal of an earlier version is brought to this one.
    """
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        path.open("ab").close()
    except Timeout:
        raise LongficError(f"Another process is writing {path}. Wait for it, or stop it.") from None
    except OSError as error:
        lock.release()
        raise LongficError(f"Cannot write {path}: {error.strerror}. Choose another folder with `out=`.") from None
    try:
        stored, records, length = _read(path, header["format"], header["version"])
        if stored is not None and stored.get("signature") != json.loads(json.dumps(header["signature"])):
            raise LongficError(f"{path} was made with other settings, so it is not reused. Move it, or use `out=`.")
        if stored is not None and stored["version"] != header["version"]:
            _rewrite(path, header, records)
            length = path.stat().st_size
        with path.open("ab", buffering=0) as file:
            file.truncate(length)
            if length and not _ends_line(path):
                file.write(b"\n")
            journal = Journal(path, file, records)
            if stored is None:
                journal._write(header)
            yield journal
            os.fsync(file.fileno())
        if journal.has_replaced:
            _rewrite(path, header, journal.records)
    finally:
        lock.release()


def _rewrite(path: Path, header: Mapping[str, Any], records: Mapping[str, Record]) -> None:
    advice = "Its records are kept: make room, and the same command resumes."
    with replacing(path, advice) as scratch, scratch.open("wb") as file:
        file.writelines(map(_line, [header, *records.values()]))


def stored_records(path: Path, kind: str, version: int) -> dict[str, Record]:
    """The records by id of a journal that may not have been begun."""
    return _read(path, kind, version)[1] if path.is_file() else {}


def read_journal(path: Path, kind: str, version: int) -> tuple[Record, dict[str, Record]]:
    """The header and the records by id, of this version or an earlier one. A last line cut short is no record."""
    header, records, _ = _read(path, kind, version)
    if header is None:
        raise LongficError(f"{path} is not a {kind} file: it has no header line.")
    return header, records


def journal_format(path: Path) -> str | None:
    """The `format` in the file's header, if it has one."""
    try:
        with path.open("rb") as file:
            first = json.loads(file.readline(10_000_000))
    except (OSError, ValueError):
        return None
    return first.get("format") if isinstance(first, dict) else None


def _ends_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"


def _read(path: Path, kind: str, version: int) -> tuple[Record | None, dict[str, Record], int]:
    """Header, records, and the number of bytes that hold them."""
    header: Record | None = None
    records: dict[str, Record] = {}
    length = 0
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    value = json.loads(line) if line.strip() else None
                except ValueError:
                    if not line.endswith(b"\n"):
                        break
                    raise LongficError(f"{path}, line {number} is damaged. Delete that line to go on.") from None
                length += len(line)
                if value is None:
                    continue
                if header is None:
                    header = _checked_header(path, value, kind, version)
                elif isinstance(value, dict) and isinstance(value.get("id"), str):
                    records[value["id"]] = value
                else:
                    raise LongficError(f"{path}, line {number} is not a record with an id. Delete that line to go on.")
    except OSError as error:
        raise LongficError(f"Cannot read {path}: {error.strerror}.") from None
    return header, records, length


def _checked_header(path: Path, header: object, kind: str, version: int) -> Record:
    if not isinstance(header, dict) or header.get("format") != kind:
        raise LongficError(f"{path} is not a {kind} file.")
    if header.get("version") not in range(1, version + 1):
        raise LongficError(
            f"{path} has version {header.get('version')} of its format, and this longfic reads up to {version}. "
            "Upgrade longfic."
        )
    return header
