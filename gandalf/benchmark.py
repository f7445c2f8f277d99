"""What longfic's entry point finds."""

from pathlib import Path

from longfic.registry import Benchmark

BENCHMARK = Benchmark(
    name="gandalf",
    summary="Match a novel's characters with their descriptions, also under new names.",
    folder=Path(__file__).parent,
    builder="gandalf.builder:Gandalf",
    verbs="gandalf.verbs:app",
    commands=("gandalf.verbs:cast",),
)
