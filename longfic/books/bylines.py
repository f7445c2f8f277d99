"""Finding the real author's name in the lines that open a user's book."""

import re
from collections.abc import Iterator
from itertools import islice

from longfic.books.book import Book, Span

_NAME = r"(?:[A-ZÀ-Þ][\w'’-]*\.?)(?: (?:(?:and|&|de|du|van|von|der|la|le) )*[A-ZÀ-Þ][\w'’-]*\.?){0,5}"
_BY = r"(?i:(?:(?:an? [a-z ]{3,20}|written|translated|edited|illustrated),? )?by:?|author:)"
_BYLINE = re.compile(rf"{_BY}\s+(?P<name>{_NAME})(?:,? \(?\d{{4}}\)?\.?)?")
_AFTER_TITLE = re.compile(rf"(?P<title>.+?)(?P<byline>(?P<mark>[,.:;\n]| [—–-])?\s*(?<=\s){_BY}\s+(?P<name>{_NAME}))")
_COPYRIGHT = re.compile(r"(?:©|(?i:copyright),? (?:©|\([cC]\)|\d{4}|by ))[^\n]*")
_OATHS = ("Jove", "God", "Heaven", "George")
# Front matter is a few short paragraphs.
_PARAGRAPHS, _LONGEST = 12, 120


def bylines(book: Book) -> Iterator[Span]:
    """The spans to cut, in order. A whole paragraph goes with the break after it."""
    follows_by = False
    for match in islice(re.finditer(r"([^\n]+(?:\n[^\n]+)*)\n*", book.text), _PARAGRAPHS):
        if len(match[1]) > _LONGEST:
            return
        line = match[1].strip("_* ")
        byline, titled = _BYLINE.fullmatch(line), _AFTER_TITLE.fullmatch(match[1])
        is_by = bool(re.fullmatch(_BY, line))
        is_author = line.rstrip(".").casefold() == book.author.casefold() or (follows_by and re.fullmatch(_NAME, line))
        if is_by or is_author or _COPYRIGHT.fullmatch(line) or (byline and byline["name"].rstrip(".") not in _OATHS):
            yield Span(*match.span())
        elif titled and _is_title_and_author(titled, book, is_first=match.start() == 0):
            yield Span(match.start() + titled.start("byline"), match.end(1))
        follows_by = is_by


def _is_title_and_author(line: re.Match[str], book: Book, is_first: bool) -> bool:
    """Whether "by" brings in the author, as it does not in "Death by Water" or "She was met by John Marsh."."""
    name = line["name"].rstrip(".")
    if name.casefold() == book.author.casefold() or line["title"].casefold() == book.title.casefold():
        return True
    is_headline = all(word[0].isupper() or len(word) < 4 for word in line["title"].split())
    return is_first and is_headline and " " in name and bool(line["mark"] or not line["name"].endswith("."))
