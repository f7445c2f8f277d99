"""What a run that names no benchmark does."""

from collections.abc import Mapping
from dataclasses import replace

from longfic.books.passages.context import read_policy
from longfic.books.selection import Books
from longfic.errors import NoRows
from longfic.options import Option
from longfic.progress import note
from longfic.registry import benchmarks
from longfic.runs.questions import Questions, open_configs
from longfic.runs.running import open_system
from longfic.runs.standard import BENCHMARK
from longfic.runs.systems import Settings, System


def open_demo(split: str, books: Books, options: Mapping[str, Option], limit: int | None) -> list[Questions]:
    """The questions of every benchmark's configs that are marked `in_demo`, GANDALF's first."""
    found = []
    for benchmark in sorted(benchmarks().values(), key=lambda each: each.name != BENCHMARK):
        try:
            if demo := [name for name, spec in benchmark.builder_class.CONFIGS.items() if spec.in_demo]:
                found += open_configs(benchmark, demo, split, books, options, limit)
        except NoRows as error:
            note(f"{benchmark.name} is left out. {error}")
    return found


def demo_systems(questions: Questions, settings: Settings) -> list[System]:
    """The baselines to show on the built-in story. A context in the settings takes the place of theirs."""
    chosen = [(name, settings.context or (read_policy(own) if own else None)) for name, own in questions.task.demo]
    return [open_system(name, questions, replace(settings, context=policy)) for name, policy in dict.fromkeys(chosen)]
