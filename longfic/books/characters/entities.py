"""A book's characters and other named things, found in its bare text. A cast, where there is one, has the last word."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from longfic.books.book import Book, Span
from longfic.books.characters.aliases import merge_aliases
from longfic.books.characters.authors import without_author
from longfic.books.characters.casts import Cast, Character
from longfic.books.characters.chinese_names import chinese_gender, find_chinese_names, find_forms, split_name
from longfic.books.characters.identities import Identity
from longfic.books.characters.lexicon import TITLE_GENDERS, given_names
from longfic.books.characters.names import Form, find_names
from longfic.books.characters.places import place_name
from longfic.books.characters.speech import HAN, find_turns

__all__ = ["Entity", "find_characters", "find_entities", "is_chinese"]


@dataclass(frozen=True)
class Entity:
    name: str
    aliases: tuple[str, ...]  # Its other names in the text, the commonest first.
    gender: str  # female, male or unknown
    first: tuple[str, ...]  # The given name, then its short forms.
    last: tuple[str, ...]
    mentions: tuple[Span, ...] = field(repr=False)  # In order. No two entities' mentions overlap.
    is_character: bool = True
    cast_id: str | None = None
    is_place: bool = False  # A town, house, ship or firm that is not a well-known real one.


def find_characters(book: Book, cast: Cast | None = None) -> list[Entity]:
    """The people of a book, the most mentioned first. Every member of the cast is among them."""
    return [entity for entity in find_entities(book, cast) if entity.is_character]


def find_entities(book: Book, cast: Cast | None = None) -> list[Entity]:
    """The characters and, except in Chinese, the places and other named things, the most mentioned first."""
    if is_chinese(book.text):
        entities = [_chinese(forms, book.text) for forms in find_chinese_names(book.text, find_turns(book))]
    else:
        entities = [as_entity(each, book.text, each.is_person) for each in find_identities(book)]
    if cast:
        entities = list(_with_cast(entities, cast, book.text))
    return sorted(entities, key=lambda entity: (-len(entity.mentions), entity.name))


def find_identities(book: Book) -> list[Identity]:
    """The names of a book in a script with capitals, as the rules group them."""
    return merge_aliases(book.text, without_author(find_names(book.text, find_turns(book)), book))


def is_chinese(text: str) -> bool:
    """Whether Chinese characters make up much of a text."""
    sample = text[:: len(text) // 5000 + 1]
    return len(re.findall(f"[{HAN}]", sample)) > len(re.findall("[A-Za-z]", sample)) / 2


def spellings(text: str, spans: Iterable[Span]) -> Counter[str]:
    """How often each way of writing a name stands at the spans."""
    written = (" ".join(text[start:end].split()) for start, end in spans)
    return Counter(name.title() if name.isupper() else name for name in written)


def as_entity(identity: Identity, text: str, person: bool) -> Entity:
    mentions = tuple(identity.spans)
    place = None if person else place_name(identity)
    form = place or _main_form(identity, person)
    name = spellings(text, identity.forms[form].spans).most_common(1)[0][0]
    aliases = tuple(alias for alias, _ in spellings(text, mentions).most_common() if alias != name)
    if not person:
        return Entity(name, aliases, "unknown", (), (), mentions, is_character=False, is_place=place is not None)
    first, last = [identity.first, *identity.other_first], [*identity.last.split()[-1:], *identity.other_last]
    if not identity.first and not identity.titles and len(identity.forms) == 1:  # One bare word: Fagin, Heidi.
        first, last = last, []
    return Entity(name, aliases, identity.gender, _terms(first), _terms(last), mentions)


def _main_form(identity: Identity, is_person: bool) -> Form:
    """A person's full name, if it is more than a word that once stood before the name. A surname keeps its title."""

    usual = max(identity.forms, key=lambda form: len(identity.forms[form].spans)).words[-1]

    def rank(form: Form) -> tuple[bool, bool, float]:
        usage, is_full = identity.forms[form], len(form.words) > 1
        count = len(usage.spans)
        weight = 1 if not form.title else 0.1 if is_full and identity.first else 4 if not identity.first else 1
        if usage.signs["ordinary"] and not is_full and 2 * count <= identity.count:
            weight /= 10
        is_given = form.words[0] in given_names()
        is_chance = usage.signs["ordinary"] > 0 and not is_given and (count == 1 or 4 * count < identity.count)
        is_husbands = form.title == "Mrs" and not identity.first
        is_used = (
            count > 1 or identity.count < 50 or is_given or form.words[:1] in (each.words for each in identity.forms)
        )
        is_best = is_person and is_full and is_used and not is_chance and not is_husbands
        return is_best, is_best and usual in form.words, count * weight

    return max(identity.forms, key=rank)


def _terms(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for word in words if word and word not in TITLE_GENDERS))


def _chinese(forms: dict[str, list[Span]], text: str) -> Entity:
    ranked = sorted(forms, key=lambda form: (-len(forms[form]), form))
    name = next((form for form in ranked if split_name(form)[1]), ranked[0])
    first, last = ((term,) if term else () for term in split_name(name))
    mentions = tuple(sorted(span for spans in forms.values() for span in spans))
    return Entity(
        name, tuple(form for form in ranked if form != name), chinese_gender(forms, text), first, last, mentions
    )


def _with_cast(entities: list[Entity], cast: Cast, text: str) -> Iterator[Entity]:
    """A mention goes to the member whose name it is; the other mentions of its entity follow, if they can be theirs."""
    members = cast.characters
    owners = _owners(cast)
    mentions: dict[str, list[Span]] = {key: [] for key in members}
    taken = bytearray(len(text))
    others = []
    for entity in entities:
        named = {span: owners.get(_plain(text[span.start : span.end])) for span in entity.mentions}
        votes = Counter(key for key in named.values() if key and _agree(members[key], entity))
        heir = votes.most_common(1)[0][0] if votes else None
        for span, key in named.items():
            if owner := key or heir:
                mentions[owner].append(span)
        if rest := tuple(span for span, key in named.items() if not (key or heir)):
            others.append(replace(entity, mentions=rest))
        for start, end in entity.mentions:
            taken[start:end] = b"\1" * (end - start)
    for key, member in members.items():  # Names that capitals don't show: "the creature".
        forms = frozenset({member.name, member.short, *member.aliases})
        spans = (
            [span for _, span in find_forms(text, forms)] if is_chinese(member.name) else cast.mentions(member, text)
        )
        for start, end in sorted(spans, key=lambda span: span.start - span.end):
            if not any(taken[start:end]):
                mentions[key].append(Span(start, end))
                taken[start:end] = b"\1" * (end - start)
    for key, member in members.items():
        written = dict.fromkeys([*(name for name, _ in spellings(text, mentions[key]).most_common()), *member.aliases])
        aliases = tuple(alias for alias in written if alias != member.name)
        yield Entity(
            member.name, aliases, member.gender, member.first, member.last, tuple(sorted(mentions[key])), True, key
        )
    yield from others


def _owners(cast: Cast) -> dict[str, str | None]:
    """The member that each form names, or None where two share it. A stated name outranks a given name."""
    stated = [(form, key) for key, one in cast.characters.items() for form in (one.name, one.short, *one.aliases)]
    given = [(form, key) for key, one in cast.characters.items() for form in one.first]
    owners: dict[str, str | None] = {}
    for pairs in (given, stated):
        found: dict[str, str | None] = {}
        for form, key in pairs:
            found[_plain(form)] = key if found.get(_plain(form), key) == key else None
        owners |= found
    return owners


def _plain(name: str) -> str:
    return " ".join(name.casefold().replace(".", " ").replace("’", "'").split()).removeprefix("the ")


def _agree(member: Character, entity: Entity) -> bool:
    return "unknown" in (member.gender, entity.gender) or member.gender == entity.gender
