"""A book with new names for its characters and places."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from longfic.books.book import Book, Span
from longfic.books.bylines import bylines
from longfic.books.characters.casts import Cast
from longfic.books.renaming.choosing import choose_names
from longfic.books.renaming.finding import Finder
from longfic.books.renaming.replacing import Edit, Replaced, agreeing_article, apply_edits, article_before
from longfic.books.renaming.roster import Roster
from longfic.books.renaming.spellings import Hit
from longfic.books.renaming.words import plain, plural

# "Jones' hat", but not "call him 'Jones' then".
_BARE_POSSESSIVE = re.compile(r"(?<=[sSxz])['’](?=[ ,.;])")
_OPEN_QUOTE = re.compile(r"(?<![^\W_])['‘](?:[\w.]+ ){0,3}$")


class Renamed:
    """A renamed book: its `text` and `title`, and the `table` of each old term or place and its new name."""

    def __init__(self, book: Book, finder: Finder, table: dict[str, str]) -> None:
        self.table, self._finder = table, finder
        self._labels: dict[str, str] = {}
        cuts = list(bylines(book))
        self.hits = [hit for hit in finder.hits if not any(cut.start <= hit.start < cut.end for cut in cuts)]
        self._replaced = apply_edits(
            book.text, sorted([*(Edit(*cut, "") for cut in cuts), *self._edits(book.text, self.hits)])
        )
        self.text = self._replaced.text
        self.title = self.label(_without_author(book))

    def move(self, span: Span) -> Span:
        """Where a span of the original text lies in `text`. A name that it cuts through is taken in whole."""
        return self._replaced.move(span)

    def label(self, text: str) -> str:
        """A question, choice or answer with the book's new names."""
        if text not in self._labels:
            self._labels[text] = self.replace(text, self._finder.find(text)).text
        return self._labels[text]

    def replace(self, text: str, hits: Sequence[Hit]) -> Replaced:
        """Any text with its hits renamed."""
        return apply_edits(text, self._edits(text, hits))

    def _edits(self, text: str, hits: Sequence[Hit]) -> Iterator[Edit]:
        done = 0
        for hit in hits:
            name = self._spelled(hit)
            if hit.kind != "initial" and (article := article_before(text, hit.start)) and article.start >= done:
                yield agreeing_article(text, article, name)
            yield Edit(hit.start, hit.end, name)
            done = hit.end
            is_possessive = not hit.plural and _BARE_POSSESSIVE.match(text, hit.end)
            if is_possessive and not _OPEN_QUOTE.search(text, max(hit.start - 40, 0), hit.start):
                yield Edit(hit.end + 1, hit.end + 1, "S" if hit.capitals else "s")

    def _spelled(self, hit: Hit) -> str:
        name = self.table[hit.term]
        if hit.kind == "initial":
            return name[0]
        if hit.ending:
            name = (name.removesuffix("e") if hit.ending[0] in "ei" else name) + hit.ending
        name = plural(name) if hit.plural else name
        return name.upper() if hit.capitals else name


def rename_book(book: Book, cast: Cast, seed: int = 0, gender: str = "keep", names: Path | None = None) -> Renamed:
    """Rename the cast's characters and places, and cut the author's byline. The cast needs no descriptions.

    `gender` is a key of `GENDER_PROBES`, and `names` a user's table to draw from.
    """
    return rename_found(book, cast, Finder(Roster(cast), book.text), seed, gender, names)


def rename_found(
    book: Book, cast: Cast, finder: Finder, seed: int, gender: str = "keep", names: Path | None = None
) -> Renamed:
    """As `rename_book`, for a caller that needs the finder too."""
    taken = finder.words.words | label_words(book, cast)
    return Renamed(book, finder, choose_names(book, finder, taken, seed, gender, names))


def label_words(book: Book, cast: Cast | None) -> set[str]:
    """The words of the title and of the cast's names and descriptions, as a vocabulary holds them."""
    labels = [book.title, *(cast.places if cast else ())]
    for each in cast.characters.values() if cast else ():
        labels += (each.name, each.short, *each.aliases, *each.terms, *(fact.text for fact in each.facts))
    return set(re.findall(r"[^\W\d_]+", plain(" ".join(labels)).lower()))


def _without_author(book: Book) -> str:
    if not book.author:
        return book.title
    return re.sub(rf"(?:,? by| [—–-]) {re.escape(book.author)}$", "", book.title, flags=re.IGNORECASE)
