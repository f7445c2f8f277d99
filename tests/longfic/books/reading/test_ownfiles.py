import html
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.books.reading import ownfiles
from longfic.books.reading.opening import read_book
from longfic.books.reading.ownfiles import clean_paragraphs
from longfic.books.reading.plaintext import plain_paragraphs
from longfic.errors import LongficError

SAMPLE = read_book("sample")
PARAGRAPHS = SAMPLE.text.split("\n\n")
TITLES = [chapter.title for chapter in SAMPLE.chapters]


def wrapped(separator, indent=""):
    return separator.join(
        textwrap.fill(text, 72, initial_indent="" if text in TITLES else indent, break_on_hyphens=False)
        for text in PARAGRAPHS
    )


def as_html(paragraphs):
    return "".join(f"<h2>{text}</h2>" if text in TITLES else f"<p>{html.escape(text)}</p>" for text in paragraphs)


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_book(str(tmp_path / name))


LAYOUTS = {
    "clean.txt": SAMPLE.text,
    "wrapped.txt": wrapped("\n\n"),
    "wrapped-crlf.txt": wrapped("\n \n\n").replace("\n", "\r\n"),
    "indented.txt": wrapped("\n", "    "),
    "tabs.txt": wrapped("\n", "\t"),
    "indented-and-spaced.txt": wrapped("\n\n", "   "),
    "lines.txt": "\n".join(PARAGRAPHS),
    "lines-and-gaps.txt": "\n".join(f"\n{text}" if text in TITLES else f"\t{text}" for text in PARAGRAPHS),
    "windows.txt": SAMPLE.text.encode("cp1252"),
    "utf16.txt": SAMPLE.text.encode("utf-16"),
    "page.HTML": as_html(PARAGRAPHS),
    "page.txt": f"<!DOCTYPE html>{as_html(PARAGRAPHS)}",
    "breaks.html": "<br><br>".join(map(html.escape, PARAGRAPHS)),
    "wrapped.md": wrapped("\n\n").replace("Chapter ", "## Chapter "),
    "lines.md": "\n".join(f"# {text}" if text in TITLES else text for text in PARAGRAPHS),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_book(tmp_path, name):
    book = read(tmp_path, name, LAYOUTS[name])
    assert book.text.split("\n\n") == PARAGRAPHS
    assert book.chapters == SAMPLE.chapters
    assert book.id == book.title == name.partition(".")[0]


def test_wrapped_text_with_no_sign_of_paragraphs_but_short_lines():
    found = plain_paragraphs(wrapped("\n"))
    assert " ".join(found) == " ".join(PARAGRAPHS)
    assert len(set(found) & set(PARAGRAPHS)) > 0.8 * len(set(PARAGRAPHS))


@given(st.text("ab .”-\n\t\u3000第一回", max_size=200))
def test_plain_text_loses_nothing_but_space(text):
    assert "".join("".join(plain_paragraphs(text)).split()) == "".join(text.split())


def test_chinese_is_unwrapped_without_spaces(tmp_path):
    prose = "那一年冬天，鎮上的人都說橋下住著一個會算帳的老人，可是誰也沒有見過他。" * 3
    lines = textwrap.fill(prose, 23, initial_indent="\u3000\u3000")
    book = read(tmp_path, "橋.txt", f"第一回 渡口\n{lines}\n{lines}\n第二回 碼頭\n{lines}\n")
    assert book.text.split("\n\n") == ["第一回 渡口", prose, prose, "第二回 碼頭", prose]
    assert (book.language, len(book.chapters)) == ("zh", 2)


def test_a_gutenberg_wrapper_is_cut_and_reported(tmp_path, capsys):
    story = wrapped("\n\n")
    text = (
        "Title: A Tale\nAuthor: Anon\n\n*** START OF THIS PROJECT GUTENBERG EBOOK A\nTALE ***\n\nProduced by X\n\n"
        "Note: Project Gutenberg also has an HTML version.\n   See 1-h.htm\n\n   Images of the original pages exist\n\n"
        f"{story}\n\nEnd of Project Gutenberg’s A Tale\n\n*** END OF THIS PROJECT GUTENBERG EBOOK ***\nLicence\n"
    )
    book = read(tmp_path, "pg1.txt", text)
    assert (book.title, book.author, book.text) == ("A Tale", "Anon", SAMPLE.text)
    assert "pg1.txt: left out the Project Gutenberg header" in capsys.readouterr().err
    with pytest.raises(LongficError, match="several Project Gutenberg books"):
        read(tmp_path, "two.txt", text * 2)


@pytest.mark.parametrize("form", ["{}\r\n\r\n{}\r\n\r\n{}", "\ufeff<html><pre>{}</pre><p>{}</p><pre>{}</pre>"])
def test_a_string_with_a_gutenberg_wrapper_becomes_paragraphs(form, capsys):
    header = "Title: A Tale\n\n*** START OF THE PROJECT GUTENBERG EBOOK A TALE ***\n\nE-text prepared by X\n"
    text = form.format(header, "It rained all day.", "*** END OF THE PROJECT GUTENBERG EBOOK ***\nThis is the licence.")
    assert clean_paragraphs(text) == ["It rained all day."]
    assert capsys.readouterr().err == ""


def test_invisible_characters_never_reach_the_text(tmp_path):
    text = "The lock\xadkeeper\u2060—a slow one\u2060\u200a\u2060… said “\u200a‘No.’\u200a”\u200b\ufeff\x1b[0m\x1a"
    for name in ("a.txt", "a.md", "a.html"):
        assert read(tmp_path, name, text).text == "The lockkeeper—a slow one… said “‘No.’”"


def test_notes_pictures_and_page_numbers_in_brackets_are_cut():
    paragraphs = [
        "She paid a groat[1] for it [Pg 4] and ran to the",
        "[Illustration: THE QUAY.",
        "From a drawing.]",
        "quay, where the sign said [sic] and [2] in red.[Footnote 3: It is still there [they say].]",
        "FOOTNOTES:",
        "[1] A small coin.",
        "[7] was the number on the door.",
    ]
    assert clean_paragraphs("\n\n".join(paragraphs)) == [
        "She paid a groat for it and ran to the quay, where the sign said [sic] and [2] in red.",
        "[7] was the number on the door.",
    ]


def test_markdown_footnotes_are_cut(tmp_path):
    text = "She paid a groat[^coin] for it.[^2]\n\n[^coin]: Fourpence\n[^2]: It was too much.\n"
    assert read(tmp_path, "a.md", text).text == "She paid a groat for it."


@pytest.mark.parametrize("declaration", ['<meta charset="iso-8859-2">', '<?xml version="1.0" encoding="iso-8859-2"?>'])
def test_a_page_is_read_in_the_charset_that_it_declares(tmp_path, declaration):
    assert read(tmp_path, "a.html", f"{declaration}<p>Šel přes řeku.".encode("latin2")).text == "Šel přes řeku."


def test_marked_headings_give_title_and_chapters(tmp_path):
    book = read(
        tmp_path, "a.md", "# A Tale\n\n## Part I\n\n### Rain\n\nWet.\n\n#### Noon\n\nWetter.\n\n### Sun\n\nDry."
    )
    assert (book.title, [chapter.title for chapter in book.chapters]) == ("A Tale", ["Rain", "Sun"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "is empty"),
        ("a.md", " \n\n", "is empty"),
        ("a.html", "<html><script>go()</script>", "is empty"),
        ("a.txt", bytes(range(256)), "not a text file"),
        ("a.pdf", "%PDF-1.4", "save the .pdf file as plain text"),
        ("a.epub", "Rain.", "not a whole EPUB"),
        ("a.txt", "Rain. " * 200, "over the limit of 1,000 bytes"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_unreadable_file_gets_a_message(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(ownfiles, "MAX_TEXT_BYTES", 1000)
    with pytest.raises(LongficError, match=message):
        read(tmp_path, name, content)
