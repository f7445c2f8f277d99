"""An export's card: the benchmark's README.md, with examples, configs and sizes filled in from the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from longfic.data.builder import Config
from longfic.files.digests import digest
from longfic.hub.usage import usage
from longfic.options import Option
from longfic.registry import Benchmark

USAGE, SIZES = "<!-- usage -->", "<!-- sizes -->"
_TASKS = """
## lm-eval without longfic

`tasks/` holds task files and the code they run. From a copy of this folder (`hf download REPO --repo-type dataset
--local-dir FOLDER`; lm-eval cannot follow the links in the Hub's cache), run `lm_eval --include_path FOLDER/tasks
--tasks NAME`, where NAME is a task file's name. `--metadata` takes a JSON object with `context`, `books`, `split` and
`limit`.
"""


@dataclass(frozen=True)
class WrittenSplit:
    name: str
    files: tuple[str, ...]
    rows: int
    books: frozenset[str]
    digest: str


@dataclass(frozen=True)
class WrittenConfig:
    name: str
    spec: Config
    options: Mapping[str, Option]
    splits: tuple[WrittenSplit, ...]


def write_card(
    benchmark: Benchmark,
    configs: Sequence[WrittenConfig],
    withheld: Mapping[str, Sequence[str]],
    folder: Path,
    address: str | None,
) -> None:
    """`address` is the repo on the Hub that the examples name. Without it, they read the card's own folder."""
    source, plain = benchmark.folder / "README.md", f"# {benchmark.name}\n\n{benchmark.summary}\n\n{USAGE}\n\n{SIZES}\n"
    text = source.read_text("utf-8") if source.is_file() else plain
    _, header, body = text.split("---\n", 2) if text.startswith("---\n") else ("", "{}", text)
    version = benchmark.builder_class.VERSION
    metadata = yaml.safe_load(header) | {"configs": yaml_configs(configs, version)}
    header = yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True, width=120)
    splits = {config.name: [split.name for split in config.splits] for config in configs}
    body = body.replace(USAGE, usage(benchmark, splits, address))
    body = body.replace(SIZES, _sizes(configs, version) + _withheld(benchmark.name, withheld))
    card = f"---\n{header}---\n{body}{_TASKS if (folder / 'tasks').is_dir() else ''}"
    (folder / "README.md").write_text(card, "utf-8", newline="\n")


def yaml_configs(configs: Sequence[WrittenConfig], version: str, prefix: str = "") -> list[dict[str, object]]:
    """The `configs` that `load_dataset` reads. `prefix` leads from the YAML's folder to the export's."""
    entries: list[dict[str, object]] = []
    for config in configs:
        # load_dataset keys its cache on this YAML and not on the files, so the YAML must change when they do.
        content = digest([split.digest for split in config.splits])[:16]
        description = f"{config.spec.description} Data version {version}, content {content}."
        files = [{"split": split.name, "path": [prefix + name for name in split.files]} for split in config.splits]
        entries.append({"config_name": config.name, "description": description, "data_files": files})
    return entries


def _sizes(configs: Sequence[WrittenConfig], version: str) -> str:
    lines = [f"Data version {version}.", "", "| Config | Books | Rows by split |", "|---|---|---|"]
    for config in configs:
        books = frozenset().union(*(split.books for split in config.splits))
        rows = ", ".join(f"`{split.name}` {split.rows:,}" for split in config.splits)
        lines.append(f"| `{config.name}` | {len(books) or ''} | {rows} |")
    changed = {
        name: Path(value).name if isinstance(value, str) else value  # A path says nothing to the card's readers.
        for config in configs
        for name, value in config.options.items()
        if value != config.spec.options.get(name, 0)
    }
    if changed:
        lines += ["", "Built with " + ", ".join(f"`{name}={value}`" for name, value in changed.items()) + "."]
    return "\n".join(lines)


def _withheld(benchmark: str, splits: Mapping[str, Sequence[str]]) -> str:
    if not splits:
        return ""
    listed = "".join(f"- `{config}`: {', '.join(names)}\n" for config, names in splits.items())
    return (
        f"\n\nThese splits are left out, because their sources state no licence:\n\n{listed}\n"
        f"To build them for your own use, install longfic and run `longfic build {benchmark} --out FOLDER`."
    )
