"""Running and timing whole longfic commands, each of whose processes computes on one thread."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def line(title: str) -> Iterator[None]:
    """Print the time of the child processes that end within the block."""

    def now() -> tuple[float, float]:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime, time.perf_counter()

    before = now()
    yield
    cpu, wall = (end - start for start, end in zip(before, now(), strict=True))
    print(f"{title}: {cpu:.1f} s CPU, {wall:.1f} s wall", flush=True)


def command(*arguments: object, **environment: str) -> None:
    environment = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"} | environment
    words = [sys.executable, "-m", "longfic", *map(str, arguments)]
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
