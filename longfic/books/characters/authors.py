"""Keeping a book's author out of its names, whether in a byline, a preface's signature or an advertisement."""

import re
from collections.abc import Iterator
from dataclasses import replace

from longfic.books.book import Book
from longfic.books.bylines import bylines
from longfic.books.characters.lexicon import TITLE_GENDERS
from longfic.books.characters.names import Form, Usage


def without_author(names: dict[Form, Usage], book: Book) -> dict[Form, Usage]:
    """The names without the author's. A character who has the author's name and speaks in the story stays."""
    lines = list(bylines(book))
    authors = list(_authors(" and ".join([book.author, *(book.text[start:end] for start, end in lines)])))
    kept = {}
    for form, usage in names.items():
        spans = [span for span in usage.spans if not any(start <= span.start < end for start, end in lines)]
        if spans:
            kept[form] = replace(usage, spans=spans)
    for author in authors:
        family = [form for form in kept if form.words[-1] == author[-1]]
        own = [form for form in family if _may_be(form, author)]
        # Where the story has people of that surname, only the full name is surely the author's.
        if len(own) < len(family) or any(kept[form].tags for form in own):
            own = [form for form in own if len(form.words) > 1 and not kept[form].tags]
        for form in own:
            del kept[form]
    return kept


def _authors(credit: str) -> Iterator[list[str]]:
    """The capitalised words of each name in a credit, the surname last."""
    for name in re.split(r"(?i:\band\b|\bby\b)|[&;\n]", re.sub(r"\(.*?\)", "", credit)):
        surname, comma, given = name.partition(",")
        ordered = f"{given} {surname}" if comma and len(surname.split()) == 1 else surname
        words = [word.title() if word.isupper() else word for word in re.findall(r"[^\W\d_][\w'’-]*", ordered)]
        if words := [word for word in words if word[0].isupper() and word not in TITLE_GENDERS]:
            yield words


def _may_be(form: Form, author: list[str]) -> bool:
    """Whether each given name of the form is the author's, or has one of the author's initials."""
    return all(word in author or word[0] in author for word in form.words[:-1])
