"""A part is one book's rows: the unit that is cached, and that a worker builds."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

from longfic.books.selection import Chosen
from longfic.errors import LongficError
from longfic.files.cache import cache_dir
from longfic.files.digests import digest, file_digest
from longfic.files.sources import Source
from longfic.progress import progress
from longfic.workers import spread

Row = dict[str, Any]
Tables = Mapping[tuple[str, str], Sequence[Row]]  # By config and split.

_SHARED_RECIPE = ("books", "catalog", "data/parts.py", "files")


@dataclass(frozen=True)
class Part:
    """`make(*arguments)` gives the rows of any configs and splits that share its work.

    `make` is a module's function. Its arguments are all that it depends on, beside its package's code and `.tsv` files:
    JSON values, and `Chosen`, `Source` and `Path`, which count by their content.
    """

    make: Callable[..., Tables]
    arguments: tuple[object, ...]

    @cached_property
    def key(self) -> str:
        recipe = _recipe(self.make.__module__.partition(".")[0])
        return digest(recipe, self.make.__module__, self.make.__name__, _content(self.arguments))

    @property
    def _path(self) -> Path:
        return cache_dir("parts", f"{self.key}.zip")

    def rows(self, config: str, split: str) -> list[Row]:
        try:
            return self._read(f"{config}/{split}")
        except (FileNotFoundError, BadZipFile):
            self._store(_make(self))
            return self._read(f"{config}/{split}")

    def _read(self, table: str) -> list[Row]:
        with ZipFile(self._path) as archive:
            return json.loads(archive.read(table)) if table in archive.namelist() else []

    def _store(self, tables: Tables) -> None:
        partial = self._path.with_suffix(f".{uuid4().hex}.part")
        try:
            partial.parent.mkdir(parents=True, exist_ok=True)
            with ZipFile(partial, "w") as archive:
                for (config, split), rows in tables.items():
                    archive.writestr(f"{config}/{split}", json.dumps(rows, ensure_ascii=False))
            partial.replace(self._path)
        except OSError as error:
            raise LongficError(f"Cannot write to {partial.parent}: {error.strerror}. LONGFIC_CACHE moves it.") from None
        finally:
            if os.path.lexists(partial):
                partial.unlink()


def prepare(parts: Sequence[Part], description: str) -> None:
    """Build the parts that are not cached."""
    missing = [part for part in parts if not part._path.is_file()]
    with progress(description, len(parts), done=len(parts) - len(missing), unit="book") as advance:
        for index, tables in spread(_make, missing):
            missing[index]._store(tables)
            advance(1)


def _make(part: Part) -> Tables:
    return part.make(*part.arguments)


def _content(value: object) -> object:
    if isinstance(value, tuple | list):
        return [_content(item) for item in value]
    if isinstance(value, Chosen):
        return value.fingerprint()
    if isinstance(value, Source):
        return value.sha256
    return [value.name, file_digest(value)] if isinstance(value, Path) else value


@cache
def _recipe(package: str) -> str:
    """Changes with any code or manifest that rows can depend on."""
    origin = Path(import_module(package).__file__ or "")
    places = [origin.parent if origin.stem == "__init__" else origin]
    places += [Path(__file__).parent.parent / name for name in _SHARED_RECIPE]
    files = (path for place in places for path in (sorted(place.rglob("*")) if place.is_dir() else [place]))
    return digest([file_digest(path) for path in files if path.suffix in (".py", ".tsv")])
