"""What an HTML element is, by its `epub:type`, ARIA role, class or style: a chapter, a note, a page number..."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from longfic.books.reading.brackets import NOTE_MARKS, PAGE_NUMBERS, PICTURES
from longfic.books.reading.draft import Opening
from longfic.books.reading.headings import CONTENTS, NOTES, TITLE_PAGE

if TYPE_CHECKING:
    from turbohtml import Document, Element

HIDDEN = "hidden text"
_SITE = "the site's menus, tags and notes"
FRONT_MATTER = "front matter"

OPENINGS: dict[str, Opening] = {
    **dict.fromkeys(("part", "volume", "division"), "part"),
    **dict.fromkeys(("prologue", "epilogue"), "prologue or epilogue"),
    "chapter": "chapter",
}
_TYPES = {
    CONTENTS: "toc toc-brief landmarks page-list pagelist",
    "the list of illustrations": "loi lot",
    TITLE_PAGE: "cover titlepage title-page halftitlepage seriespage",
    "the imprint": "imprint imprimatur colophon copyright-page credits contributors other-credits",
    "the dedication": "dedication",
    "the preface": "preface foreword",
    "the afterword": "afterword",
    "the list of characters": "dramatis-personae",
    "the acknowledgements": "acknowledgments acknowledgements",
    NOTES: "footnote footnotes endnote endnotes rearnote rearnotes note notes annotation glossary index bibliography "
    "errata",
    NOTE_MARKS: "noteref annoref backlink referrer",
    _SITE: "navigation banner contentinfo",
}
MATTER_OF_TYPE = {kind: name for name, kinds in _TYPES.items() for kind in kinds.split()}
# Classes and ids, as Project Gutenberg, Word, Pandoc, wikis and Archive of Our Own write them.
_SELECTORS = {
    CONTENTS: "nav, div#toc, :is(div, p, table, ul, ol).toc",
    NOTES: ".footnote, .footnotes, .endnote, .endnotes, .transnote, .tnote, .sidenote, ol.references, "
    ".MsoFootnoteText, .MsoEndnoteText",
    NOTE_MARKS: ".fnanchor, .noteref, .footnote-ref, sup.reference, .MsoFootnoteReference, .MsoEndnoteReference",
    PICTURES: "figure:has(img) figcaption, .caption",
    "the preface": "div#preface",
    "the afterword": "div#afterword",
    _SITE: "div#preface:has(dl.tags), div#afterword:has(.toc-heading), #chapters .meta > :not(h1, h2, h3), "
    "#chapters > .toc-heading, #workskin :is(.summary, .notes, .landmark), .mw-editsection",
}
_PAGE_CLASS = re.compile(r"page[-_]?(?:num|number|no|break)\b|\bpb\b", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:(?:pg|page|p|s|seite)\W*)?(?:\d+[a-z]?|[ivxlc]+)\W*")
_NOTE_MARK = re.compile(r"[\[({]\s*(?:\d{1,4}|[A-Za-z]|[ivx]+|[*†‡]+)\s*[\])}]|[*†‡§]{1,3}")
# A raised number after a short word or a digit is more likely a power, as in m².
_BEFORE_NOTE_MARK = re.compile(r"(?:[^\W\d_]{3}|\d{4}|[.,;:!?”’\"')»。，！？])\Z")
_AUTHORS_NOTES = {"Chapter Notes", "Chapter Summary", "Chapter End Notes", "End Notes"}
_INLINE = ("a", "b", "em", "font", "i", "small", "span", "sup")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def types_of(element: "Element") -> list[str]:
    """Its `epub:type` and `role`, without prefixes such as `doc-` and `z3998:`."""
    names = f"{element.attr('epub:type') or ''} {element.attr('role') or ''}".lower().split()
    return [name.rpartition(":")[2].removeprefix("doc-") for name in names]


def find_cuts(page: "Document", styles: Iterable[str]) -> dict["Element", str]:
    """The elements that are not story, with what each is. `styles` are the page's style sheets."""
    cuts = dict.fromkeys(_hidden(page, styles), HIDDEN)
    cuts |= {each: CONTENTS for each in page.select("body, ul, ol, table") if _is_list_of_links(each)}
    for name, selector in _SELECTORS.items():
        cuts |= dict.fromkeys(page.select(selector), name)
    for label in page.select("p:has(+ blockquote)"):
        if label.text.strip() in _AUTHORS_NOTES:
            cuts |= dict.fromkeys([label, *label.xpath("following-sibling::blockquote[1]")], _SITE)  # type: ignore[misc]
    for element in page.select("a[href*='#'], sup"):
        cuts |= _note_cuts(element)
    for element in page.select(r"[class], [epub\:type], [role]"):
        types = types_of(element)
        if name := _matter_typed(types):
            cuts[element] = name
        elif _is_page_number(element, types):
            cuts[element] = PAGE_NUMBERS
    return cuts


def is_story(types: list[str]) -> bool:
    """Whether these types make story of what lies within front or back matter."""
    frames_story = "fiction" in types and not {"preface", "foreword", "introduction", "afterword"}.isdisjoint(types)
    return frames_story or "bodymatter" in types or any(kind in OPENINGS for kind in types)


def _matter_typed(types: list[str]) -> str:
    if is_story(types):
        return ""
    named = next((MATTER_OF_TYPE[kind] for kind in types if kind in MATTER_OF_TYPE), "")
    return named or (FRONT_MATTER if "frontmatter" in types else "back matter" if "backmatter" in types else "")


def _is_page_number(element: "Element", types: list[str]) -> bool:
    """Such a class may also be on a heading, or around a page's text."""
    is_marked = "pagebreak" in types or _PAGE_CLASS.search(element.attr("class") or "")
    return bool(is_marked and element.tag[0] != "h" and _PAGE_NUMBER.fullmatch(element.text))


def _hidden(page: "Document", styles: Iterable[str]) -> set["Element"]:
    """Of two rules for an element the later wins, however specific they are."""
    from turbohtml.cssom import StyleSheet

    hidden = set(page.select("[hidden]"))
    for rule in (rule for style in styles if _HIDING.search(style) for rule in StyleSheet(style).rules):
        display, visibility = ((rule.style.get(name) or "").lower() for name in ("display", "visibility"))
        for selector in rule.selector_text.split(",") if display or visibility else ():
            try:
                chosen = page.select(selector.replace("epub|type", r"epub\:type"))
            except ValueError:  # Such as ::before, which selects no element.
                continue
            if display == "none" or visibility == "hidden":
                hidden.update(chosen)
            else:
                hidden.difference_update(chosen)
    hidden.update(each for each in page.select("[style]") if _HIDING.search(each.attr("style") or ""))
    # A script shows a hidden body, and one hidden capital stands in for a picture of it.
    return {each for each in hidden if each.tag not in ("html", "body", "br") and not is_initial(each.text.strip())}


def is_initial(text: str) -> bool:
    """Whether it could be a drop cap: one capital, perhaps after a quotation mark."""
    return bool(re.fullmatch(r"[\"'“‘«]?\w", text)) and text.isupper()


def _is_list_of_links(element: "Element") -> bool:
    links = [link for link in element.select("a[href]") if "://" not in (link.attr("href") or "")]
    if len({link.attr("href") for link in links}) < 3 or element.select_one(":is(h1, h2, h3) a[href]"):
        return False
    return sum(len("".join(link.text.split())) for link in links) > 0.7 * len("".join(element.text.split()))


def _note_cuts(element: "Element") -> dict["Element", str]:
    """A link or a raised number that calls a note. One that opens a paragraph makes that paragraph the note."""
    text = element.text.strip()
    is_number = text.isdigit() and len(text) <= 4
    if not is_number and not _NOTE_MARK.fullmatch(text):
        return {}
    is_link = element.tag == "a"
    is_raised = bool(element.closest("sup") or element.select_one("sup"))
    outer = element
    while (parent := outer.parent) is not None and not _text_before(outer) and getattr(parent, "tag", "") in _INLINE:
        outer = parent  # type: ignore[assignment]
    before = _text_before(outer)
    if before.strip():
        is_mark = not is_number or (is_link and (is_raised or not before[-1].isspace()))
        return {element: NOTE_MARKS} if is_mark or _BEFORE_NOTE_MARK.search(before) else {}
    block = element.closest("p, li")
    if is_link and block and (is_raised or not is_number) and len(block.text.strip()) > len(text):
        return {block: NOTES}
    return {}


def _text_before(element: "Element") -> str:
    """The nearest text before it within its parent, with any space between."""
    spaces = ""
    for sibling in element.previous_siblings:
        if sibling.text.strip():
            return sibling.text + spaces
        spaces = spaces or sibling.text
    return ""
