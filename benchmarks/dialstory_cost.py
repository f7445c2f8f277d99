"""Time `longfic run` on each test split, from an empty cache. With LONGFIC_MIRROR set, no download is timed."""

import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory
from typing import Any

SYSTEMS = {"DialGen": "retrieval", "DialSpk": "ranker", "DialGen-zh": "retrieval", "DialSpk-zh": "ranker"}


def timed(*arguments: str, **settings: Any) -> tuple[float, float]:
    """The seconds of CPU, and on the clock, that a longfic command takes."""
    before, start = os.times(), time.perf_counter()
    subprocess.run([sys.executable, "-m", "longfic", *arguments], check=True, **settings)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), time.perf_counter() - start


if __name__ == "__main__":
    for config, model in SYSTEMS.items():
        with TemporaryDirectory() as folder:
            command = ("run", "dialstory", "--config", config, "--model", model, "--out", f"{folder}/runs")
            cpu, clock = timed(*command, env=os.environ | {"LONGFIC_CACHE": folder}, capture_output=True)
        print(f"{config}: {cpu:.0f} s of CPU, {clock:.0f} s on the clock")
