"""Choosing a book's new names (the paper's sections 3.3, 4.7 and 7.1)."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import islice, pairwise
from pathlib import Path

from longfic.books.book import Book
from longfic.books.characters.lexicon import SHORT_FORMS
from longfic.books.renaming.finding import Finder
from longfic.books.renaming.names import Name, made_up_names, place_names, read_names, shipped_names, swap_pool
from longfic.books.renaming.roster import Person, Place, Roster
from longfic.books.renaming.words import WORD, plain
from longfic.errors import LongficError
from longfic.files.digests import shuffled

# What each value of the `gender` option does to a first name's gender.
GENDER_PROBES = {
    "keep": {},
    "swap": {"female": "male", "male": "female"},
    "female": {"male": "female", "unknown": "female"},
    "male": {"female": "male", "unknown": "male"},
}
# How many free names are tried for the best fit.
_TRIED = 300


def choose_names(
    book: Book, finder: Finder, taken: Iterable[str], seed: int, gender: str = "keep", names: Path | None = None
) -> dict[str, str]:
    """A new name for each term and place, one to one. None has a word of `taken`, which are in lower case."""
    roster = finder.roster
    alike = {term for hit in finder.hits for term in hit.candidates}
    draw = _Draw(book.id, seed, read_names(names) if names else None, taken, alike)
    genders = {term: {each.gender for each in bearers} for term, bearers in roster.bearers.items()}
    # A surname suits a term that is borne as both first and last name, or by both a woman and a man.
    last = roster.surnames | {term for term, found in genders.items() if {"female", "male"} <= found}
    table = {term: draw.take(term, "last").name for term in sorted(last)}

    # A patronymic or a middle name follows the given name, and is no nickname of it.
    neighbours = ((a, b) for a, b in pairwise(finder.hits) if book.text[a.end : b.start] == " " and a.term != b.term)
    second_names = {(a.term, b.term) for a, b in neighbours}
    donors: dict[str, Name] = {}
    for person in sorted(roster.people.values(), key=lambda each: (-len(each.first), each.id)):
        formal, nicknames, others = _given_names(person, second_names, roster.loose)
        nicknames = [term for term in nicknames if term not in table]
        for term in (term for term in (formal, *others) if term and term not in table):
            own = min(genders[term])  # A known gender sorts before "unknown".
            wanted = len(nicknames) if term == formal else 0
            donors[term] = draw.take(term, "first", GENDER_PROBES[gender].get(own, own), nicknames=wanted)
            table[term] = donors[term].name
        for term in nicknames:
            own = min(genders[term])
            donor = donors.get(formal) or Name(table[formal], "first", GENDER_PROBES[gender].get(own, own))
            table[term] = draw.nickname(term, donor)
    for place in sorted(roster.places.values(), key=lambda place: place.name):
        table |= _place_names(place, roster, table, draw)
    return dict(sorted(table.items()))


def _given_names(
    person: Person, second_names: Collection[tuple[str, str]], loose: Collection[str]
) -> tuple[str, list[str], list[str]]:
    """The person's formal given name, its nicknames, and their other given names."""
    terms = list(dict.fromkeys(person.first))
    apart = {b for a in terms for b in terms[1:] if (a, b) in second_names or b in loose}
    related = [term for term in terms if term not in apart]
    if not related:
        return "", [], []
    short_forms = _short_forms()
    formal = next((term for term in related if related[0] in short_forms.get(term, ())), related[0])
    if formal not in short_forms:
        formal = max((term for term in related if term[:2] == formal[:2]), key=lambda term: len(term.rstrip("iey")))
    nicknames = [term for term in related if term != formal and _is_nickname(term, formal)]
    return formal, nicknames, [term for term in terms if term != formal and term not in nicknames]


def _is_nickname(term: str, formal: str) -> bool:
    if term in _short_forms().get(formal, ()):
        return True
    return term not in _short_forms() and (len(term) < len(formal) or term.endswith(("y", "ie", "ya", "ka", "sha")))


@cache
def _short_forms() -> dict[str, set[str]]:
    """The nicknames of each everyday formal name."""
    known = {name.name: set(name.nicknames) for name in shipped_names() if name.kind == "first"}
    return known | {name: known.get(name, set()) | set(forms) for name, forms in SHORT_FORMS.items()}


def _place_names(place: Place, roster: Roster, table: dict[str, str], draw: "_Draw") -> dict[str, str]:
    if roster.is_named_after_people(place):
        core = table.get(place.core) or WORD.sub(lambda match: table.get(match[0], match[0]), place.core)
        return {place.name: place.lead + core + place.tail}
    county = "shire" if place.core.endswith("shire") else ""
    core = table.get(place.core) or draw.take(place.core, "place").name + county
    return {place.core: core, place.name: place.lead + core + place.tail}


class _Draw:
    """Hands out names in a seeded order, none twice.

    Terms in `alike` that share an initial get new names that share one too, so that "Mr. B." can follow whichever of
    them it means.
    """

    def __init__(
        self, book_id: str, seed: int, own: Sequence[Name] | None, taken: Iterable[str], alike: Collection[str]
    ) -> None:
        self._book_id, self._seed, self._own, self._alike = book_id, seed, own, alike
        self._taken = {*taken, *(form for name in swap_pool() if own is None for form in _forms(name))}
        self._names = self._shuffled([*(shipped_names() if own is None else own), *place_names()])
        self._queues: dict[tuple[str, str], list[Name]] = {}
        self._initials: dict[str, str] = {}
        self._hallmarks: set[str] = set()

    def nickname(self, term: str, donor: Name) -> str:
        """One of the donor's nicknames, or else another name with its initial."""
        for nickname in donor.nicknames:
            if self._taken.isdisjoint(_forms(nickname)):
                self._taken |= _forms(nickname)
                self._hallmarks.add(nickname[:3])
                return nickname
        return self.take(term, "first", donor.gender, initial=donor.name[0]).name

    def take(self, term: str, kind: str, gender: str = "unknown", *, nicknames: int = 0, initial: str = "") -> Name:
        if term in self._alike:
            initial = self._initials.get(term[0], initial)

        def misfit(name: Name) -> tuple[int, ...]:
            free = sum(self._taken.isdisjoint(_forms(each)) for each in name.nicknames) if nicknames else 0
            return (
                not name.name.startswith(initial),
                max(min(nicknames, 2) - free, 0),
                name.name[0] == plain(term)[0],  # Annie would not hide Anne, and an initial would not change.
                _hallmark(name) in self._hallmarks,
            )

        best: tuple[tuple[int, ...], Name] | None = None
        for name in self._free(term, kind, gender):
            if best is None or misfit(name) < best[0]:
                best = (misfit(name), name)
            if not any(best[0]):
                break
        assert best
        chosen = best[1]
        self._taken |= chosen.forms
        self._hallmarks.add(_hallmark(chosen))
        if term in self._alike:
            self._initials.setdefault(term[0], chosen.name[0])
        return chosen

    def _free(self, term: str, kind: str, gender: str) -> list[Name]:
        """The next free names of a kind. There is at least one."""
        if (kind, gender) not in self._queues:
            suited = (name for name in self._names if name.kind == kind and gender in ("unknown", name.gender))
            self._queues[kind, gender] = list(suited)
        queue, syllables = self._queues[kind, gender], 0
        while not (free := list(islice((name for name in queue if self._taken.isdisjoint(name.forms)), _TRIED))):
            if self._own is not None and kind != "place":
                wanted = f"{kind} names" if gender == "unknown" else f"{gender} first names"
                raise LongficError(
                    f"Too few {wanted} to rename book {self._book_id}: none is left for {term} that the book does not "
                    "have already. Give a longer list in the option `names`, or leave it out."
                )
            syllables += 1
            ending = "" if kind != "first" else "male" if gender == "male" else "female"
            queue[:] = self._shuffled(made_up_names(kind, ending, syllables))
        return free

    def _shuffled(self, names: Iterable[Name]) -> list[Name]:
        return shuffled(names, self._book_id, self._seed, key=lambda name: f"{name.name} {name.gender}")


def _hallmark(name: Name) -> str:
    """What two names share if they are easily confused: Edmund and Edmond, or Marlbury and Morlbury."""
    return name.name[-4:] if name.kind == "place" else name.name[:3]


@cache
def _forms(name: str) -> frozenset[str]:
    return Name(name, "").forms
