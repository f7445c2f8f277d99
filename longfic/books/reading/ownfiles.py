"""Reading a user's own book. Nobody has checked this file, so every cut is reported."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from longfic.books.book import Book
from longfic.books.reading.archive import NAME_ENCODING
from longfic.books.reading.brackets import cut_brackets
from longfic.books.reading.contents import cut_contents
from longfic.books.reading.draft import Draft, Paragraph
from longfic.books.reading.epub import read_epub
from longfic.books.reading.headings import numbering
from longfic.books.reading.language import language_code, language_of
from longfic.books.reading.markup import RULE, read_html, read_markdown, xml_encoding
from longfic.books.reading.matter import cut_matter
from longfic.books.reading.outline import chapters_of, mark_openings
from longfic.books.reading.paragraphs import is_prose, without_invisible
from longfic.books.reading.plaintext import plain_paragraphs
from longfic.books.reading.settings import Settings
from longfic.books.reading.wrapper import cut_wrapper, holds_several_books, without_wrapper
from longfic.errors import LongficError
from longfic.files.text import decode, read_bytes

# Fifteen times War and Peace.
MAX_TEXT_BYTES = 50_000_000
_UNREAD_FORMATS = {".azw", ".azw3", ".doc", ".docx", ".fb2", ".gz", ".mobi", ".odt", ".pages", ".pdf", ".rtf", ".zip"}
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*|<!--.{0,2000}?-->\s*)*+<(?:!doctype html|html)", re.I | re.DOTALL)


@dataclass(frozen=True)
class Reading:
    """A book, and what was left out of it."""

    book: Book
    left_out: Counter[str] = field(default_factory=Counter)  # characters of each kind
    cut: Sequence[Paragraph] = ()  # the whole paragraphs among that
    numbers: Sequence[int] = ()  # the chapters' numbers in the whole book, if only some were kept


def read_file(path: Path, settings: Settings) -> Reading:
    draft = _read_draft(path, settings.encoding)
    first = draft.story()[:1]
    is_titled = first and first[0].level == 1 and sum(each.level == 1 for each in draft.paragraphs) == 1
    title = draft.title or (first[0].text if is_titled and not numbering(first[0].text) else path.stem)
    kept = _story(draft, whole=bool(settings.whole))
    text = "\n\n".join(paragraph.text for paragraph in kept)
    if not any(character.isalpha() for character in text):
        raise LongficError(f"{path} is empty: it has no text to read.")
    language = language_code(settings.language) if settings.language else language_of(text, draft.language)
    cut = [] if settings.whole else [each for each in draft.paragraphs if each.cut and each.text != RULE]
    left_out: Counter[str] = Counter()
    for paragraph in cut:
        left_out[paragraph.cut] += len(paragraph.text)
    left_out.update(draft.removed)
    return Reading(Book(path.stem, title, text, draft.author, language, chapters_of(kept)), left_out, cut)


def clean_paragraphs(text: str, *, whole: bool = False) -> list[str]:
    """The story's paragraphs in an HTML page or a plain text, cut as a user's file is, but without any note.

    Project Gutenberg's header and licence always go. With `whole`, front and back matter stay.
    """
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return [paragraph.text for paragraph in _story(_draft_of(text, ""), whole=whole)]


def read_source(path: Path, encoding: str | None) -> str:
    """The text of a file that is not an EPUB, before anything is cut."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    return decode(data, str(path), encoding or xml_encoding(data), NAME_ENCODING)


def format_of(text: str, suffix: str) -> str:
    if suffix.lower() in (".html", ".htm", ".xhtml") or _HTML_START.match(text):
        return "html"
    return "markdown" if suffix.lower() in (".md", ".markdown") else "plain"


def _read_draft(path: Path, encoding: str | None) -> Draft:
    suffix = path.suffix.lower()
    if suffix in _UNREAD_FORMATS:
        raise LongficError(f"Cannot read {path}: save the {suffix} file as plain text, Markdown, HTML or EPUB.")
    if suffix == ".epub":
        draft = read_epub(path, MAX_TEXT_BYTES, encoding)
        _refuse_several("\n\n".join(paragraph.text for paragraph in draft.paragraphs), path)
        cut_wrapper(draft)
        return draft
    text = read_source(path, encoding)
    _refuse_several(text, path)
    return _draft_of(text, suffix)


def _refuse_several(text: str, path: Path) -> None:
    if holds_several_books(text):
        raise LongficError(f"{path} holds several Project Gutenberg books. Save each in a file of its own.")


def _draft_of(text: str, suffix: str) -> Draft:
    kind = format_of(text, suffix)
    if kind != "plain":
        draft = read_html(text) if kind == "html" else read_markdown(text)
        cut_wrapper(draft)
        return draft
    draft = Draft()
    # The wrapper goes first, because its lines may be laid out unlike the story's.
    draft.paragraphs = [Paragraph(each) for each in plain_paragraphs(without_wrapper(without_invisible(text), draft))]
    return draft


def _story(draft: Draft, *, whole: bool) -> list[Paragraph]:
    """Mark what is not story, and return the paragraphs that stay."""
    if not any(is_prose(each.text) for each in draft.story()) and any(is_prose(each.text) for each in draft.paragraphs):
        # The markup calls everything matter, as when a tag is never closed.
        draft.paragraphs = [replace(paragraph, cut="") for paragraph in draft.paragraphs]
    cut_brackets(draft)
    cut_contents(draft.story())
    mark_openings(draft.story())
    cut_matter(draft.paragraphs)
    kept = draft.paragraphs if whole else draft.story()
    # A rule parts scenes. Before a heading, or at an end of the book, it parts nothing.
    return [
        paragraph
        for at, paragraph in enumerate(kept)
        if paragraph.text != RULE
        or paragraph.opens
        or (0 < at < len(kept) - 1 and not kept[at + 1].opens and kept[at + 1].text != RULE)
    ]
