"""Cutting the notes, note marks, page numbers and picture stubs that a text has in square brackets."""

import re
from collections.abc import Sequence

from longfic.books.reading.draft import Draft, Paragraph
from longfic.books.reading.headings import NOTES, matter_named
from longfic.books.reading.paragraphs import ends_sentence

NOTE_MARKS, PAGE_NUMBERS, PICTURES = "note marks", "page numbers", "pictures"
_STUBS = {
    PICTURES: r"\[(?:Ill+ustration|Picture|Frontispiece)(?=[:\].])",
    NOTES: r"\[(?:Footnote|Sidenote|Transcriber[’']?s? [Nn]otes?)(?=[:\]]| \w{1,3}:| \d)",
    PAGE_NUMBERS: r"\[(?:Pg|Page|p\.) ?(?:\d+|[ivxl]+)(?=\])",
}
_OPENINGS = {name: re.compile(opening) for name, opening in _STUBS.items()}
_WHOLE = {
    name: re.compile(rf" ?{opening}(?:[^\[\]]|\[[^\[\]]*\])*+\](?P<after> ?)") for name, opening in _STUBS.items()
}
_NOTE = re.compile(r"\[(?:Footnote |\^)?(\d{1,4}|[A-Z]|(?<=\^)\w+)(?:\]:? |:)")
_MARK = re.compile(r" ?\[\^?(\w{1,20})\]")
_MAX_STUB_PARAGRAPHS = 10


def cut_brackets(draft: Draft) -> None:
    """A mark such as [1] is cut only if the book has a note of that number after it."""
    story = draft.story()
    bracketed = [at for at, paragraph in enumerate(story) if "[" in paragraph.text]
    notes = {at: match[1] for at in bracketed if (match := _NOTE.match(story[at].text))}
    last_note = {number: at for at, number in notes.items()}
    called: set[str] = set()
    for at in bracketed:
        paragraph = story[at]
        if paragraph.cut:
            continue
        if name := _cut_stub(story[at : at + _MAX_STUB_PARAGRAPHS]) or (NOTES if notes.get(at) in called else ""):
            paragraph.cut = name
            if name == NOTES and at and matter_named(story[at - 1].text) == NOTES:
                story[at - 1].cut = NOTES
            continue
        for mark in reversed(list(_MARK.finditer(paragraph.text))):
            if mark.start() and last_note.get(mark[1], -1) > at:
                called.add(mark[1])
                draft.removed[NOTE_MARKS] += len(mark[0])
                paragraph.text = paragraph.text[: mark.start()] + paragraph.text[mark.end() :]
        for name, stub in _WHOLE.items():
            if (text := stub.sub(_gap, paragraph.text).strip()) != paragraph.text:
                draft.removed[name] += len(paragraph.text) - len(text)
                paragraph.text = text
    _rejoin(draft)


def _gap(stub: re.Match[str]) -> str:
    """One space, if the stub had any beside it and no punctuation follows."""
    is_before_word = stub.string[stub.end() : stub.end() + 1].isalnum()
    return " " if stub["after"] or (stub[0].startswith(" ") and is_before_word) else ""


def _cut_stub(paragraphs: Sequence[Paragraph]) -> str:
    """If the first paragraph opens a stub that ends with a paragraph, cut them all and say what they were."""
    name = next((name for name, opening in _OPENINGS.items() if opening.match(paragraphs[0].text)), "")
    depth = 0
    for at, paragraph in enumerate(paragraphs if name else ()):
        depth += paragraph.text.count("[") - paragraph.text.count("]")
        if depth <= 0:
            rest = _WHOLE[name].sub("", " ".join(each.text for each in paragraphs[: at + 1]), count=1)
            if any(character.isalnum() for character in rest):
                return ""
            for each in paragraphs[: at + 1]:
                each.cut = name
            return name
    return ""


def _rejoin(draft: Draft) -> None:
    """Join a sentence that a picture, a note or a page number interrupted."""
    paragraphs: list[Paragraph] = []
    before: Paragraph | None = None
    for paragraph in draft.paragraphs:
        if not paragraph.text:
            continue
        is_interrupted = before is not None and paragraphs[-1].cut in _STUBS and not paragraph.cut
        if (
            before
            and is_interrupted
            and paragraph.text[0].islower()
            and not (before.level or ends_sentence(before.text))
        ):
            before.text += f" {paragraph.text}"
            continue
        paragraphs.append(paragraph)
        before = before if paragraph.cut else paragraph
    draft.paragraphs = paragraphs
