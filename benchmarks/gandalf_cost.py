"""Time and memory of a cold GANDALF build and of TF-IDF over it, at several numbers of books.

    LONGFIC_MIRROR=... python benchmarks/gandalf_cost.py [--jobs 2]

The peer for TF-IDF is the plain way to write it: scikit-learn's index made again for every question.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from sklearn.feature_extraction.text import TfidfVectorizer

import longfic
from gandalf.baselines import tfidf
from longfic.books.catalog import CASTS
from longfic.files.digests import shuffled


def measure(arguments: list[str], folder: str) -> tuple[float, float]:
    """Seconds, and the peak of all its processes' resident memory together, in GB."""
    start, peak = time.perf_counter(), 0
    environment = os.environ | {"LONGFIC_CACHE": f"{folder}/cache"}
    command = [sys.executable, "-m", "longfic", *arguments]
    with psutil.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"longfic {' '.join(arguments[:2])} failed")
    return time.perf_counter() - start, peak / 1e9


def against_the_plain_way(book: str = "1342", sample: int = 10) -> None:
    rows, text = (
        longfic.load("gandalf", "Desc2Name", split="test", books=[book]).to_list(),
        longfic.read_book(book).text,
    )
    start = time.perf_counter()
    tfidf(rows, text, 0)
    ours = (time.perf_counter() - start) / len(rows)
    start = time.perf_counter()
    for row in rows[:sample]:
        vectorizer = TfidfVectorizer()
        index = vectorizer.fit_transform(text.split("\n\n"))
        (vectorizer.transform([f"{row['question']} {choice}" for choice in row["choices"]]) @ index.T).max(axis=1)
    plain = (time.perf_counter() - start) / sample
    print(f"TF-IDF on book {book}: {1000 * ours:.1f} ms a question, {plain / ours:.0f} times faster than the plain way")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", default="2")
    jobs = parser.parse_args().jobs
    books = shuffled(path.stem for path in CASTS.glob("*.toml"))
    print("books  fetched  MB of text  build s   GB  TF-IDF s   GB")
    for count in (2, len(books) // 4, len(books)):
        with TemporaryDirectory() as folder:
            chosen = ["gandalf", "--books", ",".join(books[:count]), "--jobs", jobs]
            build = measure(["build", *chosen, "--out", f"{folder}/data"], folder)
            score = measure(["run", *chosen, "--model", "tfidf", "--out", f"{folder}/runs"], folder)
            sizes = [path.stat().st_size for path in Path(folder, "cache/sources").iterdir() if not path.suffix]
        figures = f"{build[0]:7.0f} {build[1]:4.1f} {score[0]:9.0f} {score[1]:4.1f}"
        print(f"{count:5} {len(sizes):8} {sum(sizes) / 1e6:11.0f}  {figures}", flush=True)
    against_the_plain_way()


if __name__ == "__main__":
    main()
