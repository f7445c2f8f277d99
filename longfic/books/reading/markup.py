"""HTML and Markdown as paragraphs, with emphasis written `_so_` as in the catalog's books."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from longfic.books.reading.brackets import PAGE_NUMBERS, PICTURES
from longfic.books.reading.draft import SUBTITLE, Draft, Opening, Paragraph
from longfic.books.reading.headings import numbering
from longfic.books.reading.paragraphs import blocks, ends_sentence, is_unspaced, unwrap, without_invisible
from longfic.books.reading.plaintext import is_wrapped, plain_paragraphs
from longfic.books.reading.roles import HIDDEN, OPENINGS, find_cuts, is_initial, is_story, types_of

if TYPE_CHECKING:
    from turbohtml import Element, Node

RULE = "* * *"
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *"address article aside blockquote body caption center dd details div dl dt figcaption figure footer".split(),
    *"header hgroup hr li main nav ol p pre section summary table tr ul".split(),
    *_LEVELS,
}
# `rt` and `rp` hold the reading that is printed over a Chinese or Japanese character.
_UNSEEN = set("button desc head iframe noscript rp rt script select style template title".split())
_SELF_CLOSED = re.compile(r"<(?!(?:br|hr|img|link|meta)\b)([a-zA-Z][\w:-]*+)([^<>]*+)(?<=/)>")
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w.-]+)""")
_YAML_HEADER = re.compile(r"---\n((?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ \t#-]).*\n|\n)*?)(?:---|\.\.\.)\n")
_HTML_IN_MARKDOWN = re.compile(r"<!--|</\w+>|<(?:br|hr|img)\b")


def xml_encoding(data: bytes) -> str | None:
    """The encoding in an XML declaration. One that reads as ASCII and says UTF-16 is wrong."""
    match = _XML_ENCODING.match(data)
    return match[1].decode() if match and b"16" not in match[1][3:6] else None


def close_tags(xml: str) -> str:
    """Write `<a/>` as `<a></a>`. HTML's rules would leave it open, around the text that follows."""
    return _SELF_CLOSED.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", xml)


def read_html(html: str, linked_style: Callable[[str], str] = lambda href: "") -> Draft:
    """`linked_style` gives the text of a style sheet that the page links to."""
    import turbohtml

    page = turbohtml.parse(close_tags(html), positions=False)
    styles = [
        each.text if each.tag == "style" else linked_style(each.attr("href") or "")
        for each in page.select("style, link[rel~=stylesheet]")
        if each.attr("media") != "print"
    ]
    # Archive of Our Own has the work in one element, amid the site's own text.
    work = page.select_one("#workskin")
    reader = _Reader(find_cuts(page, styles), is_unspaced(page.text))
    reader.read(work or page)
    draft = reader.draft
    if work:
        draft.removed["the page around the work"] += len("".join(page.text.split())) - len("".join(work.text.split()))
    if title := page.select_one("head > title"):
        draft.title = " ".join(title.text.split())
    if author := page.select_one("meta[name=author i], meta[name='dc.creator' i]"):
        draft.author = " ".join((author.attr("content") or "").split())
    languages = (each.attr(name) for each in page.select("body, html") for name in ("lang", "xml:lang"))
    draft.language = next(filter(None, languages), "")
    return draft


def read_markdown(text: str) -> Draft:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    header = _YAML_HEADER.match(text)
    text = text[header.end() :] if header else text
    # In a novel an indent opens a paragraph, not code, and <angle brackets> may be speech.
    options = {"breaks": not is_wrapped(text), "html": bool(_HTML_IN_MARKDOWN.search(text))}
    markdown = MarkdownIt("commonmark", options).disable("code")
    # Each footnote is a paragraph, which CommonMark would take for the target of a link.
    tokens = markdown.parse(re.sub(r"(?m)^\[\^(?=\w+\]:)", r"\n\\[^", text))
    marker = ""
    for token in tokens:
        if token.type == "list_item_open":
            # A dash may lead a speech, and a number a chapter's title.
            marker = f"{token.info}{token.markup} "
        elif marker and token.children is not None:
            token.children.insert(0, Token("text", "", 0, content=marker))
            marker = ""
    draft = read_html(markdown.renderer.render(tokens, markdown.options, {}))
    if header:
        fields = dict(re.findall(r"""^(\w+): *["']?(.*?)["']?$""", header[1], re.MULTILINE))
        draft.title, draft.author, draft.language = (fields.get(key, "") for key in ("title", "author", "lang"))
        draft.removed["the YAML header"] += header.end()
    return draft


@dataclass(frozen=True)
class _Context:
    """What an element hands down to those within it."""

    level: int = 0
    cut: str = ""
    is_emphasis: bool = False
    is_preformatted: bool = False
    is_heading_group: bool = False
    is_fiction: bool = False


class _Reader:
    def __init__(self, cuts: dict["Element", str], unspaced: bool) -> None:
        self.draft = Draft()
        self._cuts = cuts
        self._unspaced = unspaced
        self._pieces: list[str] = []
        self._underscore_open = False
        self._opens: Opening = ""
        self._initial = ""  # a drop cap that waits for the rest of its word

    def read(self, root: "Node") -> None:
        from turbohtml import Element, Text

        # Not recursive, since unclosed tags can nest hundreds deep.
        stack: list[tuple[Iterator[Node], str, _Context]] = [(iter(root), "body", _Context())]
        while stack:
            children, tag, context = stack[-1]
            node = next(children, None)
            if node is None:
                stack.pop()
                if tag in _BLOCKS:
                    self._end_paragraph(context)
                elif context.is_emphasis and not stack[-1][2].is_emphasis:
                    self._close_underscore()
            elif isinstance(node, Text):
                self._add(node.data, context)
            elif isinstance(node, Element) and (inner := self._enter(node, context)):
                stack.append((iter(node), node.tag, inner))

    def _enter(self, element: "Element", outer: _Context) -> _Context | None:
        """The context within the element, or None if nothing in it is to be read."""
        tag, cut = element.tag, self._cuts.get(element, "")
        if tag in _UNSEEN:
            return None
        if tag in _BLOCKS:
            self._end_paragraph(outer)
        if anchor := element.attr("id") or element.attr("name"):
            self.draft.anchors.setdefault(anchor, len(self.draft.paragraphs))
        if cut and tag not in _BLOCKS and not element.select_one("p, div"):
            if not outer.cut:
                self.draft.removed[cut] += len(element.text.strip())
            if cut == PAGE_NUMBERS and element.text != element.text.strip():
                self._pieces.append(" ")
            return None
        if tag == "hr":
            self.draft.paragraphs.append(Paragraph(RULE, cut=outer.cut))
        elif tag == "br":
            self._break_line(outer)
        elif tag in ("td", "th"):
            self._pieces.append(" ")
        elif tag in ("img", "image"):
            self._add_picture((element.attr("alt") or "").strip(), outer)
        elif tag in ("i", "em"):
            return replace(outer, is_emphasis=True)
        elif tag == "div" and "drop" in (element.attr("class") or "") and is_initial(element.text.strip()):
            self._initial = element.text.strip()
            return None
        elif tag in _BLOCKS or cut:
            return self._enter_block(element, cut, outer)
        return outer

    def _enter_block(self, element: "Element", cut: str, outer: _Context) -> _Context:
        tag, types = element.tag, types_of(element)
        if tag == "p" and not types and not cut and not outer.is_heading_group:
            return outer
        is_fiction = "fiction" in types or (outer.is_fiction and "non-fiction" not in types)
        if cut != HIDDEN and outer.cut != HIDDEN and is_story([*types, "fiction"] if is_fiction else types):
            cut = ""
        else:
            cut = cut or outer.cut
        if tag not in _LEVELS or not self._opens:
            self._opens = next((OPENINGS[kind] for kind in types if kind in OPENINGS), self._opens)
        is_subtitle = outer.is_heading_group or not {"title", "subtitle"}.isdisjoint(types)
        follows_heading = bool(self.draft.paragraphs and self.draft.paragraphs[-1].level) and not self._opens
        level = SUBTITLE if is_subtitle and follows_heading else _LEVELS.get(tag, outer.level)
        return _Context(
            level, cut, outer.is_emphasis, outer.is_preformatted or tag == "pre", tag == "hgroup", is_fiction
        )

    def _add_picture(self, description: str, context: _Context) -> None:
        if context.level and numbering(description):
            self._add(f"{description} ", context)
        elif is_initial(description) and not "".join(self._pieces).strip():
            self._initial = description
        else:
            self.draft.removed[PICTURES] += 0

    def _add(self, text: str, context: _Context) -> None:
        if self._initial and text.strip():
            # "A" and "I" may be whole words. The text may also have the letter itself, hidden by a style.
            rest = text if self._initial[-1] in "AIO" and text[0] == " " else text.lstrip()
            text = rest if rest.startswith(self._initial) else self._initial + rest
            self._initial = ""
        if context.is_emphasis and not self._underscore_open and without_invisible(text).strip():
            self._underscore_open = True
            text = re.sub(r"(?=\S)", "_", text, count=1)
        self._pieces.append(text)

    def _end_paragraph(self, context: _Context) -> None:
        self._close_underscore()
        text, self._pieces = "".join(self._pieces), []
        if not text or text.isspace():
            return
        text = unicodedata.normalize("NFC", without_invisible(text))
        if context.is_preformatted:
            found = plain_paragraphs(text)
        else:
            found = [unwrap("\n".join(blocks(text)), unspaced=self._unspaced and not context.level)]
        for each in filter(None, found):
            opens = "" if context.cut else self._opens
            self.draft.paragraphs.append(Paragraph(each, context.level, opens, cut=context.cut))
            self._opens = self._opens if context.cut else ""

    def _break_line(self, context: _Context) -> None:
        """Some pages part paragraphs with <br> alone. Within a sentence or a heading it is only a space."""
        last = next((piece for piece in reversed(self._pieces) if piece.strip() or piece == "\n\n"), "")
        if not context.level and (last == "\n\n" or ends_sentence(last)):
            self._end_paragraph(context)
        else:
            self._pieces.append("\n" if context.is_preformatted else "\n\n")

    def _close_underscore(self) -> None:
        if self._underscore_open:
            spaces = ""
            while not self._pieces[-1].strip():
                spaces = self._pieces.pop()
            last = self._pieces.pop()
            self._pieces += [last.rstrip() + "_", last[len(last.rstrip()) :] + spaces]
            self._underscore_open = False
