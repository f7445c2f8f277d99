"""The shipped casts."""

from collections import Counter
from pathlib import Path

import pytest

from gandalf.builder import Gandalf, shipped_books, split_of
from gandalf.check import fatal_problems, review
from gandalf.descriptions import is_bare
from gandalf.swaps.standard import listed_lengths
from longfic.books.catalog import CASTS
from longfic.books.characters.casts import read_cast
from longfic.files.digests import digest

BOOKS = {book.id: book for book in shipped_books()}


@pytest.mark.parametrize("book", BOOKS)
def test_every_cast_passes_the_check(mirror, book):
    assert review(BOOKS[book]).problems == []


def test_the_casts_say_who_labelled_them_and_have_bare_relations():
    without = set()
    for key, book in BOOKS.items():
        cast = read_cast(book.cast)
        assert (cast.book_id, cast.label_source) == (key, "model-labelled")
        if not any(is_bare(fact) for each in cast.characters.values() for fact in each.level_2):
            without.add(key)
    assert without == {"12", "1661", "67098"}  # Books of separate episodes, whose characters are hardly related.


def test_only_little_known_books_are_trained_on_and_the_standard_ones_are_test_books():
    splits = Counter((split_of(book), book.is_well_known) for book in BOOKS.values())
    assert splits["test", True] == 181 and len(splits) == 4
    assert {split_of(BOOKS[book]) for book in listed_lengths()} == {"test"}


def test_casts_and_names_are_those_of_this_data_version():
    files = [*(book.cast for book in BOOKS.values()), *map(CASTS.with_name, ("names.tsv", "swap_names.txt"))]
    lists = (listed_lengths(), [split_of(book) for book in BOOKS.values()])
    found = digest([file.read_text("utf-8") for file in files], lists)[:16]
    assert (Gandalf.VERSION, found) == ("2.0.0", "36d3a901e1394f51"), "changed rows need a new data version"


def test_the_cast_in_the_docs_opens(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "casts.md").read_text("utf-8")
    (path := tmp_path / "cast.toml").write_text(page.partition("```toml\n")[2].partition("```")[0], "utf-8")
    assert list(fatal_problems(read_cast(path))) == []
