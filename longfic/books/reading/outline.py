"""Choosing the chapter headings of a user's file: by what it declares, by its heading levels, or by their look."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from longfic.books.book import Chapter
from longfic.books.reading.chapters import divide, find_headings, title_of
from longfic.books.reading.draft import SUBTITLE, Paragraph
from longfic.books.reading.headings import (
    LAST_STYLES,
    MAX_HEADING_CHARACTERS,
    is_bare,
    is_byline,
    is_heading,
    is_named,
    is_part,
    is_the_end,
    matter_named,
    numbering,
)
from longfic.books.reading.paragraphs import is_prose

_MIN_UNSURE_HEADINGS = 4
_MAX_CHAPTER_SHARE = 0.5


def mark_openings(paragraphs: Sequence[Paragraph]) -> None:
    """Settle `opens` for every paragraph."""
    texts = [paragraph.text for paragraph in paragraphs]
    numbered = [at for at, text in enumerate(texts) if len(text) <= MAX_HEADING_CHARACTERS and is_heading(text)]
    chapters, parts, extras = (
        {at for at, paragraph in enumerate(paragraphs) if paragraph.opens == kind}
        for kind in ("chapter", "part", "prologue or epilogue")
    )
    # A navigation may list only a book's files, or its start.
    if len(chapters) < max(2, len(numbered)):
        found, found_parts = _by_level(paragraphs, numbered) or _by_look(texts, is_last_resort=not chapters)
        if found:
            chapters, parts = found, parts | found_parts
        elif not chapters:
            chapters = parts
    chapters |= extras
    # Under a bare number stands that chapter's title.
    titles = {at + 1 for at in chapters if at + 1 in chapters and is_bare(texts[at]) and not numbering(texts[at + 1])}
    for at, paragraph in enumerate(paragraphs):
        is_under_number = at - 1 in chapters and at not in chapters and paragraph.level and not numbering(texts[at])
        if at in titles or is_under_number or (is_the_end(texts[at]) and at == len(texts) - 1):
            paragraph.opens = ""
        else:
            paragraph.opens = "chapter" if at in chapters else "part" if at in parts else ""


def chapters_of(paragraphs: Sequence[Paragraph]) -> tuple[Chapter, ...]:
    """The chapters of paragraphs whose openings are marked. Matter that was kept gets chapters of its own."""
    chapters = {at for at, paragraph in enumerate(paragraphs) if paragraph.opens == "chapter"}
    parts = {at for at, paragraph in enumerate(paragraphs) if paragraph.opens == "part"}
    for at, paragraph in enumerate(paragraphs):
        if (
            paragraph.cut
            and (paragraph.matter or paragraph.level)
            and (not at or paragraphs[at - 1].cut != paragraph.cut)
        ):
            chapters.add(at)
    marks = [*sorted(chapters | parts), len(paragraphs)]
    titles = {at: _title(paragraphs[at : min(at + 3, following)]) for at, following in pairwise(marks)}
    return divide([paragraph.text for paragraph in paragraphs], chapters, parts, titles)


def _by_look(texts: Sequence[str], *, is_last_resort: bool) -> tuple[set[int], set[int]]:
    """The chapters' and the parts' headings, where the format marks none."""
    offsets = [0, *accumulate(map(len, texts))]

    def divides(headings: set[int]) -> bool:
        marks = [0, *sorted(headings), len(texts)]
        return all(offsets[to] - offsets[at] <= offsets[-1] * _MAX_CHAPTER_SHARE for at, to in pairwise(marks))

    usual = find_headings(texts)
    if is_last_resort and not divides(usual[0]) and not any(is_heading(texts[at]) for at in usual[0]):
        first_prose = next((at for at, text in enumerate(texts) if is_prose(text)), 0)
        for style in LAST_STYLES:
            headings, parts = find_headings(texts, style.match)
            # A title stands over text. A sign that the story quotes stands after a colon or a comma.
            headings = {
                at
                for at in headings - parts
                if (at < first_prose or not texts[at - 1].endswith((":", ",", "—", "-")))
                and any(is_prose(text) or numbering(text) for text in texts[at + 1 : at + 3])
            }
            starts_early = offsets[min(headings, default=-1)] < offsets[-1] / 20
            if len(headings) >= _MIN_UNSURE_HEADINGS and starts_early and divides(headings):
                return headings, parts
    return usual


def _by_level(paragraphs: Sequence[Paragraph], numbered: Sequence[int]) -> tuple[set[int], set[int]] | None:
    """The chapters' and the parts' headings, among those that the format marks."""
    marked = {at: each for at, each in enumerate(paragraphs) if 0 < each.level < SUBTITLE and not is_the_end(each.text)}
    sure = [at for at in numbered if at in marked]
    if len(numbered) > 1 and len(sure) * 2 < len(numbered):
        return None
    level = Counter(marked[at].level for at in sure).most_common(1)[0][0] if len(sure) > 1 else _chapter_level(marked)
    if not level:
        return None
    parts = {at for at, each in marked.items() if each.level < level or (each.level == level and is_part(each.text))}
    chapters = {at for at, each in marked.items() if each.level == level and at not in parts}
    # A heading of any level is a chapter's if it says so.
    chapters |= {*numbered, *(at for at, each in marked.items() if is_named(each.text) and at - 1 not in chapters)}
    return chapters, parts - chapters


def _chapter_level(marked: dict[int, Paragraph]) -> int:
    """The highest level that has several headings, unless each of them only gathers several of the next."""
    plain = {
        at: each.level
        for at, each in marked.items()
        if not (is_part(each.text) or matter_named(each.text) or is_byline(each.text))
    }
    counts = Counter(plain.values())
    levels = sorted(level for level, count in counts.items() if count > 1)
    for level, lower in pairwise(levels):
        gathers = all(at + 1 in marked for at, each in plain.items() if each == level)
        if not gathers or counts[lower] < 2 * counts[level]:
            return level
    return levels[-1] if levels else 0


def _title(opening: Sequence[Paragraph]) -> str:
    first, *rest = opening
    if first.label and (is_part(first.text) or not (first.level or numbering(first.text))):
        return first.label
    if rest and not is_bare(rest[0].text) and (rest[0].level == SUBTITLE or (rest[0].level and is_bare(first.text))):
        return f"{first.text} {rest[0].text}"
    title = title_of([paragraph.text for paragraph in opening])
    if is_bare(title) and numbering(first.label) and not is_bare(first.label):
        return first.label
    # A chapter that has neither a heading nor a label starts with its text.
    return title if first.level or len(title) <= MAX_HEADING_CHARACTERS else ""
