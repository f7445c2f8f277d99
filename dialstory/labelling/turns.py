"""Any text's turns with their speakers, for `longfic dialstory turns`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dialstory.labelling.offsets import Alignment, align
from dialstory.labelling.speakers import attribute
from longfic.books.characters.casts import read_cast
from longfic.books.characters.entities import find_characters
from longfic.books.characters.speech import find_turns
from longfic.books.selection import Chosen
from longfic.files.text import read_text
from longfic.progress import note


def spoken_turns(chosen: Chosen, confidence: float) -> Iterator[dict[str, Any]]:
    """`text` is what stands from `start` to `end` in a text file; in any other book, in `read_book(...).text`."""
    book = chosen.read()
    cast = read_cast(chosen.cast) if chosen.cast else None
    characters = find_characters(book, cast)
    text, alignment = _own_text(chosen.file, book.text) if chosen.file else (book.text, None)
    for turn, attribution in zip(find_turns(book), attribute(book, characters, cast, confidence), strict=True):
        start, end = (alignment and alignment.to_file(turn.start, turn.end)) or (turn.start, turn.end)
        speaker = None if attribution.speaker is None else characters[attribution.speaker].name
        yield {"start": start, "end": end, "text": text[start:end], "speaker": speaker, "type": attribution.kind}


def _own_text(path: Path, book_text: str) -> tuple[str, Alignment | None]:
    text = "" if path.suffix.lower() == ".epub" else read_text(path)
    if alignment := align(text, book_text):
        return text, alignment
    note(f"{path.name} has markup, so offsets count in its text without that: longfic.read_book(FILE).text.")
    return book_text, None
