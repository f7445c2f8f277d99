"""An export's lm-eval tasks, which read the export's own Parquet files."""

import re
from collections.abc import Sequence
from pathlib import Path

from longfic.hub.card import WrittenConfig
from longfic.hub.copying import copy_code, flat_name
from longfic.registry import Benchmark

_BASE = "longfic.harness.exported"
# All of longfic that an export may carry, beside the modules of the benchmark's tasks and its `task_code`.
SHARED_CODE = (
    _BASE,
    "longfic.books.book",
    "longfic.books.passages.context",
    "longfic.books.passages.retrieval",
    "longfic.errors",
    "longfic.files.digests",
    "longfic.harness.task",
    "longfic.harness.windows",
    "longfic.models.letters",
    "longfic.models.local.architectures",
    "longfic.models.protocols",
    "longfic.models.thinking",
    "longfic.models.tokens",
    "longfic.runs.choices",
    "longfic.runs.prompts",
    "longfic.runs.task",
)
_LOADER = '''"""The class that the task files name. It reads the data set in the folder above."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))

{imports}


class Task(ExportedTask):
    FOLDER = Path(__file__).parent.parent
    TASKS = {{{tasks}}}
    DATA_VERSION = {version!r}
    TEXTS = {texts!r}
'''


def write_tasks(benchmark: Benchmark, configs: Sequence[WrittenConfig], folder: Path) -> None:
    """Copy the benchmark's task files for the configs that have rows to score, with the code that they run."""
    written = {config.name: config for config in configs}
    files, classes = {}, {}
    for path in sorted((benchmark.folder / "tasks").glob("*.yaml")):
        text = path.read_text("utf-8")
        config, split = (re.search(rf"^{key}: (\S+)", text, re.MULTILINE) for key in ("dataset_name", "test_split"))
        splits = [each.name for each in written[config[1]].splits] if config and config[1] in written else []
        if config and (split[1] if split else "test") in splits:
            files[path.name] = re.sub(r"^class: .*", "class: !function exported.Task", text, flags=re.MULTILINE)
            module, _, name = benchmark.task_name(config[1]).partition(":")
            classes[config[1]] = (module, name)
    if not files:
        return
    package, wanted = f"{benchmark.name}_task_code", sorted({(_BASE, "ExportedTask"), *classes.values()})
    allowed = {*SHARED_CODE, *benchmark.task_code, *(module for module, _ in wanted)}
    copy_code(wanted, folder / "tasks" / package, allowed)
    files[f"{package}/__init__.py"] = '"""Copied from longfic."""\n'
    files["exported.py"] = _LOADER.format(
        imports="\n".join(f"from {package}.{flat_name(module)} import {name}" for module, name in wanted),
        tasks=", ".join(f"{config!r}: {name}" for config, (_, name) in classes.items()),
        version=benchmark.builder_class.VERSION,
        texts={config: written[config].spec.texts for config in classes},
    )
    for name, text in files.items():
        (folder / "tasks" / name).write_text(text, "utf-8", newline="\n")
