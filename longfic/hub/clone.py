"""Building into a benchmark's own folder in a clone, so that `load_dataset("./gandalf", CONFIG)` works there."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from longfic.books.selection import Books
from longfic.errors import LongficError
from longfic.files.writing import write_text
from longfic.hub.card import WrittenConfig, yaml_configs
from longfic.hub.export import export
from longfic.options import Option
from longfic.registry import Benchmark

# git ignores both, and so the wheel has neither. `datasets` reads the second as if it were the card's header.
DATA, CONFIGS = "data", ".huggingface.yaml"


def folder_in_clone(benchmark: Benchmark) -> Path:
    """The benchmark's folder in the clone around the working directory, wherever the package is installed."""
    for root in (Path.cwd(), *Path.cwd().parents):
        folder = root / benchmark.folder.name
        if all(path.is_file() for path in (root / "pyproject.toml", root / "longfic/api.py", folder / "benchmark.py")):
            return folder
    raise LongficError(f"`out=` is needed, since this is not a clone of longfic with a folder {benchmark.folder.name}.")


def export_in_place(
    benchmark: Benchmark, folder: Path, books: Books | None, configs: Sequence[str], options: Mapping[str, Option]
) -> list[WrittenConfig]:
    """Write the Parquet files and the list of configs. The folder has its card and its lm-eval tasks already."""
    written = export(benchmark, folder / DATA, books, configs, options, data_only=True)
    listed = {"configs": yaml_configs(written, benchmark.builder_class.VERSION, f"{DATA}/")}
    write_text(folder / CONFIGS, yaml.safe_dump(listed, sort_keys=False, allow_unicode=True, width=120))
    return written
