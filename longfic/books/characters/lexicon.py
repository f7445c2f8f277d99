"""The word lists of lexicon.toml, as sets and tables."""

import csv
import tomllib
from functools import cache
from pathlib import Path

from longfic.books.catalog import CATALOG_DIR

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def words(table: str, key: str) -> frozenset[str]:
    return frozenset(_LISTS[table][key].split())


def any_of(terms: frozenset[str]) -> str:
    """A regular expression for any of the terms, the longest first."""
    return f"(?:{'|'.join(sorted(terms, key=lambda term: (-len(term), term)))})"


SPEECH_VERBS = words("verbs", "speech") | words("verbs", "foreign")
TITLE_GENDERS = {title: gender for gender in ("female", "male", "unknown") for title in words("titles", gender)}
USUAL_TITLES = {title: group.split()[0] for group in _LISTS["titles"]["same"] for title in group.split()}
NOUN_GENDERS = {noun: gender for gender in ("female", "male") for noun in words("words", gender)}
PRONOUN_GENDERS = dict.fromkeys(("she", "her", "herself"), "female") | dict.fromkeys(
    ("he", "his", "him", "himself"), "male"
)
NAME_GENDERS = {name: gender for gender, groups in _LISTS["given_names"].items() for name in " ".join(groups).split()}
SHORT_FORMS = {group.split()[0]: group.split()[1:] for groups in _LISTS["given_names"].values() for group in groups}


@cache
def given_names() -> dict[str, str]:
    """The gender of each given name and nickname in the lexicon or in the catalog's lists of names."""
    genders: dict[str, str] = {}
    for file_name in ("names.tsv", "name_genders.tsv"):
        with (CATALOG_DIR / file_name).open(encoding="utf-8", newline="") as file:
            for row in (row for row in csv.DictReader(file, delimiter="\t") if row["gender"]):
                for name in (row["name"], *row.get("nicknames", "").split()):
                    genders[name] = row["gender"] if genders.get(name, row["gender"]) == row["gender"] else "unknown"
    return genders | NAME_GENDERS
