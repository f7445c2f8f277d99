"""Word lists, a book's vocabulary, and the words on either side of a name."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from longfic.books.characters import lexicon

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def listed(table: str, key: str) -> frozenset[str]:
    return frozenset(_LISTS[table][key].split())


TITLE_GENDERS = lexicon.TITLE_GENDERS | {
    title: gender for gender in ("female", "male", "unknown") for title in listed("titles", gender)
}
ALLUSIVE_PHRASES: tuple[str, ...] = tuple(_LISTS["allusions"]["phrases"])
STOP_WORDS = lexicon.words("words", "stop")
CALENDAR = lexicon.words("words", "calendar")
PLACE_WORDS = lexicon.words("words", "places") | listed("places", "after")
PLACE_OPENINGS = listed("places", "before")
DETERMINERS = listed("others", "determiners")
PARTICLES = listed("others", "particles")
ROMAN = re.compile(r"(?=.)M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")

_ABBREVIATED = listed("titles", "abbreviated")
_LAST_WORD = re.compile(r"([^\W\d_]+(?:['’.][^\W\d_]+)*)(\.?)_*$")
_NEXT_WORD = re.compile(r"_? _?([^\W\d_]+)")
_LONGEST_WORD = 30
_LETTERS_ALONE = bytes(code if code > 127 or chr(code).isalpha() else ord(" ") for code in range(256))


@dataclass(frozen=True)
class Vocabulary:
    """A text's words, in lower case."""

    words: frozenset[str]  # All of them, without accents.
    ordinary: frozenset[str]  # Those that the text itself writes in lower case.


@lru_cache(maxsize=2)
def vocabulary(text: str) -> Vocabulary:
    # Repeats are dropped before the pattern sees them, and as bytes, which split and hash faster.
    distinct = set(text.encode("utf-8", "replace").translate(_LETTERS_ALONE).split())
    found = " ".join(set(re.findall(r"[^\W\d_]+", b" ".join(distinct).decode())))
    return Vocabulary(frozenset(plain(found).lower().split()), frozenset(filter(str.islower, found.split())))


def plain(text: str) -> str:
    """The text without accents."""
    return text if text.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def plural(name: str) -> str:
    return name + ("es" if name.endswith(("s", "x", "z", "ch", "sh")) else "s")


def recased(word: str) -> str:
    """A word in CAPITALS as the lists write it. Any other word stays as it is."""
    return (word.capitalize() if word.isupper() else word).replace("’", "'")


def word_before(text: str, offset: int) -> tuple[str, int]:
    """The word that ends a space before the offset, and its start. It is empty if punctuation comes between.

    The full stop of a title, as in "Mr.", does not count as punctuation.
    """
    end = offset - 2 if text[offset - 1 : offset] == "_" else offset - 1
    if end <= 0 or not text[end].isspace() or text[end - 1] == "\n":
        return "", offset
    earliest = max(end - _LONGEST_WORD, 0)
    word, length = _last_word(text[max(text.rfind(" ", earliest, end) + 1, earliest) : end])
    return (word, end - length) if word else ("", offset)


@lru_cache(maxsize=1 << 14)
def _last_word(chunk: str) -> tuple[str, int]:
    match = _LAST_WORD.search(chunk)
    if not match or (match[2] and recased(match[1]) not in _ABBREVIATED and match[1].count(".") == 0):
        return "", 0
    return match[1], len(match[0])


def word_after(text: str, offset: int) -> tuple[str, int]:
    """The word that starts a space after the offset, and its end. It is empty if punctuation comes between."""
    match = _NEXT_WORD.match(text, offset)
    return (match[1], match.end()) if match else ("", offset)


def is_mid_sentence(text: str, offset: int) -> bool:
    """Whether a capital at this offset cannot be there just to open a sentence or a speech."""
    return bool(word_before(text, offset)[0]) or text[max(offset - 2, 0) : offset] in (", ", "; ")
