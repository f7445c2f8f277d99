"""What longfic's entry point finds."""

from pathlib import Path

from longfic.registry import Benchmark

BENCHMARK = Benchmark(
    name="dialstory",
    summary="Write the masked turns of a story's dialogue, or say who speaks, in English and Chinese.",
    folder=Path(__file__).parent,
    builder="dialstory.builder:DialStory",
    systems="dialstory.learned.trained:trained_system",
    task_code=("dialstory.masks", "dialstory.prompts", "longfic.stats.dialogue"),
    verbs="dialstory.verbs:app",
)
