"""HTML and Markdown as paragraphs, with emphasis written `_so_` as in the catalog's books."""

import re
from html.parser import HTMLParser

from longfic.books.reading.draft import Draft
from longfic.books.reading.paragraphs import blocks, ends_sentence, is_unspaced, unwrap
from longfic.books.reading.plaintext import is_wrapped, plain_paragraphs

_HEADING = re.compile("h[1-6]")
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|div|figcaption|figure|footer|h[1-6r]|header|li|main"
    "|[ou]l|p|pre|section|table|tr"
)
# `rt` and `rp` hold the reading that is printed over a Chinese or Japanese character.
_UNSEEN = {"script", "style", "template", "title", "rt", "rp"}
_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n)(?:(?:[\w-]+:|[ \t#-]).*\n|\n)*?)(?:---|\.\.\.)\n")
_HTML_IN_MARKDOWN = re.compile(r"<!--|</\w+>|<(?:br|hr|img)\b")


def read_html(html: str) -> Draft:
    parser = _Parser(is_unspaced(re.sub(r"<[^<>]*>", "", html)))
    parser.feed(html)
    parser.close()
    parser.end_paragraph()
    draft = parser.draft
    draft.title = " ".join(draft.title.split())
    return draft


def read_markdown(text: str) -> Draft:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    front = _FRONT_MATTER.match(text)
    text = text[front.end() :] if front else text
    # In a novel an indent opens a paragraph, not code, and <angle brackets> may be speech.
    options = {"breaks": not is_wrapped(text), "html": bool(_HTML_IN_MARKDOWN.search(text))}
    markdown = MarkdownIt("commonmark", options).disable("code")
    tokens = markdown.parse(text)
    marker = ""
    for token in tokens:
        if token.type == "list_item_open":
            # A dash may lead a speech, and a number a chapter's title.
            marker = f"{token.info}{token.markup} "
        elif marker and token.children is not None:
            token.children.insert(0, Token("text", "", 0, content=marker))
            marker = ""
    draft = read_html(markdown.renderer.render(tokens, markdown.options, {}))
    if front:
        fields = dict(re.findall(r"""^(\w+): *["']?(.*?)["']?$""", front[1], re.MULTILINE))
        draft.title, draft.author, draft.language = (fields.get(key, "") for key in ("title", "author", "lang"))
        draft.left_out.append("the YAML header")
    return draft


class _Parser(HTMLParser):
    def __init__(self, unspaced: bool) -> None:
        super().__init__()
        self.draft = Draft()
        self._unspaced = unspaced
        self._pieces: list[str] = []
        self._unseen = ""
        self._level = 0
        self._preformatted = False
        self._emphasis = 0
        self._underscore_open = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if _BLOCK.fullmatch(tag):
            self.end_paragraph()
            self._level = int(tag[1]) if _HEADING.fullmatch(tag) else 0
            self._preformatted = tag == "pre"
        if tag in _UNSEEN:
            self._unseen = tag
        elif tag in ("i", "em"):
            self._emphasis += 1
        elif tag == "hr":
            self.draft.paragraphs.append("* * *")
        elif tag == "br":
            self._break_line()
        elif tag in ("td", "th"):
            self._pieces.append(" ")
        elif tag in ("img", "image") and "pictures" not in self.draft.left_out:
            self.draft.left_out.append("pictures")
        elif tag == "html":
            self.draft.language = dict(attrs).get("lang") or ""

    def handle_endtag(self, tag: str) -> None:
        if tag in (self._unseen, "ruby", "head"):
            self._unseen = ""
        elif tag in ("i", "em"):
            self._emphasis = max(self._emphasis - 1, 0)
            if not self._emphasis:
                self._close_underscore()
        elif _BLOCK.fullmatch(tag):
            self.end_paragraph()
            self._level, self._preformatted = 0, False

    def handle_data(self, data: str) -> None:
        if self._unseen == "title" and not self.draft.paragraphs:
            self.draft.title += data
        if self._unseen:
            return
        if self._emphasis and not self._underscore_open and data.strip():
            self._underscore_open = True
            data = re.sub(r"(?=\S)", "_", data, count=1)
        self._pieces.append(data)

    def end_paragraph(self) -> None:
        self._close_underscore()
        text, self._pieces = "".join(self._pieces), []
        if self._preformatted:
            self.draft.paragraphs += plain_paragraphs(text)
        elif paragraph := unwrap("\n".join(blocks(text)), unspaced=self._unspaced):
            self.draft.paragraphs.append(paragraph)
            if self._level:
                self.draft.headings.setdefault(paragraph, self._level)

    def _break_line(self) -> None:
        """Some pages part paragraphs with <br> alone. Within a sentence or a heading it is only a space."""
        last = next((piece for piece in reversed(self._pieces) if piece.strip() or piece == "\n\n"), "")
        if not self._level and (last == "\n\n" or ends_sentence(last)):
            self.end_paragraph()
        else:
            self._pieces.append("\n" if self._preformatted else "\n\n")

    def _close_underscore(self) -> None:
        if self._underscore_open:
            spaces = ""
            while not self._pieces[-1].strip():
                spaces = self._pieces.pop()
            last = self._pieces.pop()
            self._pieces += [last.rstrip() + "_", last[len(last.rstrip()) :] + spaces]
            self._underscore_open = False
