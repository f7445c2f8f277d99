"""The people and things that a draft is made from."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from longfic.books.book import Book
from longfic.books.characters.entities import Entity, as_entity, find_entities, find_identities, is_chinese, spellings
from longfic.books.characters.identities import Identity
from longfic.books.characters.lexicon import TITLE_GENDERS
from longfic.books.characters.names import Form
from longfic.books.characters.revising.parts import part_of
from longfic.books.characters.revising.revision import Revision, ranked, revise


@dataclass(frozen=True)
class Found:
    people: list[Entity]  # The most often named first, as the things are.
    things: list[Entity] = field(default_factory=list)
    doubtful: frozenset[str] = frozenset()  # Aliases that may be another's.
    maybe_same: dict[str, list[str]] = field(default_factory=dict)  # By name, the likeliest first.


def find_for_draft(book: Book) -> Found:
    """The book's entities after the second look. Chinese ones get none, as its evidence is English."""
    if is_chinese(book.text):
        return Found(find_entities(book))
    return written_out(revise(book, find_identities(book)), book.text)


def written_out(revision: Revision, text: str) -> Found:
    people = {one: _person(one, revision.doubtful, text) for one in revision.people}
    things = []
    for one in ranked(revision.things):
        thing = replace(as_entity(one, text, False), is_place=one in revision.places)
        if form := revision.places.get(one):
            thing = replace(thing, name=spellings(text, one.forms[form].spans).most_common(1)[0][0])
        things.append(thing)
    doubtful = (
        span for one in people for form in revision.doubtful & one.forms.keys() for span in one.forms[form].spans
    )
    maybe_same = defaultdict(list)
    for one, other in revision.maybe_same:
        maybe_same[people[one].name].append(people[other].name)
        maybe_same[people[other].name].append(people[one].name)
    return Found(list(people.values()), things, frozenset(spellings(text, doubtful)), dict(maybe_same))


def _person(one: Identity, doubtful: set[Form], text: str) -> Entity:
    """A bare title such as "the Captain" is no name, and nor is a form that may be another's."""
    whole = as_entity(one, text, True)
    named = [form for form in one.forms if form.words[-1] not in TITLE_GENDERS]
    sure = [form for form in named if form not in doubtful] or named
    if len(sure) in (0, len(one.forms)):
        return whole
    name = as_entity(part_of(one, sure), text, True).name
    aliases = tuple(each for each, _ in spellings(text, whole.mentions).most_common() if each != name)
    return replace(whole, name=name, aliases=aliases)
