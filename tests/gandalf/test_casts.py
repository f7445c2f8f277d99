"""The shipped casts, and the rows that they give."""

import pytest
from gandalf.review import review

from gandalf.builder import Gandalf
from gandalf.descriptions import describe
from longfic.books.catalog import CASTS
from longfic.books.characters.casts import read_cast
from longfic.books.selection import select
from longfic.files.digests import digest

BOOKS = sorted((path.stem for path in CASTS.glob("*.toml")), key=int)


@pytest.mark.parametrize("book", BOOKS)
def test_every_cast_passes_the_check(mirror, book):
    [chosen] = select([book])
    assert review(chosen).problems == []


def test_the_casts_reach_the_papers_size_and_say_who_labelled_them():
    casts = [read_cast(CASTS / f"{book}.toml") for book in BOOKS]
    assert len(casts) >= 177 and sum(len(describe(cast)) for cast in casts) >= 10_000
    assert {cast.label_source for cast in casts} == {"model-labelled"}
    assert [cast.book_id for cast in casts] == BOOKS


def test_casts_and_names_are_those_of_this_data_version():
    files = [*(CASTS / f"{book}.toml" for book in BOOKS), *map(CASTS.with_name, ("names.tsv", "swap_names.txt"))]
    found = digest([file.read_text("utf-8") for file in files])[:16]
    assert (Gandalf.VERSION, found) == ("1.0.0", "1b0b94021d562b53"), "changed rows need a new data version"


def test_two_novels_rows_are_those_of_this_data_version(mirror):
    found = digest([list(Gandalf(config, ["1342", "1400"]).rows("test")) for config in Gandalf.CONFIGS])[:16]
    assert (Gandalf.VERSION, found) == ("1.0.0", "f99e064537b4902d")
