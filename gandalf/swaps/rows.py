"""One book's rows for `Desc2Name-Swap` and `books-Swap`."""

from gandalf.rows import book_columns, by_split, open_book
from gandalf.swaps.edition import Edition, SwapBook
from longfic.books.book import Span
from longfic.books.selection import Chosen
from longfic.data.parts import Tables

# The exchanges that each name has before the last quarter.
_EARLY_ROUNDS = 2


def swap_tables(chosen: Chosen, split: str, seed: int) -> Tables:
    book, evidence = open_book(chosen)
    source = SwapBook(book, evidence, seed)
    whole = Span(0, len(source.swappable.text))
    edition = Edition(source, whole, list(source.askable(whole)), _EARLY_ROUNDS)
    about = book_columns(chosen, evidence, "books-Swap", edition.text)
    return {
        ("books-Swap", split): [{"book_id": book.id, "text": edition.text, "swaps": edition.swaps}],
        **by_split("Desc2Name-Swap", split, [row | about for row in edition.questions()]),
    }
