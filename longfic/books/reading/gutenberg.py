"""Cutting the story out of a catalog book. The files are pinned, so `bounds.tsv` can point into them by line."""

import csv
import re
from dataclasses import dataclass
from functools import cache

from longfic.books.catalog import CATALOG_DIR
from longfic.books.reading.paragraphs import blocks, is_chinese_heading, split_at_indents, unwrap

_REST_OF_BLOCK = r".*(?:\n[^\S\n]*\S.*)*"
# What stands amid the story and is not story. Each is cut only from the books that name it in `bounds.tsv`, since
# in another book the same marks may be the author's.
_CUTS = {
    "pictures": r"\[(?:Ill+ustration|Picture)[^\]]*\]",
    "braced-pictures": r"\{[^{}]*\.jpg\}",
    "picture-numbers": r"\n[^\S\n]*\d+m?[^\S\n]*(?=\n)",
    "enlarge-links": r"Enlarge(?=\n)",
    "html": r' ?<(?:a\s+href="#linknote[^>]*>\d+</a>|BR>)',
    "drop-capitals": r"\|(?<=\n\|)",
    "bold-marks": r"\*(?:(?<=[^\s*]\*)|(?=[^\s*]))",
    "rules": r"-{20,}",
    "footnotes": r"\[Footnote\b(?:[^\[\]]|\[[^\]]*\])*\]",
    "note-numbers": r" ?(?:\[\d+\]|\{\d+\}|〔\s*\d+\s*〕)",
    # A note that opens with a mark such as [1], [A] or [#], the heading over such notes, or the mark that calls one.
    "marked-notes": rf"\n\n *(?:FOOTNOTES?:|\[(?:\d+|[A-Z#])\] ){_REST_OF_BLOCK}|\[(?:\d+|[A-Z#])\]",
    "glued-note-numbers": r"[1-9](?<=[a-zé.,;!?”’\"_]\d)(?<!\d[.,]\d)(?<!\s[’_\"]\d)(?<!\s_\"\d)\d?(?!\w|[,.]\d)",
    # A starred note, or the star that calls it, unless that is one of a row of stars.
    "starred-notes": rf"\n\n *(?:\[\*\]|\*+) *[^\s*]{_REST_OF_BLOCK}|\[\*\]"
    r"| ?\*(?<![\s*] \*)(?<!\*\*)(?<!\n\*)\*?(?! *\*)(?: ?\(\d\))?",
    # A page number, or a picture with its caption in capitals.
    "page-marks": r"\n(?:\d* *(?:Full page l|L)ine-[Aa]rt [Dd]rawing.*"
    r"(?:\s*\n +[^a-z\n]*[A-Z][^a-z\n]*(?=\n))*|\d+\b)",
}
_CHAPTER_NUMBER = "第?[〇○零一二三四五六七八九十百]+回"
# Line breaks that a Chinese file has in the wrong places, and what replaces them. A book names these as it does cuts.
_REPAIRS = {
    "two-line-headings": (rf"(?m)^([^\S\n]*{_CHAPTER_NUMBER})[^\S\n]*\n\s*(?=\S.{{0,30}}$)", r"\1 "),
    "split-numbers": (r"(?m)^(第[一二三四五六七八九十]+)\n[回迴]", r"\1回 "),
    "glued-headings": (rf"({_CHAPTER_NUMBER}\u3000.{{0,18}}?)(?:\n(.{{1,2}}))?(?=話說)", r"\n\n\1\2\n\n"),
    # Without indents, only a sentence that ends before the margin shows where a paragraph does.
    "short-lines": (r"(?m)^.{0,33}[。！？”」\"] *$", r"\g<0>\n"),
    "unwrapped-lines": (r"\n", r"\n\n"),
    "midline-indents": (r"(?<=[。！？”」]) ?(?=\u3000\u3000\S)", r"\n"),
    "stray-indents": (r"(?<=[\w，、])\n\u3000\u3000(?=\S)", r"\n"),
    # An empty line or an indent after a full line that stops in mid-sentence, or before a closing mark.
    "broken-paragraphs": (rf"\n(?:(?<=\S{{24}}[\w，、]\n)\s+(?!\s|{_CHAPTER_NUMBER})|\s+(?=[，。、」”]))", r"\n"),
}
_CUT = "\0"
_MAX_TITLE_CHARACTERS = 70


@dataclass(frozen=True)
class Bounds:
    """Where a book's story is in its file, and how it is cleaned."""

    lines: tuple[tuple[int, int], ...]  # the story's stretches, counted from 1, both ends included
    cuts: tuple[re.Pattern[str], ...]
    headings: re.Pattern[str] | None
    repairs: tuple[tuple[str, str], ...]  # patterns and their replacements


@cache
def _rows() -> dict[str, dict[str, str]]:
    with (CATALOG_DIR / "bounds.tsv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")}


def bounds_of(book_id: str) -> Bounds:
    row = _rows()[book_id]
    return Bounds(
        tuple((int(first), int(last)) for first, last in re.findall(r"(\d+)-(\d+)", row["lines"])),
        tuple(re.compile(_CUTS.get(cut, cut)) for cut in row["cuts"].split()),
        re.compile(row["headings"]) if row["headings"] else None,
        tuple(_REPAIRS[name] for name in row["repairs"].split()),
    )


def story_paragraphs(raw: str, bounds: Bounds, *, unspaced: bool) -> list[str]:
    lines = raw.split("\n")
    text = "\n\n".join("\n".join(lines[first - 1 : last]) for first, last in bounds.lines)
    text = f"\n{text}\n"
    for pattern, replacement in bounds.repairs:
        text = re.sub(pattern, replacement, text)
    for cut in bounds.cuts:
        text = cut.sub(
            lambda match: ("\n\n" if match[0].startswith("\n\n") else "\n" if match[0][0] == "\n" else "") + _CUT, text
        )
    pieces = blocks(text)
    if unspaced:
        pieces = [piece for block in pieces for piece in split_at_indents(block)]

    paragraphs: list[str] = []
    interrupted = False
    for piece in pieces:
        # The Chinese files also break paragraphs in mid-sentence for no reason.
        interrupted |= unspaced or piece.startswith(_CUT)
        if paragraph := unwrap(piece.replace(_CUT, ""), unspaced=unspaced):
            if interrupted and paragraphs and _runs_on(paragraphs[-1], paragraph):
                paragraph = unwrap(f"{paragraphs.pop()}\n{paragraph}", unspaced=unspaced)
            paragraphs.append(paragraph)
            interrupted = False
    return paragraphs


def _runs_on(before: str, after: str) -> bool:
    """Whether a picture or a page break stood in the middle of a sentence."""
    words = before.split()
    is_title = len(before) <= _MAX_TITLE_CHARACTERS and sum(word[0].islower() for word in words) * 2 <= len(words)
    unfinished = before[-1].isalpha() and not before[-1].isupper() and not is_title
    return (after[0].islower() or unfinished) and not is_chinese_heading(after)
