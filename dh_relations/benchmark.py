"""What longfic's entry point finds."""

from pathlib import Path

from longfic.registry import Benchmark

BENCHMARK = Benchmark(
    name="dh_relations",
    summary="Analogies and odd one out among the people and places of novels.",
    folder=Path(__file__).parent,
    builder="dh_relations.builder:RelationsBuilder",
    systems="dh_relations.systems:own_system",
    task_code=("dh_relations.corpus",),
    verbs="dh_relations.verbs:app",
)
