"""Any text's turns with their speakers, for `longfic dialstory turns`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dialstory.labelling.offsets import Alignment, align, align_with_cuts
from dialstory.labelling.speakers import attribute
from longfic.books.characters.casts import read_cast
from longfic.books.characters.entities import find_characters
from longfic.books.characters.speech import find_turns
from longfic.books.reading.language import can_name_speakers
from longfic.books.reading.ownfiles import format_of, read_source
from longfic.books.reading.settings import saved_settings
from longfic.books.selection import Chosen
from longfic.progress import note


def spoken_turns(chosen: Chosen, confidence: float, encoding: str | None = None) -> Iterator[dict[str, Any]]:
    """`text` is what stands from `start` to `end` in a text file; in any other book, in `read_book(...).text`."""
    book = chosen.read(encoding)
    cast = read_cast(chosen.cast) if chosen.cast else None
    is_named = can_name_speakers(book)
    characters = find_characters(book, cast)
    text, alignment = _own_text(chosen.file, book.text, encoding) if chosen.file else (book.text, None)
    for turn, attribution in zip(find_turns(book), attribute(book, characters, cast, confidence), strict=True):
        start, end = (alignment and alignment.to_file(turn.start, turn.end)) or (turn.start, turn.end)
        speaker = characters[attribution.speaker].name if is_named and attribution.speaker is not None else None
        yield {"start": start, "end": end, "text": text[start:end], "speaker": speaker, "type": attribution.kind}


def _own_text(path: Path, book_text: str, encoding: str | None) -> tuple[str, Alignment | None]:
    is_epub = path.suffix.lower() == ".epub"
    text = "" if is_epub else read_source(path, encoding or saved_settings(path).encoding)
    is_plain = not is_epub and format_of(text, path.suffix) == "plain"
    if alignment := align(text, book_text) or (align_with_cuts(text, book_text) if is_plain else None):
        return text, alignment
    note(f"{path.name} has markup, so offsets count in its text without that: longfic.read_book(FILE).text.")
    return book_text, None
