"""The names that a renamed book still has, for a cast's author to act on."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from longfic.books.characters.casts import Cast, proper_words, read_cast
from longfic.books.renaming.swapping import Swappable
from longfic.books.renaming.words import (
    CALENDAR,
    PLACE_WORDS,
    ROMAN,
    STOP_WORDS,
    TITLE_GENDERS,
    is_mid_sentence,
    listed,
    recased,
    vocabulary,
    word_before,
)
from longfic.books.selection import Chosen
from longfic.errors import LongficError

# A shorter name opens too many other words.
_SHORTEST_STEM = 6
_CAPITALISED = r"(?:St\. )?[A-ZÀ-Þ][^\W\d_]+(?:['’][^\W\d_]{3,}|-[A-ZÀ-Þ][^\W\d_]+)*"
_RUN = re.compile(rf"{_CAPITALISED}(?: {_CAPITALISED})*")
_EVERYDAY = STOP_WORDS | CALENDAR | listed("others", "everyday")


@dataclass(frozen=True)
class Left:
    """What renaming leaves in one book: names with their counts. It prints as three lines."""

    book_id: str
    survivors: dict[str, int]
    others: dict[str, int]  # From `leftover_names`.
    unsure: dict[str, int]  # From `Swappable.unsure_names`.

    def __str__(self) -> str:
        lines = {self.book_id: self.survivors, "  not in the cast": self.others, "  no one character's": self.unsure}
        return "\n".join(
            f"{heading}: {', '.join(f'{name} {count}' for name, count in names.items()) or 'none'}"
            for heading, names in lines.items()
        )


def left_in(chosen: Chosen, seed: int = 0) -> Left:
    """Rename a book, and list what its cast's author may have missed. The cast needs no descriptions."""
    if chosen.cast is None:
        raise LongficError(f"Book {chosen.id} has no cast. `longfic cast {chosen.file or chosen.id}` drafts one.")
    cast = read_cast(chosen.cast)
    book = Swappable(chosen.read(), cast, seed)
    others = leftover_names(book.text, book.renamed.table.values())
    return Left(chosen.id, survivors(cast, book.text, book.renamed.table.values()), others, book.unsure_names())


def survivors(cast: Cast, renamed_text: str, new_names: Iterable[str] = ()) -> dict[str, int]:
    """The words of characters' names and aliases that are left, and longer words that open with one, with counts.

    Every capitalised use counts, also as an ordinary word, a place or a kept allusion.
    """
    forms = (form for each in cast.characters.values() for form in (each.name, each.short, *each.aliases, *each.terms))
    terms = {term for each in cast.characters.values() for term in each.terms}
    names = {word for form in forms for word in proper_words(form) if word in terms or word not in TITLE_GENDERS}
    names |= {name.upper() for name in names}
    stems = tuple(name for name in names if len(name) >= _SHORTEST_STEM)
    words = Counter(re.findall(r"[A-ZÀ-Þ][^\W\d_]++(?!['’]t\b)", renamed_text))
    new = tuple(spelling for name in new_names for spelling in (name, name.upper()) if name.startswith(stems))
    left = (word for word in sorted(words) if word in names or (word.startswith(stems) and not word.startswith(new)))
    return {word: words[word] for word in left}


def leftover_names(renamed_text: str, new_names: Iterable[str], limit: int = 60) -> dict[str, int]:
    """The most frequent capitalised names that renaming did not put there, with their counts.

    They are the candidates for a cast's `places` and missing characters. Each is shown with the title or "the" that
    it mostly has. `new_names` are the values of the book's table of new names.
    """
    new = {word for name in new_names for word in re.findall(r"[^\W\d_]+", name)} - PLACE_WORDS - {"and", "of", "s"}
    is_new = re.compile(rf"(?:{'|'.join(sorted(new)) or '(?!)'})(?:e?s|ians?|esque|isms?|ites?|ish|e?rs?|shire)?")
    ordinary = vocabulary(renamed_text).ordinary
    counts: Counter[str] = Counter()
    leads: dict[str, Counter[str]] = {}
    sure: set[str] = set()
    for match in _RUN.finditer(renamed_text):
        words = [recased(word) for word in match[0].split(" ")]
        lead = word_before(renamed_text, match.start())[0]
        is_inside = is_mid_sentence(renamed_text, match.start()) and not match[0].isupper()
        while words and (words[0] in TITLE_GENDERS or words[0] in STOP_WORDS):
            lead, is_inside = words.pop(0), not match[0].isupper()
        if not is_inside and words[1:] and words[0].lower() in ordinary and is_new.fullmatch(words[1]):
            continue
        old = [word for word in words if not is_new.fullmatch(word)]
        if all(word in _EVERYDAY or word in PLACE_WORDS or ROMAN.fullmatch(word.upper()) for word in old):
            continue
        if all(word in TITLE_GENDERS for word in old) or renamed_text[match.start() - 1 : match.start()].isalnum():
            continue
        name = " ".join(old)
        counts[name] += is_inside or name.lower() not in ordinary
        leads.setdefault(name, Counter())[_shown_lead(lead)] += 1
        if is_inside:
            sure.add(name)
    ranked = sorted(sure, key=lambda name: (-counts[name], name))[:limit]
    if len(sure) > limit:
        ranked = [name for name in ranked if counts[name] > 1]
    return {leads[name].most_common(1)[0][0] + name: counts[name] for name in ranked}


def _shown_lead(word: str) -> str:
    if word.lower() == "the":
        return "the "
    return f"{recased(word)} " if recased(word) in TITLE_GENDERS else ""
