"""The names that renaming draws from.

names.tsv lists the shipped casts' names. It is frozen, not derived from the casts at build time, so that adding a book
renames no other book differently.
"""

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from longfic.books.catalog import CATALOG_DIR
from longfic.errors import LongficError
from longfic.files.tables import read_table

MAX_NAMES = 200_000
_GENDERS = {"female": "female", "f": "female", "woman": "female", "male": "male", "m": "male", "man": "male"}
_KINDS = {"first": "first", "given": "first", "forename": "first", "last": "last", "surname": "last", "family": "last"}


@dataclass(frozen=True)
class Name:
    name: str
    kind: str  # first or last
    gender: str = ""  # Of a first name.
    nicknames: tuple[str, ...] = ()
    book: str = ""


@cache
def shipped_names() -> tuple[Name, ...]:
    with (CATALOG_DIR / "names.tsv").open(encoding="utf-8", newline="") as file:
        return tuple(
            Name(row["name"], row["kind"], row["gender"], tuple(row["nicknames"].split()), row["book"])
            for row in csv.DictReader(file, delimiter="\t")
        )


def read_names(path: Path) -> tuple[Name, ...]:
    """A user's table with the columns name, kind and, for first names, gender."""
    records = read_table(path, {"name": ("names",), "kind": ("type", "part")}, {"gender": ("sex",)})
    if len(records) > MAX_NAMES:
        raise LongficError(f"{path} has {len(records):,} names, over the limit of {MAX_NAMES:,}.")
    names = []
    for line, values in records:
        name, kind, gender = (" ".join(str(values.get(key) or "").split()) for key in ("name", "kind", "gender"))
        kind = _KINDS.get(re.sub(r"[ _-]?name$", "", kind.lower()), _KINDS.get(kind.lower(), ""))
        if not re.fullmatch(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*", name):
            raise LongficError(f"{path}, line {line}: {name!r} is not a name.")
        if not kind:
            raise LongficError(f"{path}, line {line}: the kind of {name} must be first or last.")
        if kind == "first" and gender.lower() not in _GENDERS:
            raise LongficError(f"{path}, line {line}: the first name {name} needs the gender female or male.")
        name = name.title() if name.islower() or name.isupper() else name
        names.append(Name(name, kind, _GENDERS[gender.lower()] if kind == "first" else ""))
    return tuple(dict.fromkeys(names))
