"""Writing a file so that it is either whole or as it was."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copymode
from uuid import uuid4

from longfic.errors import LongficError


@contextmanager
def replacing(path: Path, advice: str = "") -> Iterator[Path]:
    """Yield a scratch path to write, which takes the place of `path` if the block ends well. Folders are made."""
    target = path.resolve()  # A link stays a link.
    scratch = target.with_name(f".{uuid4().hex}.part{target.suffix}")
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):  # A device or a pipe, such as /dev/stdout.
            yield path
            return
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())  # Some disks report only now that they are full.
        if target.exists():
            copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        raise LongficError(f"Cannot write {path}: {error.strerror or error}. {advice}".rstrip()) from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str, advice: str = "") -> None:
    """Write UTF-8 with Unix line ends, all or nothing."""
    with replacing(path, advice) as scratch:
        scratch.write_text(text, "utf-8", "backslashreplace", newline="\n")


def refuse_overwriting(path: Path) -> None:
    """Stop if a file that people edit is there already. An empty file holds nobody's work."""
    if path.is_file() and path.stat().st_size:
        raise LongficError(f"{path} exists, and may hold somebody's work. Choose another name, or move it.")
