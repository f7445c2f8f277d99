"""The lists that new names are drawn from. They are fixed, so that adding a book renames no other book differently."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from pathlib import Path

from longfic.books.catalog import CATALOG_DIR
from longfic.books.characters.lexicon import NAME_GENDERS
from longfic.books.renaming.words import listed, plain, plural
from longfic.errors import LongficError
from longfic.files.tables import read_table

MAX_NAMES = 200_000
_GENDERS = {"female": "female", "f": "female", "woman": "female", "male": "male", "m": "male", "man": "male"}
_KINDS = {"first": "first", "given": "first", "forename": "first", "last": "last", "surname": "last", "family": "last"}
_OPENINGS = ("Al", "Bel", "Cor", "Dar", "El", "Fen", "Gal", "Hal", "Jor", "Kel", "Lor", "Mar", "Nor", "Ros", "Tal")
_SYLLABLES = ("am", "an", "ar", "ed", "el", "en", "er", "id", "il", "in", "iv", "ol", "om", "or", "ul")
_ENDINGS = {
    "female": ("a", "ia", "ine", "ette", "ina"),
    "male": ("o", "ic", "an", "ard", "ius"),
    "": ("by", "ley", "ton", "ham", "son"),
}


@dataclass(frozen=True)
class Name:
    name: str
    kind: str  # first, last or place
    gender: str = ""  # Of a first name.
    nicknames: tuple[str, ...] = ()

    @cached_property
    def forms(self) -> frozenset[str]:
        """Its words and their plural, as a vocabulary holds them."""
        return frozenset(re.findall(r"[^\W\d_]{2,}", plain(f"{self.name} {plural(self.name)}").lower()))


@cache
def shipped_names() -> tuple[Name, ...]:
    """Plain given names and surnames."""
    return tuple(
        Name(row["name"], row["kind"], row["gender"], tuple(row["nicknames"].split())) for row in _rows("names.tsv")
    )


@cache
def place_names() -> tuple[Name, ...]:
    """Made-up names that suit a village, a house, a ship or a firm."""
    parts = product(sorted(listed("places", "stems")), sorted(listed("places", "endings")))
    return tuple(Name(stem + ending, "place") for stem, ending in parts if stem[-1] != ending[0])


@cache
def swap_pool() -> tuple[str, ...]:
    """Genderless names of six or seven letters. None is an ordinary word, ends in s, or is one letter from another."""
    return tuple((CATALOG_DIR / "swap_names.txt").read_text("utf-8").split())


def made_up_names(kind: str, gender: str, syllables: int) -> Iterator[Name]:
    """Names for a cast that has used up the lists. Each further syllable gives fifteen times as many."""
    for parts in product(_OPENINGS, *[_SYLLABLES] * syllables, _ENDINGS[gender]):
        yield Name("".join(parts), kind, gender)


@cache
def common_given_names() -> dict[str, str]:
    """The gender of each everyday given name and nickname."""
    own = {form: name.gender for name in shipped_names() if name.gender for form in (name.name, *name.nicknames)}
    return NAME_GENDERS | own


@cache
def given_name_genders() -> dict[str, str]:
    """The gender of each everyday given name, and of the rarer ones that novels have."""
    return common_given_names() | {row["name"]: row["gender"] for row in _rows("name_genders.tsv")}


def _rows(file_name: str) -> list[dict[str, str]]:
    with (CATALOG_DIR / file_name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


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
