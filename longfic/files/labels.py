"""Label files (casts, questions) are TOML that people type. This reads their fields and names what is wrong."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.text import read_text

# The largest shipped file has under 30 kB.
MAX_BYTES = 2_000_000


@dataclass(frozen=True)
class Table:
    where: str
    values: dict[str, Any]

    def error(self, problem: str) -> LongficError:
        return LongficError(f"{self.where}: {problem}.")

    def text(self, key: str, default: str | None = None) -> str:
        if key not in self.values and default is not None:
            return default
        value = self.values.get(key)
        if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
            raise self.error(f'needs {key} = "some text"')
        return " ".join(str(value).split())

    def choice(self, key: str, options: Collection[str]) -> str:
        value = self.text(key).lower()
        if value not in options:
            raise self.error(f"{key} is {value!r}, but must be one of {', '.join(options)}")
        return value

    def flag(self, key: str) -> bool:
        value = self.values.get(key, False)
        if not isinstance(value, bool):
            raise self.error(f"{key} must be true or false")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of strings, or one string alone."""
        return tuple(Table(self.where, {key: item}).text(key) for item in self.items(key))

    def items(self, key: str) -> list[Any]:
        value = self.values.get(key, [])
        return value if isinstance(value, list) else [value]

    def named_tables(self, key: str, known: Collection[str]) -> dict[str, "Table"]:
        """The sections `[key.NAME]`, by name."""
        sections = self.values.get(key)
        if not isinstance(sections, dict) or not sections:
            raise self.error(f"needs sections that start with [{key}.ID]")
        return {name: table(f"{self.where}, {key}.{name}", values, known) for name, values in sections.items()}


def table(where: str, values: object, known: Collection[str]) -> Table:
    if not isinstance(values, dict):
        raise LongficError(f"{where}: expected a table with the keys {', '.join(known)}.")
    result = Table(where, {key.lower(): value for key, value in values.items()})
    if len(result.values) < len(values):
        raise result.error("a key stands twice, in different letter case")
    for key in result.values:
        if key not in known:
            raise result.error(f"unknown key {key!r}; use {' or '.join(get_close_matches(key, known, 1) or known)}")
    return result


def read_labels(path: Path, version: int, known: Collection[str]) -> Table:
    try:
        values = tomllib.loads(read_text(path, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise LongficError(f"{path} is not valid TOML: {error}.") from None
    found = next((value for key, value in values.items() if key.lower() == "format"), None)
    if found is None:
        raise LongficError(f"{path}: the first line must be format = {version}.")
    if str(found) != str(version):
        raise LongficError(f"{path} has format {found}, and this longfic reads format {version}. Upgrade longfic.")
    return table(str(path), values, ["format", *known])
