"""An export's lm-eval tasks, which read the export's own Parquet files."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from longfic.hub.card import WrittenConfig
from longfic.hub.copying import copy_code, flat_name
from longfic.hub.joining import join_modules
from longfic.registry import Benchmark

_BASE = "longfic.harness.exported"
_EXCERPTS = ("longfic.books.passages.context", "Excerpts")
_LETTER_ANSWER = ("longfic.models.outputs", "letter_answer")
# All of longfic that an export may carry, beside the modules of the benchmark's tasks and its `task_code`.
SHARED_CODE = (
    _BASE,
    "longfic.books.book",
    "longfic.books.passages.context",
    "longfic.books.passages.retrieval",
    "longfic.errors",
    "longfic.files.digests",
    "longfic.harness.reader",
    "longfic.harness.task",
    "longfic.models.letters",
    "longfic.models.outputs",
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
    EXCERPTS = {excerpts}
    LETTER_ANSWER = {letter_answer}
'''


def write_tasks(benchmark: Benchmark, configs: Sequence[WrittenConfig], folder: Path) -> None:
    """Copy the benchmark's task files for the configs that have rows to score, with the code that they run."""
    written = {config.name: config for config in configs}
    files, classes = {}, {}
    for path in sorted((benchmark.folder / "tasks").glob("*.yaml")):
        if path.stem.endswith("_letter") and not benchmark.exports_letters:
            continue
        text = path.read_text("utf-8")
        config, split = (re.search(rf"^{key}: (\S+)", text, re.MULTILINE) for key in ("dataset_name", "test_split"))
        splits = [each.name for each in written[config[1]].splits] if config and config[1] in written else []
        if config and (split[1] if split else "test") in splits:
            files[path.name] = re.sub(r"^class: .*", "class: !function exported.Task", text, flags=re.MULTILINE)
            module, _, name = benchmark.task_name(config[1]).partition(":")
            classes[config[1]] = (module, name)
    if not files:
        return
    for path in sorted((benchmark.folder / "tasks").glob("*.yaml")):
        group = yaml.safe_load(text) if (text := path.read_text("utf-8")).startswith("group:") else {"task": []}
        # A group has those of its tasks that the export has.
        if tasks := [task for task in group["task"] if f"{task}.yaml" in files]:
            files[path.name] = yaml.safe_dump(group | {"task": tasks}, sort_keys=False)
    texts = {config: written[config].spec.texts for config in classes}
    package, wanted = f"{benchmark.name}_task_code", sorted({(_BASE, "ExportedTask"), *classes.values()})
    if has_books := any(written[config].spec.is_about_books for config in classes):
        wanted.append(_EXCERPTS)
    if benchmark.exports_letters:
        wanted.append(_LETTER_ANSWER)
    allowed = {*SHARED_CODE, *benchmark.task_code, *(module for module, _ in wanted)}
    copy_code(wanted, folder / "tasks" / package, allowed)
    join_modules(folder / "tasks" / package, set(map(flat_name, SHARED_CODE)), "shared")
    homes = [("shared" if module in SHARED_CODE else flat_name(module), name) for module, name in wanted]
    files[f"{package}/__init__.py"] = '"""Copied from longfic."""\n'
    files["exported.py"] = _LOADER.format(
        imports="\n".join(f"from {package}.{module} import {name}" for module, name in homes),
        tasks=", ".join(f"{config!r}: {name}" for config, (_, name) in classes.items()),
        version=benchmark.builder_class.VERSION,
        texts=texts,
        excerpts=_EXCERPTS[1] if has_books else None,
        letter_answer=_LETTER_ANSWER[1] if benchmark.exports_letters else None,
    )
    for name, text in files.items():
        (folder / "tasks" / name).write_text(text, "utf-8", newline="\n")
