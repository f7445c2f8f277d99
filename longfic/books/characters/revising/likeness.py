"""What two people's names have in common, by their letters and titles alone."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, lru_cache

from longfic.books.catalog import CATALOG_DIR
from longfic.books.characters.identities import Identity
from longfic.books.characters.lexicon import SHORT_FORMS, TITLE_GENDERS, USUAL_TITLES, given_names

# How close two words are. 0 is for a name that one of two people lacks.
UNLIKE, ALIKE, PET_FORM, SPELLING, SAME = -1, 1, 2, 3, 4
_PET_ENDING = re.compile(r"(?<=...)(?:ie|ey|y|ee|kins?|ik|o|a|e|s)$")
_SOUNDS = str.maketrans("ckqzvjy", "kkksfgi")


@dataclass(frozen=True)
class Names:
    """The words of someone's names, by their part."""

    given: frozenset[str]
    surnames: frozenset[str]
    bare: frozenset[str]  # Never with a title or another word, and no known given name: it could be either.
    words: frozenset[str]
    titles: frozenset[str]
    offices: frozenset[str]  # A title that stands alone, as in "the Colonel".
    forms: frozenset[tuple[str, ...]]
    gender: str

    @classmethod
    def of(cls, one: Identity) -> "Names":
        written = {word for form in one.forms for word in form.words}
        words, last = written - TITLE_GENDERS.keys(), {*one.last.split()[-1:], *one.other_last}
        return cls(
            frozenset({one.first, *one.other_first} & words),
            frozenset(() if is_bare(one) else last & words),
            frozenset(words if is_bare(one) else ()),
            frozenset(words),
            frozenset(one.titles),
            frozenset(USUAL_TITLES.get(word, word) for word in written - words),
            frozenset(form.words for form in one.forms),
            one.gender,
        )

    @property
    def full(self) -> list[tuple[str, ...]]:
        return [words for words in self.forms if len(words) > 1]


def is_bare(one: Identity) -> bool:
    return not one.first and not one.titles and all(len(form.words) == 1 for form in one.forms)


def alike_pairs(names: Sequence[Names]) -> set[tuple[int, int]]:
    """The places in the list of any two whose names share a word, or have one that could be a form of the other's."""
    bearers: defaultdict[str, list[int]] = defaultdict(list)
    for number, each in enumerate(names):
        for word in each.words:
            bearers[word].append(number)
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for word in bearers:
        for key in {word[:2].lower(), word[-3:].lower(), _stem(word)[-3:], _sound(word), *_formal_names(word)}:
            groups[key].append(word)
    close = {(one, other) for group in groups.values() for one in group for other in group if _are_close(one, other)}
    pairs = {(a, b) for one, other in close for a in bearers[one] for b in bearers[other]}
    for a, each in enumerate(names):
        pairs |= {(a, b) for b, other in enumerate(names) if each.offices & other.titles} if each.offices else set()
    return {(max(pair), min(pair)) for pair in pairs if pair[0] != pair[1]}


def _are_close(one: str, other: str) -> bool:
    return similarity(one, other) >= 0.65 or closeness(one, other) >= ALIKE


def likeness(one: Names, other: Names, rest: Counter[tuple[str, str]]) -> dict[str, float]:
    """`rest` counts the people, these two aside, who bear each word and have each gender."""
    gender = one.gender if one.gender != "unknown" else other.gender
    genders = ("unknown", gender) if gender != "unknown" else ("unknown", "female", "male")
    shared, family = one.words & other.words, one.surnames | other.surnames
    called, theirs = one.given | one.bare, other.given | other.bare
    terms = called | one.surnames
    ours_only, theirs_only = one.words - shared, other.words - shared

    def most_bearers(words: Iterable[str], *genders: str) -> int:
        return max((sum(rest[word, each] for each in genders) for word in words), default=-1)

    return {
        "same gender": 0 if "unknown" in (one.gender, other.gender) else 1 if one.gender == other.gender else -1,
        "same given name": _sameness(one.given, other.given),
        "same surname": _sameness(one.surnames, other.surnames),
        "same title": _sameness(one.titles, other.titles),
        "same words": bool(one.forms & other.forms),
        "given names agree": _agreement(called, theirs),
        "surnames agree": _agreement(one.surnames, other.surnames),
        "all agree": min(agreements := [_agreement(frozenset([word]), other.words) for word in terms] or [0]),
        "any agree": max(agreements),
        "within the other": any(set(a) < set(b) or set(b) < set(a) for a in one.full for b in other.full),
        "shared words": len(shared),
        "own words": len(ours_only),
        "other's own words": len(theirs_only),
        "makes a full name": bool(called and not one.surnames and other.surnames and not other.given)
        or bool(theirs and not other.surnames and one.surnames and not one.given),
        "office is title": bool(one.offices & other.titles or other.offices & one.titles),
        "Miss and Mrs": ("Miss" in one.titles and "Mrs" in other.titles)
        - ("Mrs" in one.titles and "Miss" in other.titles),
        "given names alike": _most_alike(called, theirs),
        "surnames alike": _most_alike(one.surnames | one.bare, other.surnames | other.bare),
        "own words alike": _most_alike(ours_only, theirs_only),
        "own word like any": _most_alike(ours_only, other.words),
        "common opening": max((_common_opening(a, b) for a in ours_only for b in other.words), default=-1),
        "short for given name": any(is_short_for(a, b) for a in called for b in theirs),
        "long for given name": any(is_short_for(b, a) for a in called for b in theirs),
        "short for surname": any(is_short_for(a, b) for a in called for b in other.surnames)
        or any(is_short_for(b, a) for a in one.surnames for b in theirs),
        "listed nickname": any(a != b and _formal_names(a) & _formal_names(b) for a in called for b in theirs),
        "same sound": any(_sound(a) == _sound(b) for a in ours_only for b in other.words),
        "plural": any(f"{a}s" == b or f"{b}s" == a for a in one.words for b in other.words),
        "rivals for shared word": most_bearers(shared, *genders),
        "rivals for given name": most_bearers(called | theirs, *genders),
        "rivals for surname": most_bearers(family, *genders),
        "family": most_bearers(family, "unknown", "female", "male"),
    }


def _sameness(ours: frozenset[str], theirs: frozenset[str]) -> int:
    return 0 if not ours or not theirs else 1 if ours & theirs else -1


def _agreement(ours: frozenset[str], theirs: frozenset[str]) -> int:
    return max((closeness(one, other) for one in ours for other in theirs), default=0)


@lru_cache(maxsize=1 << 16)
def closeness(one: str, other: str) -> int:
    if one == other:
        return SAME
    are_two_names = one in given_names() and other in given_names()
    sound_alike = _sound(one) == _sound(other) and similarity(one, other) >= 0.55
    open_alike = one[0] == other[0] or (_sound(one)[:1] == _sound(other)[:1] and min(len(one), len(other)) > 4)
    is_respelt = open_alike and (sound_alike or similarity(one, other) >= 0.8)
    if f"{one}s" == other or f"{other}s" == one:
        return ALIKE
    if (is_respelt and not are_two_names) or (_stem(one) == _stem(other) and _is_pet(one) and _is_pet(other)):
        return SPELLING
    if _formal_names(one) & _formal_names(other):
        return PET_FORM
    if is_short_for(one, other) or is_short_for(other, one):
        return ALIKE if are_two_names and not _is_pet(one) and not _is_pet(other) else PET_FORM
    return ALIKE if is_respelt or (_is_pet(min(one, other, key=len)) and one[:2] == other[:2]) else UNLIKE


def _common_opening(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def _is_pet(word: str) -> bool:
    return word.endswith(("y", "ie"))


def _most_alike(ours: Iterable[str], theirs: frozenset[str]) -> float:
    return max((similarity(one, other) for one in ours for other in theirs), default=-1)


@lru_cache(maxsize=1 << 16)
def similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, min(one, other).lower(), max(one, other).lower()).ratio()


def is_short_for(pet: str, name: str) -> bool:
    """Whether a word is a listed nickname of another, or its start or end with a pet ending: Poldy of Leopold."""
    stem, name_stem = _stem(pet), _stem(name)
    is_cut = len(stem) >= 3 and (name.lower().startswith(stem) or name_stem.endswith(stem))
    return pet != name and (is_cut or name in _formal_names(pet))


@lru_cache(maxsize=1 << 12)
def _stem(word: str) -> str:
    return re.sub(r"(?<=..)(.)\1$", r"\1", _PET_ENDING.sub("", word.lower()))


@lru_cache(maxsize=1 << 12)
def _sound(word: str) -> str:
    """A word's consonants, with those that dialects and spellings exchange made one: Nite is Knight."""
    spoken = re.sub(r"^k(?=n)|gh|(?<=.)h", "", word.lower().replace("ph", "f")).translate(_SOUNDS)
    return re.sub(r"(.)\1+", r"\1", re.sub("[aeiouw]", "", spoken))


def _formal_names(word: str) -> set[str]:
    return {word, *_nicknames().get(word, ())}


@cache
def _nicknames() -> dict[str, set[str]]:
    """The given names that each nickname stands for."""
    with (CATALOG_DIR / "names.tsv").open(encoding="utf-8", newline="") as file:
        listed = [(row["name"], row["nicknames"].split()) for row in csv.DictReader(file, delimiter="\t")]
    names = defaultdict(set)
    for name, nicknames in [*listed, *SHORT_FORMS.items()]:
        for nickname in nicknames:
            names[nickname].add(name)
    return dict(names)
