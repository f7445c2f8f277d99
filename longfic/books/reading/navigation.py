"""An EPUB's own table of contents, and the chapters that it points to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from longfic.books.reading.chapters import MAX_PREAMBLE_CHARACTERS
from longfic.books.reading.draft import Paragraph
from longfic.books.reading.headings import is_bare, is_heading, is_named, is_part, matter_named
from longfic.books.reading.paragraphs import without_invisible
from longfic.books.reading.roles import types_of

if TYPE_CHECKING:
    from turbohtml import Document, Element, Node

_MAX_DEPTH = 20


@dataclass(frozen=True)
class Entry:
    label: str
    at: int | None  # the paragraph that it points to, unless the link is broken
    children: Sequence["Entry"]


def read_entries(page: "Document", locate: Callable[[str], int | None]) -> list[Entry]:
    """The entries of an EPUB 3 navigation page or an EPUB 2 NCX file. `locate` finds a link's paragraph."""
    lists = page.select("nav")
    root = page.select_one("navmap") or next((each for each in lists if "toc" in types_of(each)), None)

    def entries(parent: "Node", depth: int) -> list[Entry]:
        items = parent.xpath("navpoint | ol/li | ul/li") if depth < _MAX_DEPTH else []
        return [entry(item, depth) for item in items]  # type: ignore[arg-type,union-attr]

    def entry(item: "Element", depth: int) -> Entry:
        label, link = item.select_one("navlabel, a, span"), item.select_one("content, a")
        href = link and (link.attr("src") or link.attr("href"))
        words = without_invisible(label.text).split() if label else []
        return Entry(" ".join(words), locate(href) if href else None, entries(item, depth + 1))

    return entries(root or lists[0], 0) if root or lists else []


def mark_entries(entries: Sequence[Entry], paragraphs: Sequence[Paragraph]) -> None:
    """Mark the parts, chapters and matter that these entries open. The sections of a chapter are not marked."""
    all_nest = all(entry.children for entry in entries if _is_story(entry, paragraphs) and not is_named(entry.label))
    for entry in entries:
        paragraph = None if entry.at is None else paragraphs[entry.at]
        if paragraph is None or paragraph.cut:
            mark_entries(entry.children, paragraphs)
        elif _gathers_chapters(entry, paragraphs, all_nest):
            paragraph.opens, paragraph.label = paragraph.opens or "part", entry.label
            mark_entries(entry.children, paragraphs)
        else:
            if paragraph.opens != "chapter":
                paragraph.matter = paragraph.matter or matter_named(entry.label)
            paragraph.opens, paragraph.label = "chapter", entry.label


def _is_story(entry: Entry, paragraphs: Sequence[Paragraph]) -> bool:
    return entry.at is not None and not paragraphs[entry.at].cut and not matter_named(entry.label)


def _gathers_chapters(entry: Entry, paragraphs: Sequence[Paragraph], all_nest: bool) -> bool:
    assert entry.at is not None
    opens, children = paragraphs[entry.at].opens, entry.children
    if is_heading(entry.label) or matter_named(entry.label):
        return False
    if (opens == "part" and not paragraphs[entry.at].label) or is_part(entry.label):
        return True
    targets = [child.at for child in children if child.at is not None]
    if any(paragraphs[at].opens == "chapter" and at != entry.at for at in targets):
        return True
    if opens == "chapter" or len(targets) < 2:
        return False
    if any(is_heading(child.label) for child in children):
        return True
    is_brief = sum(len(each.text) for each in paragraphs[entry.at : targets[0]]) <= MAX_PREAMBLE_CHARACTERS
    # Among stories without sections, a story with numbered sections is one story still.
    return is_brief and (all_nest or not all(is_bare(child.label) for child in children))
