"""CPU time and peak memory of `longfic longspan_qa rank` on random verdicts about 50 systems. Runs on Linux.

python benchmarks/rank_memory.py --verdicts 10000000
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verdicts", type=int, default=1_000_000)
    parser.add_argument("--questions", type=int, default=2000)
    parser.add_argument("--judges", type=int, default=1)
    parser.add_argument("--column", choices=("judge", "rater"), default="judge")
    parser.add_argument("--rounds", default="1000")
    settings = parser.parse_args()
    draw = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "verdicts.csv")
        with path.open("w") as file:
            file.write(f"question_id,system_a,system_b,verdict,{settings.column}\n")
            for _ in range(settings.verdicts):
                a, b = draw.sample(range(50), 2)
                question, judge = draw.randrange(settings.questions), draw.randrange(settings.judges)
                file.write(f"{question},s{a},s{b},{draw.choice('ab')},j{judge}\n")
        command = [sys.executable, "-m", "longfic", "longspan_qa", "rank", str(path), "--rounds", settings.rounds]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{used.ru_utime + used.ru_stime:.0f} s of CPU, {used.ru_maxrss * 1024 / 1e9:.2f} GB at the peak")


if __name__ == "__main__":
    main()
