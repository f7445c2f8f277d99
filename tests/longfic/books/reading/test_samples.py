"""Real books from Standard Ebooks and Project Gutenberg, in the folder `samples` beside the mirror."""

import re
from pathlib import Path

import pytest

from longfic.books.catalog import catalog
from longfic.books.reading.opening import read_book
from longfic.files.sources import fetch

# The number of chapters as printed, the first and last titles, and the last word.
SAMPLES = {
    "time-machine.epub": (13, "I", "Epilogue", "man."),
    "peter-and-wendy.epub": (17, "I Peter Breaks Through", "XVII When Wendy Grew Up", "heartless."),
    "pair-of-blue-eyes.epub": (40, "I", "XL", "Boterel."),
    "love-among-the-chickens.epub": (23, "I A Letter with a Postscript", "XXIII After the Storm", "estimate…”"),
    "dubliners.epub": (15, "The Sisters", "The Dead", "dead."),
    "great-expectations.htm": (59, "Chapter I", "Chapter LIX", "her."),
    "peter-and-wendy.htm": (17, "CHAPTER I PETER BREAKS THROUGH", "CHAPTER XVII WHEN WENDY GREW UP", "END"),
    "emma.htm": (55, "CHAPTER I", "CHAPTER XIX", "FINIS"),
    "secret-garden.htm": (27, "CHAPTER I THERE IS NO ONE LEFT", "CHAPTER XXVII IN THE GARDEN", "END"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(mirror, name):
    path = Path(mirror).resolve().parent / "samples" / name
    if not path.is_file():
        pytest.skip(f"needs {name} in the folder `samples` beside the mirror")
    book = read_book(path)
    assert (len(book.chapters), book.chapters[0].title, book.chapters[-1].title, book.text.split()[-1]) == SAMPLES[name]
    assert book.chapters[0].title.startswith(book.text.removeprefix("VOLUME I\n\n").partition("\n")[0])
    assert not re.search(r"Gutenberg|Standard Ebooks|CONTENTS|\[Pg|[\xad\u2060↩]", book.text)
    assert book.language == "en" and book.author and book.author not in book.text


@pytest.mark.parametrize("book_id", ["30723", "14155", "17340", "23962"])
def test_a_catalog_book_read_by_its_path(mirror, book_id):
    book, pinned = read_book(fetch(catalog()[book_id].source)), read_book(book_id)
    assert "Gutenberg" not in book.text and book.language == pinned.language
    assert len([chapter for chapter in book.chapters if chapter.title]) == len(pinned.chapters)
