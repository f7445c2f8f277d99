"""Notes and progress for the user. Both go through the logger `longfic`, but for a bar on a terminal."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

LOG = logging.getLogger("longfic")
_QUIET_SECONDS = 1.0
_LOG_SECONDS = 15.0
_ONCE: ContextVar[Callable[[str], None] | None] = ContextVar("once", default=None)


def note(message: str) -> None:
    """Tell the user something that does not stop the work. Python shows it unless logging is set up otherwise."""
    LOG.warning(message)


def note_once(message: str) -> None:
    """A note on something that one command may come upon many times, such as a file that it reads again."""
    (_ONCE.get() or note)(message)


@contextmanager
def without_repeats() -> Iterator[None]:
    """One command, or one call of the API. Within it, `note_once` says each message only the first time."""
    said: set[str] = set()

    def say(message: str) -> None:
        if message not in said:
            said.add(message)
            note(message)

    with passing_notes(_ONCE.get() or say):
        yield


@contextmanager
def passing_notes(take: Callable[[str], None]) -> Iterator[None]:
    """Within this, `note_once` hands its messages to `take`."""
    token = _ONCE.set(take)
    try:
        yield
    finally:
        _ONCE.reset(token)


@contextmanager
def progress(
    description: str, total: int | None, *, done: int = 0, unit: str = "it"
) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar by some steps. Work that ends within a second shows nothing.

    Where standard error is a log rather than a terminal, a plain line is logged now and then, as INFO.
    """
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(
            desc=description,
            total=total,
            initial=done,
            unit=unit,
            unit_scale=unit == "B",
            delay=_QUIET_SECONDS,
            leave=False,
        ) as bar:
            yield bar.update
        return

    due = time.monotonic() + _QUIET_SECONDS

    def advance(steps: int) -> None:
        nonlocal done, due
        done += steps
        if time.monotonic() >= due:
            LOG.info(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))
            due = time.monotonic() + _LOG_SECONDS

    yield advance
