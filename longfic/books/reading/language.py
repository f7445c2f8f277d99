"""A book's language, as a code such as `en`, and whether longfic can read names and speech in it."""

import re

from longfic.books.book import Book
from longfic.books.reading.paragraphs import is_unspaced
from longfic.errors import LongficError
from longfic.progress import note_once

# Each code, then the language's name and its three-letter codes. Any other language keeps a three-letter code.
_TABLE = (
    "ar Arabic ara; bg Bulgarian bul; ca Catalan cat; cs Czech ces cze; da Danish dan; de German deu ger; "
    "el Greek ell gre; en English eng; eo Esperanto epo; es Spanish spa; fa Persian pes fas per; fi Finnish fin; "
    "fr French fra fre; he Hebrew heb; hi Hindi hin; hu Hungarian hun; id Indonesian ind; it Italian ita; "
    "ja Japanese jpn; ko Korean kor; la Latin lat; nl Dutch nld dut; no Norwegian nob nor nb; pl Polish pol; "
    "pt Portuguese por; ro Romanian ron rum; ru Russian rus; sk Slovak slk slo; sv Swedish swe; th Thai tha; "
    "tr Turkish tur; uk Ukrainian ukr; vi Vietnamese vie; zh Chinese cmn zho chi"
)
_ROWS = [row.split() for row in _TABLE.split("; ")]
_CODES = {spelling.lower(): row[0] for row in _ROWS for spelling in row}
_NAMES = {row[0]: row[1] for row in _ROWS}
# The languages whose names and speech longfic has rules for.
_KNOWN = ("en", "zh", "fr", "de", "es")
_IF_WRONG = "If that is not its language, set the right one with `longfic book FILE --language CODE --save`."
_SAMPLES, _SAMPLE_CHARACTERS = 20, 1000
# With fewer different words than these, even a sure guess, or an unsure one, is worth nothing.
_MIN_WORDS_IF_SURE, _MIN_WORDS = 10, 200


def language_code(name: str) -> str:
    """`fr` for "fr-CA", "fre" or "French". Empty if it names no language."""
    first = re.split(r"[-_,\s]", name.strip().lower())[0]
    is_code = re.fullmatch("[a-z]{2,3}", first) and first not in ("und", "mul", "zxx")
    return _CODES.get(first) or (first if is_code else "")


def language_name(code: str) -> str:
    return _NAMES.get(code, f"the language {code!r}")


def language_of(text: str, declared: str = "") -> str:
    """The declared language, or else the one detected. Converters call any book English, even one in Chinese."""
    from turbohtml.detect import detect_language

    code = language_code(declared)
    if code and (code != "en" or not is_unspaced(text)):
        return code
    sample = _sample(text)
    match = detect_language(sample)
    needed = _MIN_WORDS_IF_SURE if match.confidence == 1 else _MIN_WORDS
    is_guess = match.script == "Latin" and len(set(sample.split())) < needed
    return "en" if is_guess or not match.language else language_code(match.language)


def require_names(book: Book) -> None:
    """Refuse a book whose names cannot be found, and warn of one whose names are found only by their capitals."""
    if book.language in _KNOWN:
        return
    cause = f"{book.title} is in {language_name(book.language)}"
    if not _is_latin(book.text):
        known = ", ".join(map(language_name, _KNOWN))
        raise LongficError(f"{cause}, whose names and speakers longfic cannot find. It knows {known}. {_IF_WRONG}")
    note_once(
        f"{cause}, for which longfic has no rules. It takes capitalized words for names, so check them. {_IF_WRONG}"
    )


def can_name_speakers(book: Book) -> bool:
    """False for Russian, whose speech is found but not its names. Otherwise as `require_names`."""
    if book.language == "ru":
        note_once(f"{book.title} is in Russian. longfic finds its turns but not its names, so every speaker is null.")
        return False
    require_names(book)
    return True


def _is_latin(text: str) -> bool:
    letters = [character for character in _sample(text) if character.isalpha()]
    return sum(letter < "\u0250" for letter in letters) * 2 > len(letters)


def _sample(text: str) -> str:
    step = max(len(text) // _SAMPLES, _SAMPLE_CHARACTERS)
    return "".join(text[start : start + _SAMPLE_CHARACTERS] for start in range(0, len(text), step))
