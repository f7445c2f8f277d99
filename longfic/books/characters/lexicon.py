"""The word lists of lexicon.toml, as sets and tables."""

import tomllib
from pathlib import Path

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
