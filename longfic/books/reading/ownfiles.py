"""A user's own book. Little is cut, since nobody has checked this file, and each cut is reported."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from longfic.books.book import Book
from longfic.books.reading.chapters import find_chapters, is_part
from longfic.books.reading.draft import Draft
from longfic.books.reading.epub import read_epub
from longfic.books.reading.markup import read_html, read_markdown
from longfic.books.reading.paragraphs import is_unspaced
from longfic.books.reading.plaintext import plain_paragraphs
from longfic.errors import LongficError
from longfic.files.text import read_text
from longfic.progress import note

# Fifteen times War and Peace.
MAX_TEXT_BYTES = 50_000_000
_UNREAD_FORMATS = {".azw", ".azw3", ".doc", ".docx", ".fb2", ".gz", ".mobi", ".odt", ".pages", ".pdf", ".rtf", ".zip"}
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_GUTENBERG_START = re.compile(
    r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*\*\*|\*END\*? ?THE SMALL PRINT.{0,200}?\*END\*",
    re.IGNORECASE | re.DOTALL,
)
_GUTENBERG_END = re.compile(r"^\W{0,5}End of (?:the |this )?Project Gutenberg", re.IGNORECASE | re.MULTILINE)
_GUTENBERG_CREDIT = re.compile(r"\s*(?:Produced by|E-?text prepared by|Transcribed from) .*(?:\n.+){0,4}\n\n")


def read_file(path: Path) -> Book:
    draft = _read_draft(path)
    if not any(character.isalpha() for paragraph in draft.paragraphs for character in paragraph):
        raise LongficError(f"{path} is empty: it has no text to read.")
    if draft.left_out:
        note(f"{path.name}: left out {', '.join(dict.fromkeys(draft.left_out))}.")
    text = "\n\n".join(draft.paragraphs)
    top = [heading for heading, level in draft.headings.items() if level == 1]
    title = draft.title or (top[0] if top == draft.paragraphs[:1] else path.stem)
    language = draft.language.partition("-")[0].lower() or ("zh" if is_unspaced(text) else "en")
    return Book(path.stem, title, text, draft.author, language, find_chapters(draft.paragraphs, _marked_style(draft)))


def _read_draft(path: Path) -> Draft:
    suffix = path.suffix.lower()
    if suffix in _UNREAD_FORMATS:
        raise LongficError(f"Cannot read {path}: save the {suffix} file as plain text, Markdown, HTML or EPUB.")
    if suffix == ".epub":
        return _without_wrapper(read_epub(path, MAX_TEXT_BYTES), path)
    text = read_text(path, MAX_TEXT_BYTES)
    if suffix in (".html", ".htm", ".xhtml") or _HTML_START.match(text):
        return _without_wrapper(read_html(text), path)
    if suffix in (".md", ".markdown"):
        return _without_wrapper(read_markdown(text), path)
    draft = Draft()
    # The wrapper goes first, because its lines may be laid out unlike the story's.
    draft.paragraphs = plain_paragraphs(_cut_wrapper(text, draft, path))
    return draft


def _without_wrapper(draft: Draft, path: Path) -> Draft:
    text = _cut_wrapper("\n\n".join(draft.paragraphs), draft, path)
    draft.paragraphs = [paragraph.strip() for paragraph in text.split("\n\n") if paragraph.strip()]
    return draft


def _cut_wrapper(text: str, draft: Draft, path: Path) -> str:
    """The text between Project Gutenberg's markers, if it has them. The header's facts go into the draft."""
    start, end = 0, len(text)
    opening = _GUTENBERG_START.search(text)
    # The oldest files have their small print at the end.
    if opening and not _GUTENBERG_END.search(text, 0, opening.start()):
        credit = _GUTENBERG_CREDIT.match(text, opening.end())
        start = (credit or opening).end()
        fields = dict(re.findall(r"^(Title|Author): *(.*\S)", text[: opening.start()], re.MULTILINE))
        draft.title, draft.author = fields.get("Title", draft.title), fields.get("Author", draft.author)
        draft.left_out.append(f"the Project Gutenberg header ({start:,} characters)")
    if closing := _GUTENBERG_END.search(text, start):
        if start and (second := _GUTENBERG_START.search(text, closing.end())) and "START" in second[0]:
            raise LongficError(f"{path} holds several Project Gutenberg books. Save each in a file of its own.")
        end = closing.start()
        draft.left_out.append(f"the Project Gutenberg footer ({len(text) - end:,} characters)")
    return text[start:end]


def _marked_style(draft: Draft) -> Callable[[str], bool] | None:
    """The headings of the highest level that has several, which are the chapters' unless they are parts'."""
    headings = {text: level for text, level in draft.headings.items() if not is_part(text)}
    level = min((level for level, count in Counter(headings.values()).items() if count > 1), default=None)
    if level is None:
        return None
    return lambda text: headings.get(text) == level
