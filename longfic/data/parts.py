"""A part is one book's rows: the unit that is cached, and that a worker builds."""

import gc
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from pydantic_core import to_json

from longfic.books.selection import Chosen
from longfic.data.recipe import code_digest
from longfic.files.cache import cache_dir
from longfic.files.digests import digest, file_digest
from longfic.files.sources import Source
from longfic.files.writing import replacing
from longfic.progress import progress
from longfic.workers import spread_if_slow

Row = dict[str, Any]
Tables = Mapping[tuple[str, str], Sequence[Row]]  # By config and split.


@dataclass(frozen=True, eq=False)
class Part:
    """A function and its arguments. `make(*arguments)` gives the rows of any configs and splits that share its work.

    `make` is a module's function. Its arguments are all that it depends on, beside its package's files: JSON values,
    and `Chosen`, `Source` and `Path`, which count by their content.
    """

    make: Callable[..., Tables]
    arguments: tuple[object, ...]
    book_id: str | None = None  # If its rows are one known book's. That book's text is then built only when read.
    splits: tuple[str, ...] = ()  # If it is known which splits its rows can be in. Other splits then do not build it.

    @cached_property
    def key(self) -> str:
        return digest(code_digest(self.make), self.make.__module__, self.make.__name__, _content(self.arguments))

    @property
    def _path(self) -> Path:
        return cache_dir("parts", f"{self.key}.zip")

    @property
    def is_built(self) -> bool:
        return self._path.is_file()

    def rows(self, config: str, split: str | None = None) -> list[Row]:
        """One split's rows, or those of all splits. A missing or damaged file is built again."""
        try:
            return self._read(config, split)
        except (OSError, BadZipFile, ValueError, NotImplementedError):
            self._store(self.make(*self.arguments))
            return self._read(config, split)

    def splits_of(self, config: str) -> list[str]:
        """Those that a built part has, without reading their rows."""
        try:
            with ZipFile(self._path) as archive:
                return _splits_in(archive, config)
        except (OSError, BadZipFile):  # Missing or damaged, so no run has taken its rows.
            return []

    def _read(self, config: str, split: str | None) -> list[Row]:
        with ZipFile(self._path) as archive:
            wanted = [each for each in _splits_in(archive, config) if split in (None, each)]
            return [row for each in wanted for row in json.loads(archive.read(f"{config}/{each}"))]

    def _store(self, tables: Tables) -> None:
        with replacing(self._path, "LONGFIC_CACHE moves the cache.") as scratch, ZipFile(scratch, "w") as archive:
            for (config, split), rows in tables.items():
                archive.writestr(f"{config}/{split}", to_json(rows))


def _splits_in(archive: ZipFile, config: str) -> list[str]:
    return [name.removeprefix(f"{config}/") for name in archive.namelist() if name.startswith(f"{config}/")]


def prepare(parts: Sequence[Part], description: str) -> None:
    """Build the parts that are not cached. One book's parts are built together, so that they can share their work."""
    books: dict[str, dict[str, Part]] = {}
    for part in parts:
        books.setdefault(part.book_id or part.key, {})[part.key] = part
    missing = [own for each in books.values() if (own := [part for part in each.values() if not part.is_built])]
    with progress(description, len(books), done=len(books) - len(missing), unit="book") as advance:
        for index, built in spread_if_slow(_make_all, missing):
            for part, tables in zip(missing[index], built, strict=True):
                part._store(tables)
            advance(1)


def _make_all(parts: Sequence[Part]) -> list[Tables]:
    """A book makes a million small tuples and few cycles, so the garbage collector waits until it is done."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        return [part.make(*part.arguments) for part in parts]
    finally:
        if was_on:
            gc.enable()


def _content(value: object) -> object:
    if isinstance(value, tuple | list):
        return [_content(item) for item in value]
    if isinstance(value, Chosen):
        return value.fingerprint()
    if isinstance(value, Source):
        return value.sha256
    return [value.name, file_digest(value)] if isinstance(value, Path) else value
