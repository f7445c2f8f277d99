"""What a cast asks to have renamed: its characters' name terms, the other words of their names, and its places."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from longfic.books.characters.casts import Cast, Character
from longfic.books.passages.cues import WORD_END, WORD_START, phrase_pattern
from longfic.books.renaming.words import (
    PARTICLES,
    PLACE_OPENINGS,
    PLACE_WORDS,
    ROMAN,
    TITLE_GENDERS,
    WORD,
    recased,
)

# What follows is an epithet or a real place: "Anne of Austria", "Bill the Bargee".
_EPITHET = re.compile(r" (?:of|the|o['’]|a) .*")
_PARTICLE = rf"(?:(?i:{'|'.join(sorted(PARTICLES))})[ -]|St\.? |[dD]['’])"
_PLACE = re.compile(
    rf"(?P<lead>(?:(?:{'|'.join(sorted(PLACE_OPENINGS))})\.? (?:(?:of|de la|de|du) )?)?)(?P<core>.+?)"
    rf"(?P<tail>(?:(?:['’]s?)?,?(?: and| &)?[ -](?i:{'|'.join(sorted(PLACE_WORDS))})\.?)*(?:['’]s)?)"
)


@dataclass(frozen=True)
class Person:
    """A character, with every word of their names that renaming replaces."""

    id: str
    gender: str
    forms: tuple[str, ...]  # The name, the short name and the aliases.
    first: tuple[str, ...]
    last: tuple[str, ...]

    @property
    def terms(self) -> tuple[str, ...]:
        return self.first + self.last


@dataclass(frozen=True)
class Place:
    """A place, ship or firm, parted into the name that changes and the generic words around it."""

    lead: str  # "Castle "
    core: str
    tail: str  # " Hall", "'s Bank", " and Son"
    has_article: bool  # The cast lists it with "the".

    @property
    def name(self) -> str:
        return self.lead + self.core + self.tail


class Roster:
    """A cast as renaming sees it.

    A word of a character's name that the cast does not list as a term is a *loose* term: it may be an ordinary word
    too, as in "Will Ladislaw" and "White Fang", so it is renamed only where it is surely the name.
    """

    def __init__(self, cast: Cast) -> None:
        listed_terms = {term for each in cast.characters.values() for term in each.terms}
        self.people = {each.id: _person(each, listed_terms) for each in cast.characters.values()}
        self.bearers: dict[str, list[Person]] = {}
        for person in self.people.values():
            for term in dict.fromkeys(person.terms):
                self.bearers.setdefault(term, []).append(person)
        self.loose = self.bearers.keys() - listed_terms
        self.surnames = {term for person in self.people.values() for term in person.last}
        self.places = {place.name: place for place in map(_place, cast.places)}
        self.keep = cast.keep

    def with_particles(self, term: str) -> set[str]:
        """The surname as its bearers write it with a particle: "de Bourgh", "d'Artagnan", "St. Aubert"."""
        if term not in self.surnames:
            return set()
        forms = [form for person in self.bearers[term] for form in person.forms if term in form]
        ahead = (re.search(rf"{WORD_START}{_PARTICLE}+$", form[: form.rindex(term)]) for form in forms)
        return {match[0] + term for match in ahead if match}

    def is_named_after_people(self, place: Place) -> bool:
        """Whether the place's name is made of terms, as in "Lucas Lodge", and so follows them."""
        words = [word for word in WORD.findall(place.core) if word[0].isupper()]
        return place.core in self.bearers or (bool(words) and all(word in self.bearers for word in words))


def _person(character: Character, listed_terms: set[str]) -> Person:
    forms = tuple(dict.fromkeys((character.name, character.short, *character.aliases)))
    first, last = list(character.first), list(character.last)
    for form in forms:
        for word, is_surname in _unlisted_words(form, character):
            if word not in first + last and (word not in listed_terms or form == character.name):
                (last if is_surname else first).append(word)
    return Person(character.id, character.gender, forms, tuple(first), tuple(last))


def _unlisted_words(form: str, character: Character) -> Iterator[tuple[str, bool]]:
    """The form's words that are neither terms nor titles, each with whether it stands where a surname does."""
    if re.search(r"['’]s ", form):  # "Laban's wife" names another.
        return
    masked = _EPITHET.sub("", form)
    for term in sorted(character.terms, key=len, reverse=True):
        if term in masked:
            masked = re.sub(WORD_START + phrase_pattern(term) + WORD_END, "0", masked)
    words = re.findall(rf"{WORD.pattern}|0", masked)
    has_term = "0" in words
    has_title = any(recased(word) in TITLE_GENDERS for word in words[:-1])
    if not (has_term or has_title or form == character.name) or (words[:1] in (["the"], ["The"]) and not has_term):
        return
    for at, word in enumerate(words):
        following = words[at + 1] if at + 1 < len(words) else ""
        is_epithet = word in ("The", "My", "Old", "Young", "Little") and bool(following)
        if _is_name_word(word) and not is_epithet and recased(following) not in TITLE_GENDERS:
            before_given_name = at > 0 and words[at - 1] in ("Sir", "Aunt", "Uncle", "Prince", "Princess", "King")
            yield word.capitalize() if word.isupper() else word, at > 0 and not following and not before_given_name


def _is_name_word(word: str) -> bool:
    return (
        len(word) > 1
        and word[0].isupper()
        and recased(word) not in TITLE_GENDERS
        and word.lower() not in PARTICLES
        and not re.fullmatch(r"[DdLl]['’]0?", word)
        and not ROMAN.fullmatch(word)
    )


def _place(entry: str) -> Place:
    name = " ".join(entry.split())
    bare = re.sub(r"^(?i:the) ", "", name)
    match = _PLACE.fullmatch(bare)
    assert match, "The core can be any text, and a cast has no empty place."
    return Place(match["lead"], match["core"], match["tail"], has_article=bare != name)
