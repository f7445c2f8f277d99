"""Reading a catalog book, the built-in story or a user's file."""

import os
import re
from difflib import get_close_matches
from pathlib import Path

from longfic.books.book import Book
from longfic.books.catalog import SAMPLE, SAMPLE_DIR, Entry, catalog
from longfic.books.reading.chapters import find_chapters
from longfic.books.reading.gutenberg import bounds_of, story_paragraphs
from longfic.books.reading.ownfiles import read_file
from longfic.books.reading.paragraphs import blocks, unwrap
from longfic.errors import LongficError
from longfic.files.sources import fetch


def read_book(book: str | Path) -> Book:
    """Read a book by id (a Gutenberg number in the catalog, or `sample`) or from a text, Markdown, HTML or EPUB file.

    An id wins over a file of the same name. A `Path` always means a file, whose stem becomes the book's id.
    """
    if not isinstance(book, Path) and (entry := catalog().get(str(book))):
        return _read_entry(entry)
    if book == SAMPLE:
        title, *paragraphs = map(unwrap, blocks((SAMPLE_DIR / "story.txt").read_text("utf-8")))
        return Book(SAMPLE, title, "\n\n".join(paragraphs), chapters=find_chapters(paragraphs))
    path = Path(os.path.expanduser(str(book)))  # noqa: PTH111 (Path.expanduser raises on "~draft.txt")
    if str(book) and os.path.isdir(path):  # noqa: PTH112
        raise LongficError(f"{path} is a folder. Name one book's file in it.")
    if not str(book) or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise LongficError(_explain_missing(book))
    return read_file(path)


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
