"""Cutting Project Gutenberg's header, credits and licence from a file that is not in the catalog."""

import re

from longfic.books.reading.draft import Draft

_START = re.compile(
    r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*\*\*|\*END\*? ?THE SMALL PRINT.{0,200}?\*END\*",
    re.IGNORECASE | re.DOTALL,
)
_END = re.compile(r"^\W{0,5}End of (?:the |this )?Project Gutenberg", re.IGNORECASE | re.MULTILINE)
_BLOCK = re.compile(r"\s*(\S.*(?:\n.*\S.*){0,15})\n[^\S\n]*\n")
_CREDIT = re.compile(
    r"^(?:Produced|Transcribed|Scanned|Prepared|Digitized|Credits:|HTML version|Updated editions)\b"
    r"|(?i:\be-?text\b|\be-?book\b|Project Gutenberg|Proofread|Internet Archive|original pages|https?://)"
)


def holds_several_books(text: str) -> bool:
    first = _START.search(text)
    closing = first and _END.search(text, first.end())
    second = closing and _START.search(text, closing.end())
    return bool(second and "START" in second[0])


def without_wrapper(text: str, draft: Draft) -> str:
    """The text between the markers, if it has them. The header's title, author and language go into the draft."""
    start, end = _story_span(text, draft)
    return text[start:end]


def cut_wrapper(draft: Draft) -> None:
    """The same for a draft's paragraphs."""
    start, end = _story_span("\n\n".join(paragraph.text for paragraph in draft.paragraphs), draft)
    offset = 0
    for paragraph in draft.paragraphs:
        text = paragraph.text
        paragraph.text = text[max(start - offset, 0) : max(end - offset, 0)].strip()
        offset += len(text) + 2
    draft.paragraphs = [paragraph for paragraph in draft.paragraphs if paragraph.text]


def _story_span(text: str, draft: Draft) -> tuple[int, int]:
    start, end = 0, len(text)
    opening = _START.search(text)
    # The oldest files have their small print at the end.
    if opening and not _END.search(text, 0, opening.start()):
        start = opening.end()
        while (block := _BLOCK.match(text, start)) and _CREDIT.search(block[1]) and not _END.search(block[1]):
            start = block.end()
        fields = dict(re.findall(r"^(Title|Author|Language): *(.*\S)", text[: opening.start()], re.MULTILINE))
        draft.title, draft.author = fields.get("Title", draft.title), fields.get("Author", draft.author)
        draft.language = draft.language or fields.get("Language", "")
        draft.removed["the Project Gutenberg header"] += start
    if closing := _END.search(text, start):
        end = closing.start()
        draft.removed["the Project Gutenberg footer"] += len(text) - end
    return start, end
