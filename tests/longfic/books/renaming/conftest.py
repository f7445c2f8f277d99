import pytest

from longfic.books.book import Book
from longfic.books.characters.casts import Cast, Character


def person(name, gender, first="", last="", short=None, aliases=()):
    key = name.lower().replace(".", "").replace(" ", "-")
    first, last = (tuple(filter(None, terms.split(","))) for terms in (first, last))
    return Character(key, name, short or name, tuple(aliases), gender, first, last, False, (), ())


@pytest.fixture(scope="session")
def story():
    """Makes a book and its cast. Each person is the arguments of `person`."""

    def make(text, people, places=(), keep=(), **book):
        characters = {each.id: each for each in (person(*arguments) for arguments in people)}
        return Book("story", book.pop("title", "Story"), text, **book), Cast("story", "", (), characters, places, keep)

    return make
