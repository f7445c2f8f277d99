"""Dividing a book into chapters at its headings."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import accumulate

from longfic.books.book import Book, Chapter
from longfic.books.reading.headings import MAX_HEADING_CHARACTERS, STYLES, is_bare, is_named, is_part, is_title

# A part's heading and epigraph belong to the chapter after them. More text than this is a chapter by itself.
MAX_PREAMBLE_CHARACTERS = 1000


def find_chapters(paragraphs: Sequence[str], style: Callable[[str], object] | None = None) -> tuple[Chapter, ...]:
    """Chapters that cover the whole of `"\\n\\n".join(paragraphs)`, or none if it has no headings.

    `style` tells this book's headings from its other paragraphs, where that is known.
    """
    return divide(paragraphs, *find_headings(paragraphs, style), titles={})


def find_headings(paragraphs: Sequence[str], style: Callable[[str], object] | None = None) -> tuple[set[int], set[int]]:
    """The paragraphs that head chapters, and those that head parts, by the first style that the book uses twice."""
    short = [(at, text) for at, text in enumerate(paragraphs) if len(text) <= MAX_HEADING_CHARACTERS]
    parts = {at for at, text in short if is_part(text)}
    for candidate in [style] if style else [pattern.match for pattern in STYLES]:
        headings = {at for at, text in short if candidate(text)}
        if style or len(headings) > 1:
            break
    else:
        headings, parts = parts, set()
    if not headings:
        return set(), set()
    if len(parts) > len(headings):
        parts = set()  # They are sections of the chapters.
    # Under a bare number, "Conclusion" is that chapter's title.
    return headings | {at for at, text in short if is_named(text) and at - 1 not in headings}, parts


def divide(
    paragraphs: Sequence[str], headings: Set[int], parts: Set[int], titles: Mapping[int, str]
) -> tuple[Chapter, ...]:
    """The chapters that start at these paragraphs. One that is not in `titles` takes its title from the text."""
    if not headings:
        return ()
    offsets = [0, *accumulate(len(text) + 2 for text in paragraphs)]
    openings: list[tuple[int, str]] = []
    preamble: int | None = None
    marks = sorted({0, *headings, *parts})
    for at, following in zip(marks, [*marks[1:], len(paragraphs)], strict=True):
        start = offsets[at] if preamble is None else preamble
        size = offsets[following] - offsets[at]
        if at in headings:
            # Where the title comes from elsewhere, one paragraph may be a whole chapter.
            is_preamble = following == at + 1 and len(titles.get(at, paragraphs[at])) >= len(paragraphs[at])
        else:
            is_preamble = size <= MAX_PREAMBLE_CHARACTERS
        if is_preamble and following < len(paragraphs):
            preamble = start
        else:
            titled = at in headings or at in parts
            openings.append(
                (start, titles.get(at) or title_of(paragraphs[at : min(at + 3, following)]) if titled else "")
            )
            preamble = None
    ends = [start - 2 for start, _ in openings[1:]] + [offsets[-1] - 2]
    return tuple(Chapter(title, start, end) for (start, title), end in zip(openings, ends, strict=True))


def title_of(opening: Sequence[str]) -> str:
    """From a chapter's first three paragraphs: the heading, and with a bare number the title that stands under it."""
    if len(opening) == 3 and is_bare(opening[0]) and is_title(opening[1]):
        return f"{opening[0]} {opening[1]}"
    return opening[0]


def with_chapters(book: Book, numbers: Sequence[int]) -> Book:
    """The book with only these chapters, which are counted from 1."""
    texts: list[str] = []
    chapters: list[Chapter] = []
    for chapter in (book.chapters[number - 1] for number in numbers):
        start = chapters[-1].end + 2 if chapters else 0
        texts.append(book.text[chapter.start : chapter.end])
        chapters.append(Chapter(chapter.title, start, start + len(texts[-1])))
    return replace(book, text="\n\n".join(texts), chapters=tuple(chapters))
