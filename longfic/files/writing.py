"""Writing a file so that it is either whole or as it was."""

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
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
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
