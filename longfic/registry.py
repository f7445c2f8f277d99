"""The installed benchmarks, found in the `longfic.benchmarks` entry-point group."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from longfic.errors import LongficError

if TYPE_CHECKING:
    from longfic.data.builder import Builder
    from longfic.runs.task import Task


@dataclass(frozen=True)
class Benchmark:
    """Its parts are named as `module:attribute`, so that listing benchmarks imports nothing heavy."""

    name: str
    summary: str
    folder: Path  # Holds the card, README.md, and the lm-eval tasks, tasks/*.yaml.
    builder: str
    task: str
    verbs: str | None = None  # A typer app. `longfic --help` imports its module.
    commands: tuple[str, ...] = ()  # Functions that become verbs of `longfic` itself, imported likewise.

    @property
    def builder_class(self) -> type["Builder"]:
        return resolve_name(self.builder)

    @property
    def task_class(self) -> type["Task"]:
        return resolve_name(self.task)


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
