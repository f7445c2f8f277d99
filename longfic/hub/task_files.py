"""An export's lm-eval tasks, which read the export's own Parquet files."""

import re
from collections.abc import Sequence
from pathlib import Path
from pkgutil import iter_modules

from longfic.hub.card import WrittenConfig
from longfic.hub.copying import copy_modules, flat_name
from longfic.models import local
from longfic.registry import Benchmark

_BASE = "longfic.harness.exported"
_LOADER = '''"""The class that the task files name. It reads the data set in the folder above."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))

from {package}.{base} import ExportedTask
from {package}.{module} import {task}


class Task(ExportedTask):
    FOLDER = Path(__file__).parent.parent
    TASK = {task}
    DATA_VERSION = {version!r}
    TEXTS = {texts!r}
'''


def write_tasks(benchmark: Benchmark, configs: Sequence[WrittenConfig], folder: Path) -> None:
    texts = {config.name: config.spec.texts for config in configs}
    testable = {config.name for config in configs if any(split.name == "test" for split in config.splits)}
    module, _, task = benchmark.task.partition(":")
    package, tasks = f"{benchmark.name}_task_code", folder / "tasks"
    # The local back end gives a model's tokenizer and window, and imports its own modules late.
    back_end = [local.__name__, *(f"{local.__name__}.{each.name}" for each in iter_modules(local.__path__))]
    copy_modules([_BASE, module, *back_end], tasks / package)
    (tasks / package / "__init__.py").write_text('"""Copied from longfic."""\n', newline="\n")
    names = {"package": package, "base": flat_name(_BASE), "module": flat_name(module), "task": task}
    loader = _LOADER.format(**names, version=benchmark.builder_class.VERSION, texts=texts)
    (tasks / "exported.py").write_text(loader, "utf-8", newline="\n")
    for path in sorted((benchmark.folder / "tasks").glob("*.yaml")):
        text = path.read_text("utf-8")
        if (config := re.search(r"^dataset_name: (\S+)", text, re.MULTILINE)) and config[1] in testable:
            text = re.sub(r"^class: .*", "class: !function exported.Task", text, flags=re.MULTILINE)
            (tasks / path.name).write_text(text, "utf-8", newline="\n")
