"""The steps of the second look: people taken for things come back, wrong joins are undone, and doubles are joined."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from longfic.books.book import Book
from longfic.books.characters.identities import Identity
from longfic.books.characters.lexicon import TITLE_GENDERS
from longfic.books.characters.names import Form
from longfic.books.characters.places import is_real, possible_name
from longfic.books.characters.revising import bars
from longfic.books.characters.revising.company import Company
from longfic.books.characters.revising.pairs import forms_and_bearers, possible_doubles
from longfic.books.characters.revising.parts import joined, part_of
from longfic.books.characters.revising.things import Familiar, thing_table, words_of
from longfic.books.characters.revising.trees import Trees

FITTED = Path(__file__).with_name("fitted")
# Only the most often named are compared, so that the work grows no faster than the book.
COMPARED = 120
MINOR = 15  # Uses. One who is named more often is hardly taken for a thing.
_ROUNDS = 4


class Judges(NamedTuple):
    person: Trees
    place: Trees
    own_form: Trees
    same: Trees
    familiar: Familiar


@cache
def shipped() -> Judges:
    *trees, familiar = (json.loads((FITTED / f"{name}.json").read_text("utf-8")) for name in Judges._fields)
    person, place, own_form, same = (Trees(**each) for each in trees)
    return Judges(person, place, own_form, same, Familiar(**familiar))


@dataclass(frozen=True)
class Revision:
    people: list[Identity]  # The most often named first.
    things: list[Identity]
    places: dict[Identity, Form]  # The things that are invented places, each with its name.
    doubtful: set[Form]  # Forms that may be another's than their bearer's.
    maybe_same: list[tuple[Identity, Identity]]  # The likeliest first.


def revise(book: Book, identities: Sequence[Identity]) -> Revision:
    judges = shipped()
    regained, places = _people_and_places(book.text, identities, judges)
    things = [one for one in identities if not one.is_person and one not in regained]
    everyone = ranked(one for one in identities if one in regained or one.is_person)
    if not everyone:
        return Revision([], things, places, set(), [])
    people, company = everyone[:COMPARED], Company(book, everyone[:COMPARED])
    people, doubtful = parted(people, company, len(book.text), judges.own_form)
    people, maybe_same = _without_doubles(people, company, len(book.text), judges.same)
    return Revision(ranked([*people, *everyone[COMPARED:]]), things, places, doubtful, maybe_same)


def _people_and_places(
    text: str, identities: Sequence[Identity], judges: Judges
) -> tuple[set[Identity], dict[Identity, Form]]:
    """Those among the names that the rules took for things."""
    things = [one for one in identities if not one.is_person]
    if not things:
        return set(), {}
    evidence = thing_table(things, identities, text, judges.familiar)
    likely_places = compress(things, judges.place.chances(evidence) >= bars.PLACE)
    places = {one: name for one in likely_places if (name := possible_name(one))}
    likely_people = compress(things, judges.person.chances(evidence) >= bars.for_person(evidence))
    return {one for one in likely_people if one not in places and _may_be_person(one)}, places


def _may_be_person(one: Identity) -> bool:
    return one.count <= 2 * MINOR and not all(word in TITLE_GENDERS or is_real((word,)) for word in words_of(one))


def ranked(people: Iterable[Identity]) -> list[Identity]:
    return sorted(people, key=lambda one: (-one.count, min(one.forms)))


def parted(people: Sequence[Identity], company: Company, length: int, judge: Trees) -> tuple[list[Identity], set[Form]]:
    """The people, with each form that is likely another's as one more, and the forms that stay but are in doubt."""
    pairs, evidence = forms_and_bearers(people, company, length)
    if not pairs:
        return list(people), set()
    forms = [min(part.forms) for part, _ in pairs]
    judged = np.where(bars.is_her_mother(evidence), 0, judge.chances(evidence))
    chances, doubtful = dict(zip(forms, judged, strict=True)), set(compress(forms, judged < bars.for_alias(evidence)))
    parts = []
    for one in people:
        if len(one.forms) == 1:
            parts.append(one)
            continue
        # Of two forms that disown each other, one is enough to take away.
        core = max(one.forms, key=lambda form: (chances[form] >= bars.OWN_FORM, len(one.forms[form].spans)))
        kept = [form for form in one.forms if form == core or chances[form] >= bars.OWN_FORM]
        parts.append(one if len(kept) == len(one.forms) else part_of(one, kept))
        parts += (part_of(one, [form]) for form in one.forms if form not in kept)
        doubtful -= {core, *(one.forms.keys() - kept)}
    return ranked(parts), doubtful


def _without_doubles(
    people: list[Identity], company: Company, length: int, judge: Trees
) -> tuple[list[Identity], list[tuple[Identity, Identity]]]:
    """The people after the sure joins, and the less sure pairs. Nobody is joined twice without being judged anew."""
    for rounds_left in range(_ROUNDS, -1, -1):
        pairs, evidence = possible_doubles(people, company, length)
        if not pairs:
            return people, []
        chances = judge.chances(evidence)
        order, is_sure = np.argsort(-chances, kind="stable"), chances >= bars.for_join(evidence)
        sure = [pairs[at] for at in order if is_sure[at]]
        if not sure or not rounds_left:
            break
        people = with_joins(people, sure)
    is_likely = chances >= bars.for_hint(evidence)
    return people, [pairs[at] for at in order if is_likely[at]]


def with_joins(people: Sequence[Identity], pairs: Iterable[tuple[Identity, Identity]]) -> list[Identity]:
    """One who waits for a better pair's join to be judged is not joined to a worse one meanwhile."""
    seen: set[Identity] = set()
    left, new = dict.fromkeys(people), []
    for one, other in pairs:
        if one not in seen and other not in seen:
            new.append(joined(one, other))
            del left[one], left[other]
        seen |= {one, other}
    return ranked([*left, *new])
