"""The `longfic` command. Its modules import anything heavy inside the verb that needs it."""

import atexit
import gc
import io
import sys
from collections.abc import Callable

from longfic.cli.notes import print_notes
from longfic.errors import LongficError
from longfic.progress import note, without_repeats


def main() -> None:
    # Imports and rows make millions of objects that last. At Python's default, the collector visits them often.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from longfic.cli.app import build_app

    run_app(build_app(), "longfic")


def run_app(app: Callable[..., object], name: str) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows would give a redirected stream its own code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    print_notes()
    try:
        with without_repeats():
            app(prog_name=name)
    except (LongficError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(1)
