"""The parts of an English name, and what they show of whether two names are one person's."""

import re
from functools import lru_cache

from dialstory.candidates.rules import Named, genders_differ
from longfic.books.characters.entities import Entity
from longfic.books.characters.lexicon import NAME_GENDERS, SHORT_FORMS, TITLE_GENDERS, given_names

_FILLERS = frozenset({"The", "Of", "Old", "Young", "Little", "Poor", "De", "Van", "Von", "La", "Le"})


@lru_cache(maxsize=4096)
def name_words(name: str) -> frozenset[str]:
    """A name's words, without titles."""
    found = (word.title() for word in re.findall(r"[^\W\d_]{2,}", name))
    return frozenset(word for word in found if word not in TITLE_GENDERS and word not in _FILLERS)


def title_of(name: str) -> str:
    word = name.split()[0].rstrip(".").title()
    return word if word in TITLE_GENDERS else ""


def own_words(entity: Entity) -> frozenset[str]:
    return name_words(" ".join((entity.name, *entity.first, *entity.last)))


def given_words(entity: Entity) -> frozenset[str]:
    """The stated ones, the first word of a full name, and those that the lexicon knows."""
    full = entity.name.split()[:1] if len(name_words(entity.name)) > 1 else []
    known = [name for name in (entity.name, *entity.aliases) if name in given_names() and name not in entity.last]
    return name_words(" ".join((*entity.first, *full, *known)))


def may_name(forms: frozenset[str], other: Entity, owner: Entity) -> bool:
    """Whether the other could be meant by one of the owner's names: "Miss Crane" may be Ida Crane or her sister."""
    for form in forms:
        parts, title = name_words(form), title_of(form)
        if not parts or not parts <= own_words(other) | name_words(" ".join(other.aliases[:3])):
            continue
        if genders_differ(TITLE_GENDERS.get(title, ""), other.gender):
            continue
        # A bare surname is a man's, not his wife's or daughter's.
        if not title and owner.gender == "male" and title_of(other.name) in ("Mrs", "Miss", "Lady", "Madame"):
            continue
        if owner.cast_id and other.cast_id and (genders_differ(owner.gender, other.gender) or form == owner.name):
            continue
        # Mrs. Crane is not her daughter Ida Crane, if the cast has both.
        is_mother = title == "Mrs" and _is_mrs(owner.name) and not any(map(_is_mrs, (other.name, *other.aliases)))
        if owner.cast_id and other.cast_id and is_mother:
            continue
        return True
    return False


def is_surname_of(one: Named, other: Named) -> bool:
    """Whether the story has only a surname for the one, which could stand for the other too."""
    names = (other.entity.name, *other.forms)
    surnames = name_words(" ".join((*other.entity.last, *(name.split()[-1] for name in names if " " in name))))
    if genders_differ(one.entity.gender, other.entity.gender):
        return False
    if not all(name_words(form) and name_words(form) <= surnames for form in one.forms):
        return False
    if all(map(_is_mrs, one.forms)):
        return any(map(_is_mrs, (*names, *other.entity.aliases)))
    return not one.narrated and not all(map(_is_mrs, other.forms))


def _is_mrs(name: str) -> bool:
    return title_of(name) == "Mrs"


def names_differ(one: Entity, other: Entity) -> bool:
    """Whether surnames or given names show two people. A woman's surname may change."""
    keep_surnames = "female" not in (one.gender, other.gender) or "" != title_of(one.name) == title_of(other.name)
    if keep_surnames and one.last and other.last and not set(one.last) & set(other.last):
        return True
    if not one.first or not other.first:
        return False
    ours, theirs = one.first[0], other.first[0]
    families = ({name, *shorts} for name, shorts in SHORT_FORMS.items())
    is_nickname = ours[0] == theirs[0] or any({ours, theirs} <= family for family in families)
    return not is_nickname and all(each.first[0] in NAME_GENDERS or each.last for each in (one, other))
