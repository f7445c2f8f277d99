"""Cutting the front and back matter that the markup does not point out: title pages, prefaces, notes and the like."""

import re
from collections.abc import Sequence
from itertools import accumulate

from longfic.books.reading.chapters import MAX_PREAMBLE_CHARACTERS
from longfic.books.reading.draft import Paragraph
from longfic.books.reading.headings import (
    CONTENTS,
    NOTES,
    TITLE_PAGE,
    is_bare,
    is_byline,
    is_heading,
    is_named,
    is_part,
    is_the_end,
    is_title,
    matter_named,
    numbering,
)
from longfic.books.reading.paragraphs import ends_sentence, is_prose

_IMPRINT = re.compile(
    r"(?i:©|\bcopyright\b|all rights reserved|\bISBN\b|first (?:published|edition|printing)|published (?:by|in|under)"
    r"|printed (?:by|in)|is a work of fiction|no part of this|project gutenberg|transcriber|https?://|\bwww\.|\be-?book\b"
    r"|tous droits|alle rechte|todos los derechos|все права|版[权權]所有)"
    r"|^[\W_]*(?i:(?:to|for) my (?!part|surprise|mind|horror|great)|in memory of|"
    r"dedicated to|author of|with (?:\w+ )?illustrations).{0,300}$"
)
# Between chapters, any other name of matter is more likely a chapter's title.
_ALSO_BETWEEN_CHAPTERS = {CONTENTS, "the imprint", "the note on the author", "the acknowledgements", "advertisements"}
# A section that is longer than both is not cut on the word of its heading.
_MAX_SHARE, _ALWAYS_SMALL_CHARACTERS = 0.25, 5000
_MAX_SHARE_AFTER_THE_END = 0.1


def cut_matter(paragraphs: Sequence[Paragraph]) -> None:
    """Cut what stands before and after the story. The chapters' openings are marked already."""
    story = [paragraph for paragraph in paragraphs if not paragraph.cut]
    for at, paragraph in enumerate(story):
        is_chapter_title = at and story[at - 1].opens == "chapter" and is_bare(story[at - 1].text)
        if paragraph.matter != NOTES and (is_heading(paragraph.text) or is_heading(paragraph.label)):
            paragraph.matter = ""  # A careless package points at the first chapter for a page that it lacks.
        elif not paragraph.matter and not is_chapter_title and _stands_as_heading(paragraph):
            paragraph.matter = matter_named(paragraph.text)
    _unmark_title_page(story)
    _cut_notes_by_chapter(story)
    chapters = [at for at, each in enumerate(story) if each.opens == "chapter" and not each.matter and not each.cut]
    _cut_sections(story, chapters)
    if chapters:
        _cut_after_the_end([each for each in story[chapters[-1] :] if not each.cut], _size(story))
        _cut_title_page(paragraphs, story[_start(story, chapters[0])])


def _stands_as_heading(paragraph: Paragraph) -> bool:
    """Whether it is no sentence or speech, as "Notes." and "“Contents”" would be."""
    text = paragraph.text.strip("_*【】")
    if paragraph.level or not text:
        return bool(text)
    return text[0].isalpha() and not text[0].islower() and (text.isupper() or text[-1].isalpha() or text[-1] in ":：")


def _is_story(paragraph: Paragraph) -> bool:
    if paragraph.level or not is_prose(paragraph.text) or is_byline(paragraph.text):
        return False
    return len(paragraph.text) > MAX_PREAMBLE_CHARACTERS or not _IMPRINT.search(paragraph.text)


def _size(paragraphs: Sequence[Paragraph]) -> int:
    return sum(len(paragraph.text) for paragraph in paragraphs)


def _unmark_title_page(story: Sequence[Paragraph]) -> None:
    """A title or a byline is often marked up, or listed in the navigation, as a chapter is."""
    openings = [at for at, each in enumerate(story) if each.opens or each.matter]
    empty: list[Paragraph] = []
    for at, following in zip(openings, [*openings[1:], len(story)], strict=False):
        first, section = story[at], story[at:following]
        if first.matter or first.opens != "chapter":
            continue
        if numbering(first.text) or numbering(first.label) or is_named(first.text) or any(map(_is_story, section)):
            for paragraph in empty:
                paragraph.opens = ""
            return
        if _size(section) > MAX_PREAMBLE_CHARACTERS and not _IMPRINT.search(" ".join(each.text for each in section)):
            return
        empty.append(first)


def _cut_notes_by_chapter(story: Sequence[Paragraph]) -> None:
    """Endnotes may repeat the chapters' headings, each over far less text."""
    offsets = [0, *accumulate(len(each.text) for each in story)]
    chapters = [at for at, each in enumerate(story) if each.opens == "chapter" and not each.matter]
    for at, heading in enumerate(story):
        rest = offsets[-1] - offsets[at]
        if heading.matter != NOTES or rest > offsets[-1] * _MAX_SHARE:
            continue
        before, after = [each for each in chapters if each < at], [each for each in chapters if each > at]
        repeats = after and numbering(story[after[-1]].text) in {numbering(story[each].text) for each in before} - {""}
        if repeats and 4 * rest / len(after) < offsets[at] / len(before):
            for paragraph in story[at:]:
                paragraph.cut, paragraph.opens = NOTES, ""
            return


def _cut_sections(story: Sequence[Paragraph], chapters: Sequence[int]) -> None:
    offsets = [0, *accumulate(len(each.text) for each in story)]
    total = offsets[-1]
    for at, heading in enumerate(story):
        if not heading.matter or heading.cut:
            continue
        is_back = at > chapters[-1] if chapters else offsets[at] * 2 > total
        is_between = bool(chapters) and chapters[0] < at < chapters[-1]
        if is_between and not (heading.matter in _ALSO_BETWEEN_CHAPTERS and (heading.level or heading.starts_file)):
            continue
        end = next((to for to in range(at + 1, len(story)) if _ends_section(heading, story[to], is_back)), len(story))
        is_small = offsets[end] - offsets[at] <= max(total * _MAX_SHARE, _ALWAYS_SMALL_CHARACTERS)
        if is_small and (is_back or end < len(story)):
            for paragraph in story[at:end]:
                paragraph.cut, paragraph.opens = heading.matter, ""


def _ends_section(heading: Paragraph, paragraph: Paragraph, is_back: bool) -> bool:
    if paragraph.matter or paragraph.opens == "chapter":
        return True
    if is_back:
        return False
    if paragraph.opens or paragraph.starts_file:
        return True
    if heading.level:
        return 0 < paragraph.level <= heading.level
    # Any line that may be a title could start the story.
    return bool(paragraph.level) or is_title(paragraph.text.lstrip("0123456789 ") or paragraph.text)


def _cut_after_the_end(last_chapter: Sequence[Paragraph], total: int) -> None:
    end = next((at for at, each in enumerate(last_chapter) if at > 1 and is_the_end(each.text)), len(last_chapter))
    rest = last_chapter[end + 1 :]
    if _size(rest) <= total * _MAX_SHARE_AFTER_THE_END:
        for paragraph in rest:
            paragraph.cut, paragraph.opens = "what follows the end", ""


def _start(story: Sequence[Paragraph], first_chapter: int) -> int:
    """Where the first chapter starts, with the headings of the parts that it opens."""
    later_levels = {each.level for each in story[first_chapter:] if each.opens == "part"}
    start, levels = first_chapter, set()
    for at in range(first_chapter - 1, -1, -1):
        each = story[at]
        if each.cut or each.opens != "part":
            continue
        is_real = is_part(each.text) or (each.level in later_levels and each.level not in levels)
        if not is_real or (start < first_chapter and _size(story[at:start]) > MAX_PREAMBLE_CHARACTERS):
            break
        start = at
        levels.add(each.level)
    return start


def _cut_title_page(paragraphs: Sequence[Paragraph], first: Paragraph) -> None:
    """Before the story's first heading, only prose stays: an opening that has no heading, or an unknown one."""
    front = paragraphs[: next(at for at, each in enumerate(paragraphs) if each is first)]
    contents = max((at for at, each in enumerate(front) if each.cut == CONTENTS), default=0)
    # A few sentences ahead of the contents are a dedication or an epigraph.
    if _size([each for each in front[:contents] if not each.cut and _is_story(each)]) > MAX_PREAMBLE_CHARACTERS:
        contents = 0
    for paragraph in front[:contents]:
        paragraph.cut = paragraph.cut or TITLE_PAGE
    left = [each for each in front if not each.cut]
    start = next((at for at, each in enumerate(left) if _is_story(each)), len(left))
    while 0 < start < len(left) and _leads_in(left[start - 1]):
        start -= 1
    above = left[start - 1] if 0 < start < len(left) else None
    if above and (above.opens or above.level > 1) and not is_byline(above.text):
        start -= 1
    for paragraph in left[:start]:
        paragraph.cut = TITLE_PAGE
    for paragraph in front:
        if paragraph.cut:
            paragraph.opens = ""


def _leads_in(paragraph: Paragraph) -> bool:
    """Whether it is a sentence too short to be told for prose, such as a cry."""
    text = paragraph.text
    return ends_sentence(text) and not (paragraph.level or text.isupper() or is_byline(text) or _IMPRINT.search(text))
