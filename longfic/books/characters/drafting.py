"""A draft cast for a book: its characters, their names and its places, found in the bare text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from textwrap import fill
from typing import Any

from longfic.books.book import Book
from longfic.books.characters.casts import FORMAT, Cast, Character, Fact
from longfic.books.characters.entities import Entity, is_chinese, spellings
from longfic.books.characters.lexicon import TITLE_GENDERS, USUAL_TITLES
from longfic.books.characters.revising.found import Found
from longfic.books.passages.phrases import occurrences
from longfic.files.labels import labels_text

# A term that is also a word stays a term while the book has at most one lower-case use for this many with a capital.
_CAPITAL_RATIO = 5
# An alias is sure if it is used this many times as often as anyone else whom it could mean is named at all.
_SURE_RATIO = 20
_OTHER_NAMES = 60
_DOUBLES = 3
_ADVICE = """\
# A draft. Read the names and places, and give characters descriptions like these:
#   level_1 = { text = "the ferryman who loses his boat", cues = ["ferry", "swept away"] }
#   level_2 = [{ text = "the uncle of {another-id}", cues = ["uncle", "niece"] }]
# Swap questions ask about described characters who are not named in the book's last quarter. The other
# configs need ten described characters at a level.
# Then say in label_source who wrote them, and run `longfic gandalf check` on this file.
"""


@dataclass(frozen=True)
class Draft:
    cast: Cast
    comments: dict[str, list[str]]  # By character: each name's uses, those left out, and who may be the same person.
    doubles: dict[str, list[str]]  # By name: the names of those who may be the same person.
    other_names: tuple[str, ...]  # So that a character who was taken for a thing is not lost.


def draft_cast(book: Book, found: Found, kept: int, ordinary_words: Collection[str] = ()) -> Draft:
    """A cast of the `kept` most often named of the people found, with the invented places."""
    people = found.people[:kept]
    doubtful, dropped = _ordinary_terms(book.text, people, ordinary_words)
    characters: dict[str, Character] = {}
    comments, doubles, listed = {}, {}, {each.name for each in people}
    for each in people:
        key = _unused(re.sub(r"[\W_]+", "-", each.name.lower()).strip("-") or "character", characters)
        first, last = (tuple(term for term in terms if term not in dropped) for terms in (each.first, each.last))
        uses = spellings(book.text, each.mentions)
        named = (alias for alias in each.aliases if is_chinese(alias) or any(term in alias for term in first + last))
        likely = (alias for alias in named if alias not in found.doubtful)
        aliases = tuple(alias for alias in likely if _is_sure(alias, uses[alias], each, found.people))
        short = next((term for term in first if term in aliases), each.name)
        characters[key] = Character(key, each.name, short, aliases, each.gender, first, last, False, (), ())
        comments[key] = list(_comments(characters[key], uses, found.things))
        doubles[each.name] = [name for name in found.maybe_same.get(each.name, ()) if name in listed][:_DOUBLES]
        if doubles[each.name]:
            comments[key].append(f"May be the same person as {' or '.join(doubles[each.name])}")
    others = sorted((*found.people[kept:], *found.things), key=lambda each: -len(each.mentions))
    names = (each.name for each in others if len(each.mentions) > 1 and not each.is_place)
    places = tuple(each.name for each in found.things if each.is_place)
    cast = Cast(book.id, "drafted by rule", tuple(sorted(doubtful)), _with_shared_terms(characters), places)
    return Draft(cast, comments, doubles, tuple(islice(names, _OTHER_NAMES)))


def _ordinary_terms(text: str, people: Sequence[Entity], ordinary_words: Collection[str]) -> tuple[set[str], set[str]]:
    """The terms that are words too: those that with a capital are still the name, and those to leave out."""
    doubtful, dropped = set(), set()
    # Without its only term a character cannot be described, so more lower-case uses are borne.
    sole = {terms[0] for each in people if len(terms := _words(each.name)) == 1}
    for term in {term for each in people for term in (*each.first, *each.last)}:
        lower = len(occurrences(text, [term.lower()], match_case=True)) if term != term.lower() else 0
        if lower * (0.5 if term in sole else _CAPITAL_RATIO) > len(occurrences(text, [term], match_case=True)):
            dropped.add(term)
        elif lower or term.lower() in ordinary_words:
            doubtful.add(term)
    return doubtful, dropped


def _is_sure(alias: str, uses: int, owner: Entity, everyone: Sequence[Entity]) -> bool:
    """Whether an alias could hardly mean anyone but its owner."""
    others = [each for each in everyone if each is not owner]
    if any(alias == each.name or alias in each.aliases for each in others):
        return False
    rivals = (each for each in others if _could_mean(alias, owner, each))
    return uses >= _SURE_RATIO * sum(len(each.mentions) for each in rivals)


def _could_mean(alias: str, owner: Entity, other: Entity) -> bool:
    words, title = _words(alias), _title(alias)
    if not words or not set(words) <= {*other.first, *other.last}:
        return False
    if {owner.gender, other.gender} == {"female", "male"}:
        # A bare surname is nearly always a man's.
        return not title and owner.gender == "female"
    titles = {_title(name) for name in (other.name, *other.aliases)} - {""}
    return not title or title in titles or (title in ("Mr", "Miss") and not titles)


def _words(name: str) -> list[str]:
    """A name's words, without its titles, initials and particles."""
    words = re.findall(r"[^\W\d_][\w'’-]+", name)
    return [word for word in words if not word.islower() and word not in TITLE_GENDERS]


def _title(name: str) -> str:
    word = name.split()[0].rstrip(".")
    return USUAL_TITLES.get(word, word) if word in TITLE_GENDERS else ""


def _comments(character: Character, uses: Counter[str], things: Sequence[Entity]) -> Iterator[str]:
    listed = {character.name, *character.aliases}
    yield "Uses: " + ", ".join(f"{name} {count}" for name, count in uses.most_common() if name in listed)
    unsure = [(name, count) for name, count in uses.most_common() if name not in listed]
    for each in things:
        if " " in each.name and not each.is_place and each.name.split()[-1] in character.last:
            unsure.append((each.name, len(each.mentions)))
    if unsure:
        yield "Left out, as they may mean another: " + ", ".join(f"{name} {count}" for name, count in unsure)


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


def draft_text(draft: Draft, book: str) -> str:
    """The draft as a file, with `book` as the way to its text."""
    comments = (draft.comments[key] for key in draft.cast.characters)
    text = re.sub(
        r"(?m)^\[characters\..*\n",
        lambda header: header[0] + "".join(map(_comment, next(comments))),
        cast_text(draft.cast, book),
    )
    closing = "\n" + _comment(f"Other frequent names: {', '.join(draft.other_names)}") if draft.other_names else ""
    return _ADVICE + text + closing


def _comment(text: str) -> str:
    return fill(text, 118, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False) + "\n"


def cast_text(cast: Cast, book: str) -> str:
    """The cast as a file, with `book` as the way to its text."""
    values = {"format": FORMAT, "book": book, "label_source": cast.label_source}
    lists = {"unambiguous": cast.unambiguous, "places": cast.places, "keep": cast.keep}
    sections = {key: _section(each) for key, each in cast.characters.items()}
    return labels_text(values | lists, "characters", sections)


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
