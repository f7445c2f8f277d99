"""NarrativeQA's stories as clean text. The Hub has each as it was downloaded, with its bytes read as Latin-1."""

import re
from contextlib import suppress

from longfic.books.reading.ownfiles import clean_paragraphs

# From the escape for a byte that is no part of UTF-8 to that byte's character in Windows-1252.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") for byte in range(0x80, 0x100)}
_TAG = re.compile(r"<(?:html|head|title|body|pre|p|br)\b[^<>]*>", re.IGNORECASE)
# IMSDb has the script in one cell amid the site's menus, and then a table of its writers and genres.
# Scripts have stray tags, which would end that cell early for a parser.
_SCRIPT_START = re.compile(r"<td[^<>]*\bscrtext\b[^<>]*>", re.IGNORECASE)
_SCRIPT_END = re.compile(r"<table\b(?:(?!<table\b).){0,3000}?<b>(?:Writers|Genres)</b>|Back to IMSDb", re.DOTALL)


def story_text(download: str, kind: str) -> str:
    """A book (`gutenberg`) without its header, licence and other matter, or a film's script without the page."""
    text = download
    with suppress(UnicodeEncodeError):  # Then it has been decoded already.
        text = download.encode("latin-1").decode("utf-8", "surrogateescape").translate(_STRAY_BYTES)
    if start := _SCRIPT_START.search(text):
        end = _SCRIPT_END.search(text, start.end())
        text = "<html>" + text[start.end() : end.start() if end else None]
    elif kind != "gutenberg" and _TAG.search(text, 0, 5000):
        text = "<html>" + text.removeprefix("\ufeff")
    # What a book's front and back matter looks like says nothing about a script.
    return "\n\n".join(clean_paragraphs(text, whole=kind != "gutenberg"))
