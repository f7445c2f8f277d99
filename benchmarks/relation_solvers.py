"""Time both solvers against gensim's on the same vectors and questions, and check that the answers agree.

    python benchmarks/relation_solvers.py [--vectors FILE] [--memory] [--dimensions N]

The questions are the paper's for Harry Potter, or `classics` with --vectors. Without a file, the vectors are 60,000
random ones of 300 dimensions. Set OMP_NUM_THREADS=1 to compare on one core.
"""

import argparse
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from dh_relations import solve_analogies, solve_doesnt_match
from dh_relations.items import ANALOGY, DOESNT_MATCH, Item
from dh_relations.kinds import CONFIGS
from dh_relations.sets.question_files import format_questions
from dh_relations.sets.sources import shipped_set
from dh_relations.vectors.files import read_vectors


def random_vectors(terms: list[str], words: int, dimensions: int) -> KeyedVectors:
    random = np.random.default_rng(0)
    keys = [f"word{index}" for index in range(words)]
    for term, place in zip(terms, random.choice(words, len(terms), replace=False), strict=True):
        keys[place] = term
    vectors = KeyedVectors(dimensions)
    vectors.index_to_key, vectors.key_to_index = keys, {key: index for index, key in enumerate(keys)}
    vectors.vectors = random.standard_normal((words, dimensions), np.float32)
    return vectors


def timed(work: Callable[[], Any], rounds: int) -> tuple[Any, np.ndarray]:
    """The result, and the median CPU and wall seconds."""
    times = []
    for _ in range(rounds):
        cpu, wall = time.process_time(), time.perf_counter()
        result = work()
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    return result, np.median(times, axis=0)


def report(task: str, items: int, theirs: np.ndarray, ours: np.ndarray, differences: int) -> None:
    print(f"{task}: {items:,} items, {differences} answers differ")
    for clock, gensim, longfic in zip(("CPU", "wall"), theirs, ours, strict=True):
        print(f"  {clock:4} gensim {gensim:8.3f} s   longfic {longfic:7.4f} s   {gensim / longfic:6.1f} times faster")


def compare_analogies(vectors: KeyedVectors, items: list[Item]) -> None:
    triples = [item.terms for item in items]
    answers, ours = timed(lambda: solve_analogies(vectors, triples), 5)
    given = []
    most_similar = vectors.most_similar

    def recorded(**arguments: Any) -> Any:
        given.append((best := most_similar(**arguments))[0][0])
        return best

    vectors.most_similar = recorded  # gensim's evaluation keeps verdicts only, not its answers.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "questions.txt")).write_text("\n".join(format_questions(items)), "utf-8")
        _, theirs = timed(lambda: vectors.evaluate_word_analogies(str(path), case_insensitive=False), 1)
    report("analogies", len(items), theirs, ours, sum(a != b for a, b in zip(answers, given, strict=True)))


def compare_doesnt_match(vectors: KeyedVectors, items: list[Item]) -> None:
    lists = [list(item.terms) for item in items]
    answers, ours = timed(lambda: solve_doesnt_match(vectors, lists), 5)
    given, theirs = timed(lambda: [vectors.doesnt_match(terms) for terms in lists], 5)
    report("doesn't-match", len(items), theirs, ours, sum(a != b for a, b in zip(answers, given, strict=True)))


def measure_memory(dimensions: int, words: int = 2_000_000, terms: int = 3000) -> None:
    names = [f"term{index}" for index in range(terms)]
    vectors = random_vectors(names, words, dimensions)
    print(f"{words:,} words × {dimensions} ({vectors.vectors.nbytes / 1e6:,.0f} MB), {terms:,} distinct terms")
    for solve, size in ((solve_analogies, 3), (solve_doesnt_match, 4)):
        tracemalloc.start()
        solve(vectors, [names[start : start + size] for start in range(0, terms, size)])
        print(f"  {solve.__name__}: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at the peak beyond the vectors")
        tracemalloc.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vectors", type=Path, help="vectors trained on the classics corpus")
    parser.add_argument("--memory", action="store_true", help="measure memory at two million words instead")
    parser.add_argument("--dimensions", type=int, default=300, help="of the random vectors")
    options = parser.parse_args()
    if options.memory:
        return measure_memory(options.dimensions)
    series = "classics" if options.vectors else "hp"
    analogies, lists = (shipped_set(CONFIGS[f"{series}_{task}"]).items for task in (ANALOGY, DOESNT_MATCH))
    terms = sorted({term for item in (*analogies, *lists) for term in (*item.terms, item.answer)})
    vectors = read_vectors(options.vectors) if options.vectors else random_vectors(terms, 60_000, options.dimensions)
    vectors.fill_norms()
    print(f"{len(vectors):,} words × {vectors.vector_size}")
    compare_analogies(vectors, analogies)
    compare_doesnt_match(vectors, lists)


if __name__ == "__main__":
    main()
