"""Hashes in place of random numbers and timestamps: the same on every machine and in every release of Python."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from longfic.errors import LongficError

Item = TypeVar("Item")


def digest(*values: object) -> str:
    """SHA-256 of values that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise LongficError(f"Cannot read {path}: {error.strerror}.") from None


def draw(count: int, *seed: object) -> int:
    """A number from 0 to `count` - 1."""
    return int(digest(*seed), 16) % count


def shuffled(items: Iterable[Item], *seed: object, key: Callable[[Item], str] = str) -> list[Item]:
    """A random order in which adding an item moves no other. Items are told apart by `key`."""
    salt = digest(*seed)
    return sorted(items, key=lambda item: hashlib.sha256(f"{salt}{key(item)}".encode()).digest())
