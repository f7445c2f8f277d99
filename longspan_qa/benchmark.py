"""What longfic's entry point finds."""

from pathlib import Path

from longfic.registry import Benchmark

QUESTIONS = Path(__file__).with_name("questions")

BENCHMARK = Benchmark(
    name="longspan_qa",
    summary="Answer questions that span a whole book, judge the answers side by side, and rank the systems.",
    folder=Path(__file__).parent,
    builder="longspan_qa.builder:LongspanQa",
    task_code=("longfic.stats.overlap",),
    exports_letters=False,
    verbs="longspan_qa.verbs:app",
)
