"""One book's rows for `Desc2Name-Swap` and `books-Swap`."""

from gandalf.rows import by_split
from gandalf.source import open_source
from gandalf.swaps.edition import Edition, open_swap_book
from longfic.books.book import Span
from longfic.books.selection import Chosen
from longfic.data.parts import Tables
from longfic.progress import note

# The exchanges that each name has before the last quarter.
_EARLY_ROUNDS = 2


def swap_tables(chosen: Chosen, split: str, seed: int) -> Tables:
    book = open_swap_book(open_source(chosen), seed)
    whole = Span(0, len(book.swappable.text))
    edition = Edition(book, whole, list(book.askable(whole)), _EARLY_ROUNDS)
    about = book.source.columns("books-Swap", edition.text)
    questions = [row | about for row in edition.questions()]
    if book.source.descriptions and not questions and chosen.file:
        note(f"Book {book.id} gives no swap questions. Describe characters who are not named in its last quarter.")
    return {
        ("books-Swap", split): [{"book_id": book.id, "text": edition.text, "swaps": edition.swaps}],
        **by_split("Desc2Name-Swap", split, questions),
    }
