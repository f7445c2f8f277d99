"""Finding the chapters of a book from the look of its headings."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate

from longfic.books.book import Chapter
from longfic.books.reading.paragraphs import CHINESE_HEADING

_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_SPELLED = (
    "(?:twent|thirt|fort|fift|sixt|sevent|eight|ninet)(?:y|ieth)|(?:thir|four|fif|six|seven|eigh|nine)teen(?:th)?"
    "|(?:four|six|seven|ten|eleven)(?:th)?|one|two|three|five|eight|nine|twelve|first|second|third|fifth|eighth|ninth"
    "|twelfth|last"
)
_NUMBER = rf"(?:\d{{1,4}}(?:\.{_ROMAN})?|(?i:{_ROMAN}|(?:the )?(?:{_SPELLED})(?:-(?:{_SPELLED}))?))(?![^\W_])"
# After the number comes nothing or a title: not the rest of a sentence such as "Chapter 3 was dull".
_THEN_TITLE = r"(?=[\W_]*$|\s*[.:—–-]|[\W_]+[^\W_a-z])"
# From the surest style of heading to the least sure. The first that a book uses twice is taken for its own.
_STYLES = [
    re.compile(
        rf"[_*]*(?:(?i:chapter|chapitre|cap[ií]tulo|capitolo|kapitel|stave) {_NUMBER}{_THEN_TITLE}"
        rf"|\S+es Kapitel\W*$|{CHINESE_HEADING})"
    ),
    re.compile(rf"[-_\[ ]*(?:\d{{1,3}}|{_ROMAN}|(?=[A-Z]){_NUMBER})[-_\]. ]*$"),
    re.compile(rf"(?:\d{{1,3}}|{_ROMAN})(?:\. |--|—)(?=\W*[A-Z])"),
]
_PART = re.compile(rf"(?i:book|part|volume|phase) {_NUMBER}{_THEN_TITLE}|\S+ PARTIE$")
_NAMED = re.compile(
    r"[_*]*(?:(?i:(?:the )?(?:prologue|epilogue|prelude|finale|conclusion|introduction|foreword|afterword))[\W_]*$"
    r"|(?:PROLOGUE|EPILOGUE|Prologue|Epilogue)[.:—-])"
)
_BARE = re.compile(rf"[\W_]*(?:\w+ )?{_NUMBER}[\W_]*")
_MAX_HEADING_CHARACTERS = 500
_MAX_PART_CHARACTERS = 120
# A part's heading and epigraph belong to the chapter after them. More text than this is a chapter by itself.
_MAX_PREAMBLE_CHARACTERS = 1000


def find_chapters(paragraphs: Sequence[str], style: Callable[[str], object] | None = None) -> tuple[Chapter, ...]:
    """Chapters that cover the whole of `"\\n\\n".join(paragraphs)`, or none if it has no headings.

    `style` tells this book's headings from its other paragraphs, where that is known.
    """
    short = [(at, text) for at, text in enumerate(paragraphs) if len(text) <= _MAX_HEADING_CHARACTERS]
    parts = {at for at, text in short if is_part(text)}
    for candidate in [style] if style else [pattern.match for pattern in _STYLES]:
        headings = {at for at, text in short if candidate(text)}
        if style or len(headings) > 1:
            break
    else:
        headings, parts = parts, set()
    if not headings:
        return ()
    if len(parts) > len(headings):
        parts = set()  # They are sections of the chapters.
    # Under a bare number, "Conclusion" is that chapter's title.
    headings |= {at for at, text in short if _NAMED.match(text) and at - 1 not in headings}

    offsets = [0, *accumulate(len(text) + 2 for text in paragraphs)]
    openings: list[tuple[int, str]] = []
    preamble: int | None = None
    marks = sorted({0} | headings | parts)
    for at, following in zip(marks, [*marks[1:], len(paragraphs)], strict=True):
        start = offsets[at] if preamble is None else preamble
        is_brief = offsets[following] - offsets[at] <= _MAX_PREAMBLE_CHARACTERS
        if (following == at + 1 if at in headings else is_brief) and following < len(paragraphs):
            preamble = start
        else:
            titled = at in headings or at in parts
            openings.append((start, _title(paragraphs[at : min(at + 3, following)]) if titled else ""))
            preamble = None
    ends = [start - 2 for start, _ in openings[1:]] + [offsets[-1] - 2]
    return tuple(Chapter(title, start, end) for (start, title), end in zip(openings, ends, strict=True))


def is_heading(line: str) -> bool:
    """Whether the line is a numbered chapter heading beyond doubt."""
    return bool(_STYLES[0].match(line))


def is_part(paragraph: str) -> bool:
    """Whether it heads a volume, book or part."""
    return len(paragraph) <= _MAX_PART_CHARACTERS and bool(_PART.match(paragraph))


def _title(opening: Sequence[str]) -> str:
    """The heading, and with a bare number the title that stands under it."""
    if len(opening) == 3 and _BARE.fullmatch(opening[0]) and _is_title(opening[1]):
        return f"{opening[0]} {opening[1]}"
    return opening[0]


def _is_title(text: str) -> bool:
    if len(text) > _MAX_HEADING_CHARACTERS or _BARE.fullmatch(text):
        return False
    if text.isupper():
        return not text.endswith(('!"', "!”"))
    return len(text) <= 80 and text[0].isupper() and text[-1].isalpha()
