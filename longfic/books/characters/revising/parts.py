"""Taking forms of name from a person, and making one person of two."""

from collections.abc import Iterable, Sequence

from longfic.books.characters.identities import Identity
from longfic.books.characters.lexicon import TITLE_GENDERS
from longfic.books.characters.names import Form
from longfic.books.characters.revising.likeness import is_bare, is_short_for, similarity


def part_of(one: Identity, forms: Sequence[Form]) -> Identity:
    """Someone who has just these of the forms, and the given names and surnames that are in them."""
    words = {word for form in forms for word in form.words}
    given = [word for word in (one.first, *one.other_first) if word in words]
    surnames = [name for name in (one.last, *one.other_last) if name and name.split()[-1] in words]
    return _person(given, surnames).add({form: one.forms[form] for form in forms})


def joined(one: Identity, other: Identity) -> Identity:
    """One person with the names of both. The words of a full name come first, then those of the more often named."""
    given: list[str] = []
    surnames: list[str] = []
    for part, rest in sorted(((one, other), (other, one)), key=lambda pair: (not _has_both(pair[0]), -pair[0].count)):
        last = [part.last, *part.other_last]
        is_nickname = is_bare(part) and not _is_surname(part, rest)
        given += [part.first, *part.other_first, *(last if is_nickname else ())]
        surnames += () if is_nickname else last
    if any(name and " " not in name for name in surnames):  # Her own name outranks her husband's.
        surnames = [name.split()[-1] for name in surnames if name]
    return _person(given, surnames).add(one.forms | other.forms)


def _has_both(one: Identity) -> bool:
    return bool(one.first and one.last)


def _is_surname(bare: Identity, rest: Identity) -> bool:
    """Whether a word that always stands alone is a surname of the one who has the other names."""
    word = bare.last
    if is_bare(rest) or any(word == name or is_short_for(word, name) for name in (rest.first, *rest.other_first)):
        return False
    if rest.last:
        return not is_short_for(word, rest.last) and similarity(word, rest.last) >= 0.75
    return not word.endswith(("y", "ie")) and bare.signs["article"] <= bare.count / 2 and bare.count > rest.count


def _person(given: Iterable[str], surnames: Iterable[str]) -> Identity:
    first, last = ([*dict.fromkeys(name for name in names if name)] for names in (given, surnames))
    first, last = (sorted(names, key=TITLE_GENDERS.__contains__) for names in (first, last))
    return Identity("".join(first[:1]), "".join(last[:1]), other_first=first[1:], other_last=last[1:])
