"""Reading a catalog book, the built-in story or a user's file."""

import os
import re
from difflib import get_close_matches
from pathlib import Path

from longfic.books.book import Book
from longfic.books.catalog import SAMPLE, SAMPLE_DIR, Entry, catalog
from longfic.books.reading.chapters import find_chapters, with_chapters
from longfic.books.reading.gutenberg import bounds_of, story_paragraphs
from longfic.books.reading.ownfiles import Reading, read_file
from longfic.books.reading.paragraphs import blocks, unwrap
from longfic.books.reading.settings import Settings, saved_settings
from longfic.errors import LongficError
from longfic.files.sources import fetch
from longfic.progress import note_once


def read_book(
    book: str | Path,
    *,
    keep: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    whole: bool | None = None,
) -> Book:
    """Read a book by id (a Gutenberg number in the catalog, or `sample`) or from a text, Markdown, HTML or EPUB file.

    An id wins over a file of the same name. A `Path` always means a file, whose stem becomes the book's id.
    `keep` names the chapters to keep, such as "3-20". `language` and `encoding` replace the declared or detected ones,
    and `whole` keeps front and back matter. Each overrides what `STEM.book.toml` beside the file says.
    """
    reading = open_book(book, Settings(keep, language, encoding, whole))
    if reading.left_out:
        note_once(f"{Path(str(book)).name}: left out {', '.join(reading.left_out)}.")
    return reading.book


def open_book(book: str | Path, settings: Settings) -> Reading:
    """The book and what was left out of it."""
    if file := file_of(book):
        settings = settings.over(saved_settings(file))
        reading = read_file(file, settings)
    elif set(settings.given()) - {"keep"}:
        raise LongficError(f"Book {book} is pinned as it is. Of the settings, it takes only `keep=`.")
    else:
        reading = Reading(_read_sample() if book == SAMPLE else _read_entry(catalog()[str(book)]))
    count = len(reading.book.chapters)
    numbers = settings.kept_chapters(count, str(book))
    if numbers is None or len(numbers) == count:
        return reading
    kept = with_chapters(reading.book, numbers)
    left_out = reading.left_out.copy()
    left_out[f"{count - len(numbers):,} of the {count:,} chapters"] = len(reading.book.text) - len(kept.text)
    return Reading(kept, left_out, reading.cut, numbers)


def file_of(book: str | Path) -> Path | None:
    """The file that the user means, or None for a catalog book and the built-in story."""
    if not isinstance(book, Path) and (str(book) in catalog() or book == SAMPLE):
        return None
    path = Path(os.path.expanduser(str(book)))  # noqa: PTH111 (Path.expanduser raises on "~draft.txt")
    if str(book) and os.path.isdir(path):  # noqa: PTH112
        raise LongficError(f"{path} is a folder. Name one book's file in it.")
    if not str(book) or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise LongficError(_explain_missing(book))
    return path


def _read_sample() -> Book:
    title, *paragraphs = map(unwrap, blocks((SAMPLE_DIR / "story.txt").read_text("utf-8")))
    return Book(SAMPLE, title, "\n\n".join(paragraphs), chapters=find_chapters(paragraphs))


def _explain_missing(book: str | Path) -> str:
    name = str(book)
    if name.isdigit() and not isinstance(book, Path):
        return (
            f"Book {name} is not among the {len(catalog())} in the catalog. Download it from Project Gutenberg and "
            f"give the file's path, or use `{SAMPLE}`."
        )
    if isinstance(book, Path) or Path(name).parent.name or re.search(r"\.\w{2,8}$", name):
        return f"There is no file {name}."
    titles = {entry.title.casefold(): entry for entry in catalog().values()}
    alike = [title for title in titles if len(name) > 2 and name.casefold() in title]
    guesses = [titles[title] for title in alike[:3] or get_close_matches(name.casefold(), titles, cutoff=0.7)]
    hint = " or ".join(f"{entry.id} ({entry.title})" for entry in guesses)
    return (
        f"Unknown book {name!r}: give a Gutenberg number from the catalog, such as 1342, or `{SAMPLE}`, or the path of "
        "a file." + (f" Did you mean {hint}?" if hint else "")
    )


def _read_entry(entry: Entry) -> Book:
    bounds = bounds_of(entry.id)
    paragraphs = story_paragraphs(
        fetch(entry.source).read_text(entry.encoding), bounds, unspaced=entry.language == "zh"
    )
    chapters = find_chapters(paragraphs, bounds.headings.match if bounds.headings else None)
    return Book(entry.id, entry.title, "\n\n".join(paragraphs), entry.author, entry.language, chapters)
