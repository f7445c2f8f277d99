"""JSON Lines that survive a kill or a full disk: a header, then one record a line, each with its own `id`."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from longfic.errors import LongficError

Record = dict[str, Any]
_SYNC_SECONDS = 1.0


class Journal:
    def __init__(self, path: Path, file: BinaryIO, records: dict[str, Record]) -> None:
        self.path, self.records = path, records
        self._file = file
        self._synced = time.monotonic()

    def add(self, record: Record) -> None:
        """A record is kept once this returns. One whose id is there already is dropped."""
        if record["id"] not in self.records:
            self._write(record)
            self.records[record["id"]] = record

    def _write(self, value: Mapping[str, Any]) -> None:
        # A server can send half of a surrogate pair; the escape that replaces it is JSON's own.
        line = json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
        try:
            while line:
                line = line[self._file.write(line) :]
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise LongficError(
                f"Cannot write {self.path}: {error.strerror}. The {len(self.records):,} records so far are kept: "
                "make room, and the same command resumes."
            ) from None


@contextmanager
def open_journal(path: Path, header: Mapping[str, Any]) -> Iterator[Journal]:
    """Start or resume a journal. `header` has `format`, `version` and `signature`, which must match to resume."""
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        file = path.open("ab", buffering=0)
    except Timeout:
        raise LongficError(f"Another process is writing {path}. Wait for it, or stop it.") from None
    except OSError as error:
        lock.release()
        raise LongficError(f"Cannot write {path}: {error.strerror}. Choose another folder with `out=`.") from None
    try:
        stored, records, length = _read(path, header["format"], header["version"])
        if stored is not None and stored.get("signature") != json.loads(json.dumps(header["signature"])):
            raise LongficError(f"{path} was made with other settings, so it is not reused. Move it, or use `out=`.")
        file.truncate(length)
        if length and not _ends_line(path):
            file.write(b"\n")
        journal = Journal(path, file, records)
        if stored is None:
            journal._write(header)
        yield journal
        os.fsync(file.fileno())
    finally:
        file.close()
        lock.release()


def read_journal(path: Path, kind: str, version: int) -> tuple[Record, dict[str, Record]]:
    """The header, and the records by id. A last line that was cut short is not a record."""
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
                    records.setdefault(value["id"], value)
                else:
                    raise LongficError(f"{path}, line {number} is not a record with an id. Delete that line to go on.")
    except OSError as error:
        raise LongficError(f"Cannot read {path}: {error.strerror}.") from None
    return header, records, length


def _checked_header(path: Path, header: object, kind: str, version: int) -> Record:
    if not isinstance(header, dict) or header.get("format") != kind:
        raise LongficError(f"{path} is not a {kind} file.")
    if header.get("version") != version:
        raise LongficError(
            f"{path} has version {header.get('version')} of its format, and this longfic reads {version}. "
            "Upgrade longfic."
        )
    return header
