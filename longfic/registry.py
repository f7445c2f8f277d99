"""The installed benchmarks, found in the `longfic.benchmarks` entry-point group."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from longfic.errors import LongficError


@dataclass(frozen=True)
class Benchmark:
    """What a benchmark declares. Code is named as `module:attribute`, so that listing them imports nothing heavy."""

    name: str
    summary: str
    folder: Path  # Holds the card, README.md, and the lm-eval tasks, tasks/*.yaml.
    builder: str  # A `Builder`.
    task: str = ""  # The `Task` of the configs that name none of their own.
    systems: str | None = None  # A function from spec, task and settings to a `System` of its own, or None.
    verbs: str | None = None  # A typer app. `longfic --help` imports its module.
    commands: tuple[str, ...] = ()  # Functions that become verbs of `longfic` itself, imported likewise.
    task_code: tuple[str, ...] = ()  # Further modules that its tasks ask with. An export carries what they use.
    exports_letters: bool = True  # Whether an export has the `_letter` tasks, and the code that reads their replies.

    @property
    def builder_class(self) -> Any:
        return resolve_name(self.builder)

    def task_name(self, config: str) -> str:
        """The config's task, as `module:attribute`."""
        configs = self.builder_class.CONFIGS
        if name := configs[pick(f"{self.name} config", config, configs)].task or self.task:
            return name
        raise LongficError(f"{self.name} {config} names no task, so it can be loaded but not run.")

    def open_task(self, config: str) -> Any:
        return resolve_name(self.task_name(config))(config)


@cache
def benchmarks() -> dict[str, Benchmark]:
    found = (entry.load() for entry in entry_points(group="longfic.benchmarks"))
    return {each.name: each for each in sorted(found, key=lambda each: each.name)}


def find_benchmark(name: str) -> Benchmark:
    return benchmarks()[pick("benchmark", name, benchmarks())]


def pick(kind: str, typed: str, names: Iterable[str]) -> str:
    """The name that was meant, whatever the letter case and whether typed with - or _."""
    known = {name.lower().replace("-", "_"): name for name in names}
    found = known.get(str(typed).strip().lower().replace("-", "_"))
    if found is None:
        raise LongficError(f"There is no {kind} {typed!r}. Choose one of: {', '.join(known.values()) or '(none)'}.")
    return found


def tasks_path(benchmark: str) -> str:
    """The folder of a benchmark's lm-eval tasks, for `include_path`."""
    return str(find_benchmark(benchmark).folder / "tasks")
