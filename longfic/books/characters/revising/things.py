"""The evidence for whether a name is a character's, an invented place's or neither."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from longfic.books.book import Span
from longfic.books.characters.identities import CALENDAR, PLACE_WORDS, Identity
from longfic.books.characters.places import STREETS, is_real, place_name
from longfic.books.characters.revising.profiles import profile
from longfic.books.characters.revising.trees import Table, as_table

_SIGNS = ("place", "direction", "within", "vessel", "owns", "does", "female", "male", "lower case")
_TOWN_ENDINGS = tuple(
    "ton ville ham ford bury by wood field borough boro burg dale port mouth shire land minster chester wick worth "
    "ley leigh hurst stead bridge combe moor side mere".split()
)
_PEOPLE_ENDINGS = ("an", "ans", "ese", "men", "ish", "ic", "ist", "ists", "ism")
_TOKEN = re.compile(r"[A-Z]\w+|\w+|[^\w _]")
_MARKS = str.maketrans("“”‘’\n", "\"\"''.")
_SAMPLE = 20


class Familiar(NamedTuple):
    """What the names of many novels have in common."""

    # For each word that several have in a name: in how many it is a thing's, and in how many a person's.
    words: Mapping[str, Sequence[int]]
    # For words before or after a name: ten times their log-odds for a character, and for a place among things.
    contexts: Mapping[str, Sequence[int]]


def thing_table(judged: Sequence[Identity], everyone: Sequence[Identity], text: str, familiar: Familiar) -> Table:
    borne = Counter(word for one in everyone if one.is_person for word in words_of(one))
    return as_table(
        [profile(one, len(text)) | _by_name(one, borne, familiar) | _by_use(one, text, familiar) for one in judged]
    )


def _by_name(one: Identity, borne: Counter[str], familiar: Familiar) -> dict[str, float]:
    usual = max(one.forms, key=lambda form: len(one.forms[form].spans)).words
    books, is_person = [familiar.words.get(word, (0, 0)) for word in usual], one.is_person
    return {
        "person by rule": is_person,
        "place by rule": place_name(one) is not None,
        "real": is_real(usual),
        "place word": usual[-1] in PLACE_WORDS,
        "street": usual[-1] in STREETS,
        "calendar": usual[-1] in CALENDAR,
        "plural": one.plural,
        "namesake": one.namesake,
        "ends in s": usual[-1].endswith("s"),
        "ends as a people": usual[-1].endswith(_PEOPLE_ENDINGS),
        "ends as a town": usual[-1].endswith(_TOWN_ENDINGS),
        "people with first word": borne[usual[0]] - is_person,
        "people with last word": borne[usual[-1]] - is_person,
        "books with rarest word": min(map(sum, books)),
        "least share as a person": min((people + 1) / (things + people + 2) for things, people in books),
        "books with first word as a thing": books[0][0],
        "books with first word as a person": books[0][1],
        "books with last word as a thing": books[-1][0],
        "books with last word as a person": books[-1][1],
    }


def _by_use(one: Identity, text: str, familiar: Familiar) -> dict[str, float]:
    row = {sign: one.signs[sign] / (one.count + 1) for sign in _SIGNS}
    uses = [[familiar.contexts.get(key, (0, 0)) for key in contexts(text, span)] for span in sample(one)]
    for at, kind in enumerate(("person", "place")):
        odds = [sum(each[at] for each in use) for use in uses]
        row |= {
            f"mean as a {kind}": sum(odds) / len(odds),
            f"best as a {kind}": max(odds),
            f"worst as a {kind}": min(odds),
        }
    return row


def sample(one: Identity) -> list[Span]:
    return one.spans[:: one.count // _SAMPLE + 1]


def contexts(text: str, span: Span) -> Iterator[str]:
    """The one and two words or marks on either side of a name, as "said to _" and "_ , who"."""
    sides = (text[max(span.start - 30, 0) : span.start], text[span.end : span.end + 30])
    before, after = (
        [
            "Name" if word.istitle() and len(word) > 3 else word.lower()
            for word in _TOKEN.findall(side.translate(_MARKS))
        ]
        for side in sides
    )
    for length in (1, 2):
        yield " ".join([*before[-length:], "_"])
        yield " ".join(["_", *after[:length]])
    yield " ".join([*before[-1:], "_", *after[:1]])


def words_of(one: Identity) -> set[str]:
    return {word for form in one.forms for word in form.words}
