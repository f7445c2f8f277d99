"""Notes and errors on standard error, with Python's arguments spelled as flags."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from longfic.progress import LOG, note

_ARGUMENT = re.compile(r"`([a-z_]+)=([^`]*)`")


def as_flags(message: str) -> str:
    """`limit=` becomes --limit, and `option={"gender": "swap"}` becomes --option gender=swap."""

    def flag(argument: re.Match[str]) -> str:
        value = argument[2].strip('"').removeprefix("True")
        if pair := re.fullmatch(r'\{"(\w+)": "?(.*?)"?\}', value):
            value = f"{pair[1]}={pair[2].lower() if pair[2] in ('True', 'False') else pair[2]}"
        return f"--{argument[1].replace('_', '-')} {value}".rstrip()

    return _ARGUMENT.sub(flag, message)


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(as_flags(record.getMessage()), file=sys.stderr, flush=True)


def print_notes() -> None:
    """From now on, print every note and line of progress."""
    LOG.handlers, LOG.propagate = [_Printer()], False
    LOG.setLevel(logging.INFO)


@contextmanager
def resumable(folder: Path | None) -> Iterator[None]:
    """On Ctrl-C, say where the work so far is kept."""
    try:
        yield
    except KeyboardInterrupt:
        note(f"Stopped. The answers so far are in {folder}, and the same command resumes." if folder else "Stopped.")
        raise SystemExit(130) from None
