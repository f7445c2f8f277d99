"""Joining the words of one name, such as "Miss Eliza Bennet", and reading the words around it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from longfic.books.characters.lexicon import USUAL_TITLES
from longfic.books.renaming.finding import Finder
from longfic.books.renaming.names import common_given_names
from longfic.books.renaming.roster import Roster
from longfic.books.renaming.spellings import Hit
from longfic.books.renaming.words import (
    CALENDAR,
    PARTICLES,
    PLACE_OPENINGS,
    PLACE_WORDS,
    ROMAN,
    STOP_WORDS,
    TITLE_GENDERS,
    listed,
    recased,
    word_after,
    word_before,
)

_AGES, _LOWER_CASE_TITLES = listed("titles", "ages"), listed("titles", "lower_case")
_THINGS = PLACE_OPENINGS | listed("places", "vessels") | listed("titles", "firms")
_GROUPS = listed("others", "groups")
_SPACE = re.compile(rf"_?[ \n-]_?(?:(?:{'|'.join(sorted(PARTICLES))}) )*(?:[A-Z]\. )*")
_AFTER_INITIAL = re.compile(r"\.? ?(?:[A-Z]\. ?)*")
_IN_PLACE = re.compile(
    rf"(?:['’]s (?:Inn|Hotel|Bank|Lane|Court|Buildings)|[ -](?:{'|'.join(sorted(PLACE_WORDS - {'St', 'Head'}))})"
    r"|[ -](?:street|square|road|avenue)|,? (?:and|&) (?:Sons?|Co|Company))(?![^\W_])"
)
_INN_OR_SHIP = re.compile(r"(?:\b(?:at|aboard|board|sign of) the |\b[Tt]he _)$")
_OTHERS_NAME = re.compile(r"\b(?:mother|father|aunt|uncle)['’]s (?:\w+ )?name(?: was| is| had been| being|,) $")
_STRAY_INITIAL = re.compile(r"(?<![^\W_])[A-HJ-Z]\. $")


class Run(NamedTuple):
    """The words of one name, without its title."""

    start: int
    end: int
    terms: tuple[str, ...]
    title: str  # In its usual spelling: "Mr" for "Monsieur".
    age: str  # "old", "young"
    plural: bool
    capitals: bool
    ends_in_initial: bool
    is_thing: bool  # A street, inn, ship or firm.
    is_another: bool  # Part of a name that the cast does not have.
    is_family: bool  # "the Marshes", "the Marsh girls"
    is_generic: bool  # "a Marsh", "the name of Marsh"
    is_unsure: bool  # An initial that may stand for several names.


def find_runs(text: str, hits: Sequence[Hit], finder: Finder) -> list[Run]:
    names = [hit for hit in hits if hit.kind != "place" and not hit.ending]
    runs = [_run(text, group, finder) for group in _groups(text, names, finder.roster)]
    for at in range(1, len(runs)):
        before, run = runs[at - 1 : at + 1]
        is_twice = before.terms == run.terms and run.terms[0] in finder.roster.surnames and not before.title
        if is_twice and text[before.end : run.start] in (" and ", " AND ", " & "):  # A firm or a lawsuit.
            runs[at - 1 : at + 1] = before._replace(is_thing=True), run._replace(is_thing=True)
    return runs


def _groups(text: str, hits: Sequence[Hit], roster: Roster) -> Iterator[list[Hit]]:
    group: list[Hit] = []
    for at, hit in enumerate(hits):
        if group and not _continues(text, hits, at, roster):
            yield group
            group = []
        group.append(hit)
    if group:
        yield group


def _continues(text: str, hits: Sequence[Hit], at: int, roster: Roster) -> bool:
    before, hit = hits[at - 1], hits[at]
    if hit.start - before.end > 12 or before.plural:
        return False
    is_given = any(before.term in each.first for each in roster.bearers[before.term])
    if before.kind == "initial":
        return is_given and bool(_AFTER_INITIAL.fullmatch(text, before.end, hit.start))
    if _is_quoted_nickname(text, hits, at) or _is_quoted_nickname(text, hits, at - 1):
        return True
    if not _SPACE.fullmatch(text, before.end, hit.start):
        # The cast may join them with other words: "Guy of Gisbourne".
        written = _folded(before.term + text[before.end : hit.start] + hit.term)
        return any(written in _folded(form) for each in roster.bearers[before.term] for form in each.forms)
    # In "gave Darcy Elizabeth's letter", a surname ends one name.
    return (
        is_given or hit.term in roster.surnames or any(hit.term in each.terms for each in roster.bearers[before.term])
    )


def _folded(name: str) -> str:
    return name.replace("’", "'").lower()


def _is_quoted_nickname(text: str, hits: Sequence[Hit], at: int) -> bool:
    """As in John "Jack" Marsh."""
    return (
        0 < at < len(hits) - 1
        and text[hits[at - 1].end : hits[at].start] in (' "', " “")
        and text[hits[at].end : hits[at + 1].start] in ('" ', "” ")
    )


def _run(text: str, hits: Sequence[Hit], finder: Finder) -> Run:
    first, last = hits[0], hits[-1]
    start, end = first.start, last.end
    title, age, before = _words_before(text, start, first.term in finder.roster.surnames)
    is_bare = not title and len(hits) == 1
    has_article = before.lower() in ("the", "a", "an")
    is_group = word_after(text, end)[0] in _GROUPS or (last.plural and (bool(title) or has_article))
    return Run(
        start,
        end,
        tuple(dict.fromkeys(hit.term for hit in hits)),
        title,
        age,
        last.plural,
        capitals=all(hit.capitals for hit in hits if hit.kind == "name") and any(hit.capitals for hit in hits),
        ends_in_initial=last.kind == "initial",
        is_thing=_is_thing(text, hits, "" if title else before, finder)
        or (is_bare and first.term in finder.roster.places),
        is_another=_is_name_after(text, end, finder)
        or (not title and not age and _is_name_before(text, first, before, finder))
        or (is_bare and first.term in finder.roster.surnames and _is_called_surname(text, start, end))
        or (before in ("was", "is", "been", "being") and bool(_OTHERS_NAME.search(text, max(start - 50, 0), start))),
        is_family=is_group and last.term in finder.roster.surnames,
        is_generic=is_bare and (has_article or text[max(start - 8, 0) : start] == "name of "),
        is_unsure=any(hit.candidates for hit in hits),
    )


def _is_thing(text: str, hits: Sequence[Hit], before: str, finder: Finder) -> bool:
    start, end = hits[0].start, hits[-1].end
    if _IN_PLACE.match(text, end) or (hits[-1].capitals and recased(word_after(text, end)[0]) in PLACE_WORDS):
        return True
    if before.lower() == "the" and _INN_OR_SHIP.search(text, max(start - 14, 0), start):
        return not _has_article(hits[0], finder)
    return recased(before) in _THINGS


def _words_before(text: str, start: int, is_surname: bool) -> tuple[str, str, str]:
    """The title, a word such as "old", and the word before those."""
    word, at = word_before(text, start)
    if is_surname and (word in PARTICLES or word == "of"):
        earlier, earlier_at = word_before(text, at)
        if recased(earlier) in TITLE_GENDERS:
            word, at = earlier, earlier_at
    title = age = ""
    if recased(word) in TITLE_GENDERS or (is_surname and word in _LOWER_CASE_TITLES):
        title = recased(word).capitalize()
        title = USUAL_TITLES.get(title, title)
        word, at = word_before(text, at)
    if word.lower() in _AGES:
        age = word.lower()
        word, at = word_before(text, at)
    return title, age, word


def _is_called_surname(text: str, start: int, end: int) -> bool:
    around = text[max(start - 30, 0) : end + 30]
    return "name" in around and any(words in around for words in ("family name", "surname", "maiden name"))


def _has_article(hit: Hit, finder: Finder) -> bool:
    """Whether the cast calls a bearer so: "the Dodger"."""
    forms = (form for each in finder.roster.bearers[hit.term] for form in each.forms)
    return any(form.lower().startswith("the ") and hit.term in form for form in forms)


def _is_name_before(text: str, hit: Hit, word: str, finder: Finder) -> bool:
    """Whether a given name or an initial that is no term comes first: "Sarah Marsh", "T. Marsh"."""
    start = hit.start
    if not word:
        if text[start - 1 : start] == "-":
            return text[max(start - 20, 0) : start - 1].rpartition(" ")[2].istitle() and text[start - 2].isalpha()
        return text[max(start - 2, 0) : start] == ". " and bool(_STRAY_INITIAL.search(text, max(start - 3, 0), start))
    word = recased(word)
    if not word[0].isupper() or word in STOP_WORDS or word in CALENDAR or word in finder.roster.bearers or "'" in word:
        return False
    comes_first = any(each.first[:1] == (hit.term,) for each in finder.roster.bearers[hit.term])
    return word in common_given_names() or not (comes_first or word.lower() in finder.words.ordinary)


def _is_name_after(text: str, end: int, finder: Finder) -> bool:
    """Whether a surname that is no term follows: "Jane Brown", but not the heading "Jane Returns"."""
    word, word_end = word_after(text, end)
    if not word:
        return text[end : end + 1] == "-" and text[end + 1 : end + 2].isupper()
    word = recased(word)
    is_known = word in STOP_WORDS or word in CALENDAR or word in TITLE_GENDERS or word in finder.roster.bearers
    if not word[0].isupper() or is_known or len(word) == 1 or ROMAN.fullmatch(word.upper()):
        return False
    if word.lower() not in finder.words.ordinary:
        return True
    rest = text[word_end : word_end + 80].partition("\n")[0]
    return any(each.islower() and len(each) > 4 for each in rest.split())
