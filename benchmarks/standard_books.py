"""Choose the books of `Standard`, and write the list. Its rows change with the list, and so must the data version."""

from functools import partial

from gandalf.builder import shipped_books, split_of
from gandalf.swaps.standard import BOOKS, LENGTHS, standard_tables
from longfic.books.catalog import catalog
from longfic.books.selection import Chosen
from longfic.workers import spread, workers

# Well above the 400 questions from 30 books that every seed must give.
QUESTIONS, FEWEST_BOOKS = 500, 36


def yields(book: Chosen, seed: int) -> dict[str, tuple[int, int]]:
    """The book's questions and contexts at each length."""
    tables = standard_tables(book, list(LENGTHS), seed)
    rows = {length: tables["Standard", length] for length in LENGTHS}
    return {length: (len(own), len({row["context_id"] for row in own})) for length, own in rows.items()}


if __name__ == "__main__":
    # The same books serve every length, so they must be long enough for 128k.
    books = [book for book in shipped_books() if split_of(book) == "test" and catalog()[book.id].tokens > 100_000]
    with workers(2):
        found = {books[index].id: counts for index, counts in spread(partial(yields, seed=0), books)}
    chosen: dict[str, list[str]] = {}
    for length in sorted(LENGTHS, key=lambda length: length != "128k"):
        sizes = {book.id: found[book.id][length] for book in books if found[book.id][length][0]}
        questions = contexts = count = 0
        # The same books at every length, as far as they go: those whose contexts hold the most questions at 128k.
        for book in sorted(sizes, key=lambda book: (book not in chosen, -sizes[book][0] / sizes[book][1])):
            if questions < QUESTIONS or count < FEWEST_BOOKS:
                chosen.setdefault(book, []).append(length)
                questions, contexts, count = questions + sizes[book][0], contexts + sizes[book][1], count + 1
        print(f"{length}: {questions} questions on {contexts} contexts from {count} books")
    lines = [
        f"{book.id}\t{' '.join(sorted(chosen[book.id], key=LENGTHS.__getitem__))}\n"
        for book in books
        if book.id in chosen
    ]
    BOOKS.write_text("".join(["id\tlengths\n", *lines]), "utf-8")
