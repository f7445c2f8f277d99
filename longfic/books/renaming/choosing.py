"""Choosing a book's new names (the paper's sections 3.3, 4.7 and 7.1)."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from longfic.books.book import Book
from longfic.books.characters.casts import Cast
from longfic.books.renaming.names import Name, read_names, shipped_names
from longfic.books.renaming.replacing import Replacer, plain, plural
from longfic.errors import LongficError
from longfic.files.digests import shuffled

_DERIVED = ("ian", "esque", "ism", "ite")
# What each value of the `gender` option does to a first name's gender.
GENDER_PROBES = {
    "keep": {},
    "swap": {"female": "male", "male": "female"},
    "female": {"male": "female", "unknown": "female"},
    "male": {"female": "male", "unknown": "male"},
}


def renaming(
    book: Book, cast: Cast, seed: int = 0, gender: str = "keep", names: Path | None = None
) -> tuple[dict[str, str], Replacer]:
    people = cast.characters.values()
    labels = [text for each in people for text in (each.name, *each.terms, *(fact.text for fact in each.facts))]
    pool = read_names(names) if names else shipped_names()
    words = vocabulary([book.text, book.title, *labels])
    table = choose_names(book.id, cast, words, pool, seed, gender)
    # Pickwickian gives Pickwick away. A short name's would-be adjective is too often a name of its own, as Marian is.
    derived = {old + end: new + end for old, new in table.items() for end in _DERIVED if len(old) > 5}
    derived = {old: new for old, new in derived.items() if not words.isdisjoint((old.lower(), f"{old.lower()}s"))}
    ordinary = set(re.findall(r"(?<![^\W_])[a-z]+", " ".join(set(book.text.split()))))
    return table, Replacer(derived | table, ordinary)


def choose_names(
    book_id: str, cast: Cast, words: set[str], pool: Sequence[Name], seed: int, gender: str = "keep"
) -> dict[str, str]:
    """A new name for each of the cast's terms, one to one. `words` are the book's, from `vocabulary`."""
    others = (name for name in pool if name.book != book_id)
    draw = _Draw(book_id, shuffled(others, book_id, seed, key=lambda name: f"{name.name} {name.gender}"), words)
    genders: dict[str, set[str]] = {}
    for character in cast.characters.values():
        for term in character.first:
            genders.setdefault(term, set()).add(character.gender)
    # A surname suits a term that is borne as both first and last name, or by both a woman and a man.
    last = {term for character in cast.characters.values() for term in character.last}
    last |= {term for term, found in genders.items() if {"female", "male"} <= found}
    table = {term: draw.take(term, "last").name for term in sorted(last)}
    for character in sorted(cast.characters.values(), key=lambda each: (-len(each.first), each.id)):
        if terms := [term for term in dict.fromkeys(character.first) if term not in table]:
            own = min(genders[terms[0]])  # A known gender sorts before "unknown".
            table |= draw.family(terms, GENDER_PROBES[gender].get(own, own))
    return dict(sorted(table.items()))


def vocabulary(texts: Iterable[str]) -> set[str]:
    """Every word of the texts, in lower case and without accents."""
    chunks = {chunk for text in texts for chunk in text.split()}
    return set(re.findall(r"[^\W\d_]+", plain(" ".join(chunks)).lower()))


class _Draw:
    def __init__(self, book_id: str, names: list[Name], words: set[str]) -> None:
        self._book_id, self._names, self._taken = book_id, names, set(words)

    def family(self, terms: Sequence[str], gender: str) -> dict[str, str]:
        """A given name and its nicknames. They become another name and its own nicknames, as far as it has any."""
        given, *nicknames = terms
        donor = self.take(given, "first", gender, nicknames=len(nicknames))
        table = {given: donor.name}
        for term in nicknames:
            if own := next((each for each in donor.nicknames if self._is_free(each)), None):
                self._taken |= _forms(own)
            table[term] = own or self.take(term, "first", donor.gender, like=donor.name).name
        return table

    def take(self, term: str, kind: str, gender: str = "unknown", *, nicknames: int = 0, like: str = "") -> Name:
        def misfit(name: Name) -> tuple[int, ...]:
            return (
                max(0, min(nicknames, 2) - sum(map(self._is_free, name.nicknames))) if nicknames else 0,
                not name.name.startswith(like[:1]),
                name.name[:2] == term[:2],  # Annie would not hide Anne.
                # So that "Jones' hat" and "an Elliot" stay good English.
                name.name.endswith("s") != term.endswith("s"),
                (name.name[0] in "AEIOU") != (plain(term)[0] in "AEIOUaeiou"),
            )

        best: tuple[tuple[int, ...], Name] | None = None
        for name in self._names:
            if name.kind == kind and gender in ("unknown", name.gender) and self._is_free(name.name):
                if best is None or misfit(name) < best[0]:
                    best = (misfit(name), name)
                if not any(best[0]):
                    break
        if best is None:
            wanted = f"{kind} names" if gender == "unknown" else f"{gender} first names"
            raise LongficError(
                f"Too few {wanted} to rename book {self._book_id}: none is left for {term} that the book does not "
                "have already. Give a longer list in the option `names`."
            )
        self._taken |= _forms(best[1].name)
        return best[1]

    def _is_free(self, name: str) -> bool:
        return self._taken.isdisjoint(_forms(name))


def _forms(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,}", plain(f"{name} {plural(name)}").lower()))
