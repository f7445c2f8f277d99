"""Drafted casts of the little-known English novels against their shipped casts. docs/own-books.md has the method.

python benchmarks/cast_drafts.py tuning --show
python benchmarks/cast_drafts.py held-out
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

from longfic.books.catalog import CASTS, catalog
from longfic.books.characters.casts import Cast, Character, read_cast
from longfic.books.characters.drafting import draft_cast
from longfic.books.characters.revising.found import find_for_draft
from longfic.books.reading.opening import read_book
from longfic.books.renaming.words import TITLE_GENDERS

HALVES = ("tuning", "held-out")
KEPT = 60  # As `longfic cast` does by default.


def half(name: str) -> list[str]:
    """The books whose id's SHA-256 opens with an even byte are for tuning."""
    books = (each.id for each in catalog().values() if each.language == "en" and not each.well_known)
    in_half = (book for book in books if HALVES[sha256(book.encode()).digest()[0] % 2] == name)
    return [book for book in in_half if (CASTS / f"{book}.toml").exists()]


@cache
def words(form: str) -> tuple[str, ...]:
    return tuple(word for word in re.findall(r"[^\W\d_]{2,}", form) if word[0].isupper() and word != "The")


def forms(character: Character) -> set[str]:
    return {character.name, character.short, *character.aliases}


def bearers(form: str, cast: Cast) -> list[Character]:
    """Those who list the form or, if nobody does, who have all its words and the gender of its title."""
    people = cast.characters.values()
    if listing := [each for each in people if words(form) in map(words, forms(each))]:
        return listing
    proper = {word for word in words(form) if word not in TITLE_GENDERS}
    gender = next((TITLE_GENDERS[word] for word in words(form) if word in TITLE_GENDERS), "unknown")
    return [
        each
        for each in people
        if proper and proper <= set(words(" ".join([*forms(each), *each.terms])))
        if gender == each.gender or "unknown" in (gender, each.gender)
    ]


def uses(draft: Cast, text: str) -> Counter[str]:
    """How often the text has each drafted form, other than within a longer one."""
    listed = sorted({form for each in draft.characters.values() for form in forms(each)}, key=len, reverse=True)
    return Counter(re.findall(rf"\b(?:{'|'.join(map(re.escape, listed))})\b", text))


def judge(draft: Cast, reference: Cast, text: str) -> Iterator[tuple[Character, list[Character], set[str]]]:
    """Each described character, with the drafted entries that stand for them and those entries' faults."""
    counts = uses(draft, text)
    entries: defaultdict[str, list[Character]] = defaultdict(list)
    merged: set[str] = set()
    for entry in draft.characters.values():
        votes: Counter[str] = Counter()
        for form in sorted(forms(entry)):
            if len(found := bearers(form, reference)) == 1:
                votes[found[0].id] += counts[form]
        if votes:
            entries[votes.most_common(1)[0][0]].append(entry)
        if len(votes) > 1:
            merged |= votes.keys()
    for person in (each for each in reference.characters.values() if each.facts):
        own = entries[person.id]
        faults = {
            "missed": not own,
            "misnamed": bool(own) and person not in bearers(own[0].name, reference),
            "split": len(own) > 1,
            "merged": person.id in merged,
        }
        yield person, own, {fault for fault, holds in faults.items() if holds}


def report(tally: Counter[str]) -> None:
    people, found = tally["people"], tally["people"] - tally["missed"]
    print(f"{tally['books']} books, {people} described characters")
    for measure, count, total in (
        ("found", found, people),
        ("under a right name", found - tally["misnamed"], found),
        ("split or merged", tally["split or merged"], people),
        ("  split", tally["split"], people),
        ("  merged", tally["merged"], people),
        ("splits that a comment points out", tally["pointed out"], tally["split"]),
        ("drafted entries with such a comment", tally["pointing"], tally["entries"]),
        ("drafted entries that share a word with someone in the cast", tally["known entries"], tally["entries"]),
        ("drafted places that the cast lists", tally["right places"], tally["drafted places"]),
        ("the cast's places that are drafted", tally["found places"], tally["places"]),
    ):
        print(f"{measure}: {count} of {total}, {count / max(total, 1):.1%}")


def count(draft: Cast, reference: Cast, text: str, show: bool, doubles: Mapping[str, list[str]]) -> Counter[str]:
    tally = Counter(books=1, places=len(reference.places), pointing=sum(map(bool, doubles.values())))
    for person, own, faults in judge(draft, reference, text):
        tally.update(["people", *faults])
        tally["split or merged"] += bool(faults & {"split", "merged"})
        tally["pointed out"] += any(other.name in doubles.get(each.name, ()) for each in own for other in own)
        if show and faults:
            drafted = " | ".join(", ".join((each.name, *each.aliases)) for each in own)
            print(f"{reference.book_id} {'+'.join(sorted(faults))} {person.name}: {drafted}")
    known = {word for each in reference.characters.values() for word in words(" ".join([*forms(each), *each.terms]))}
    tally["entries"] = len(draft.characters)
    tally["known entries"] = sum(
        any(word in known and word not in TITLE_GENDERS for word in words(each.name))
        for each in draft.characters.values()
    )
    pairs = [(a, b) for a in draft.places for b in reference.places if is_same_place(a, b)]
    tally["drafted places"] = len(draft.places)
    tally["right places"], tally["found places"] = len({a for a, _ in pairs}), len({b for _, b in pairs})
    return tally


def is_same_place(one: str, other: str) -> bool:
    return set(words(one)) <= set(words(other)) or set(words(other)) <= set(words(one))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=HALVES)
    parser.add_argument("--show", action="store_true", help="print each fault")
    parser.add_argument("--drafts", type=Path, help="judge the files ID.toml of this folder instead")
    arguments = parser.parse_args()
    tally: Counter[str] = Counter()
    for name in half(arguments.half):
        book = read_book(name)
        if arguments.drafts:
            cast, doubles = read_cast(arguments.drafts / f"{name}.toml"), {}
        else:
            draft = draft_cast(book, find_for_draft(book), KEPT)
            cast, doubles = draft.cast, draft.doubles
        tally += count(cast, read_cast(CASTS / f"{name}.toml"), book.text, arguments.show, doubles)
    report(tally)


if __name__ == "__main__":
    main()
