"""A draft cast for a book: its characters and their names, found in the bare text."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from textwrap import fill
from typing import Any

from longfic.books.book import Book
from longfic.books.characters.casts import FORMAT, Cast, Character, Fact
from longfic.books.characters.entities import Entity
from longfic.books.passages.cues import occurrences
from longfic.files.labels import labels_text

# A term that is also a word stays a term while the book has at most one lower-case use for this many with a capital.
_CAPITAL_RATIO = 5
_OTHER_NAMES = 60
_ADVICE = """\
# A draft. Mend the names, and give ten or more characters a description at each level, like this:
#   level_1 = { text = "the ferryman who loses his boat", cues = ["ferry", "swept away"] }
#   level_2 = [{ text = "the uncle of {another-id}", cues = ["uncle", "niece"] }]
# Then say in label_source who wrote them, and run `longfic gandalf check` on this file.
"""


def draft_cast(book: Book, people: Sequence[Entity], ordinary_words: Collection[str]) -> Cast:
    doubtful, dropped = set(), set()
    for term in {term for each in people for term in (*each.first, *each.last)}:
        lower = len(occurrences(book.text, [term.lower()], match_case=True)) if term != term.lower() else 0
        if lower * _CAPITAL_RATIO > len(occurrences(book.text, [term], match_case=True)):
            dropped.add(term)
        elif lower or term.lower() in ordinary_words:
            doubtful.add(term)
    owners = Counter(form for each in people for form in {each.name, *each.aliases})
    characters: dict[str, Character] = {}
    for each in people:
        key = _unused(re.sub(r"[\W_]+", "-", each.name.lower()).strip("-") or "character", characters)
        first, last = (tuple(term for term in terms if term not in dropped) for terms in (each.first, each.last))
        aliases = tuple(alias for alias in each.aliases if owners[alias] == 1)
        short = first[0] if first and first[0] in aliases else each.name
        characters[key] = Character(key, each.name, short, aliases, each.gender, first, last, False, (), ())
    return Cast(book.id, "drafted by rule", tuple(sorted(doubtful)), _with_shared_terms(characters))


def _unused(key: str, taken: Mapping[str, object]) -> str:
    return next(each for each in (key, *(f"{key}-{n}" for n in range(2, len(taken) + 3))) if each not in taken)


def _with_shared_terms(characters: Mapping[str, Character]) -> dict[str, Character]:
    """A word of a name that renaming replaces for another character is this one's term too."""
    first = {term for each in characters.values() for term in each.first}
    last = {term for each in characters.values() for term in each.last}
    completed = {}
    for key, each in characters.items():
        words = [word for word in re.findall(r"[^\W\d_]{2,}", each.name) if word not in each.terms]
        more_first = (word for word in words if word in first - last)
        more_last = (word for word in words if word in last)
        completed[key] = replace(each, first=(*each.first, *more_first), last=(*each.last, *more_last))
    return completed


def cast_text(cast: Cast, book: str) -> str:
    """The cast as a file, with `book` as the way to its text."""
    values = {"format": FORMAT, "book": book, "label_source": cast.label_source}
    lists = {"unambiguous": cast.unambiguous, "places": cast.places, "keep": cast.keep}
    sections = {key: _section(each) for key, each in cast.characters.items()}
    return _ADVICE + labels_text(values | lists, "characters", sections)


def other_names(entities: Iterable[Entity]) -> str:
    """A closing comment, so that a character who was taken for a place or a thing is not lost."""
    names = ", ".join(islice((each.name for each in entities if len(each.mentions) > 1), _OTHER_NAMES))
    return f"\n{fill(f'Other frequent names: {names}', 118, initial_indent='# ', subsequent_indent='# ')}\n" * bool(
        names
    )


def _section(character: Character) -> dict[str, Any]:
    """A character's keys, without those that hold their default."""
    level_1 = [_fact(fact) for fact in character.level_1]
    return vars(character) | {
        "id": None,
        "short": None if character.short == character.name else character.short,
        "narrator": character.narrator or None,
        "level_1": level_1[0] if len(level_1) == 1 else level_1,
        "level_2": [_fact(fact) for fact in character.level_2],
    }


def _fact(fact: Fact) -> dict[str, Any]:
    return vars(fact) | {"bare": None if fact == Fact(fact.text, fact.cues) else fact.bare}
