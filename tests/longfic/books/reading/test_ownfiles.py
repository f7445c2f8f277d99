import html
import textwrap
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.books.reading import epub, ownfiles
from longfic.books.reading.markup import read_html, read_markdown
from longfic.books.reading.opening import read_book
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


def write_epub(path, documents, extra=()):
    """Members and manifest are in the reverse of the reading order."""
    numbers = range(len(documents))
    items = "".join(f'<item id="d{n}" href="text/part%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="d{n}"/>' for n in numbers)
    members = {
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>',
        "OPS/book.opf": '<?xml version="1.0" encoding="UTF-8"?><package xmlns="urn:opf" xmlns:dc="urn:dc"><metadata>'
        "<dc:title>A Tale</dc:title><dc:creator>Anon</dc:creator><dc:language>en-GB</dc:language></metadata>"
        f'<manifest>{items}<item id="nav" href="nav.xhtml" properties="nav"/></manifest>'
        f'<spine><itemref idref="nav"/>{spine}</spine></package>',
        **{f"OPS/text/part {n}.xhtml": f"<html><head><title/></head><body>{documents[n]}" for n in reversed(numbers)},
        **dict(extra),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            if content is not None:
                archive.writestr(name, content)
    return path


def encryption(uri):
    return {"META-INF/encryption.xml": f'<encryption xmlns="urn:enc"><CipherReference URI="{uri}"/></encryption>'}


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
        f"{story}\n\nEnd of Project Gutenberg’s A Tale\n\n*** END OF THIS PROJECT GUTENBERG EBOOK ***\nLicence\n"
    )
    book = read(tmp_path, "pg1.txt", text)
    assert (book.title, book.author, book.text) == ("A Tale", "Anon", SAMPLE.text)
    assert "pg1.txt: left out the Project Gutenberg header" in capsys.readouterr().err
    with pytest.raises(LongficError, match="several Project Gutenberg books"):
        read(tmp_path, "two.txt", text * 2)


def test_html_keeps_what_a_reader_sees():
    draft = read_html(
        '<html lang="fr"><title>A\nTale</title><style>p{}</style><script>"<p>x"</script><h2>One<br>Rain</h2><p><span>'
        "S</span>he <i>did <em>not</em> </i>go &amp; <img src=a>stayed<br>put.<p><i>Both<p>halves</i><hr><td>a<td>b"
    )
    assert draft.paragraphs == ["One Rain", "She _did not_ go & stayed put.", "_Both_", "_halves_", "* * *", "a b"]
    assert (draft.title, draft.language, draft.left_out) == ("A Tale", "fr", ["pictures"])


def test_markdown_keeps_dashes_numbers_and_angle_brackets():
    draft = read_markdown(
        '---\ntitle: "A Tale"\n---\n- *No*, [Ann](a.html).\n\n1976. A **dry** year.\n\n    <Run> now.'
    )
    assert draft.paragraphs == ["- _No_, Ann.", "1976. A dry year.", "<Run> now."]
    assert (draft.title, draft.left_out) == ("A Tale", ["the YAML header"])


def test_marked_headings_give_title_and_chapters(tmp_path):
    book = read(
        tmp_path, "a.md", "# A Tale\n\n## Part I\n\n### Rain\n\nWet.\n\n#### Noon\n\nWetter.\n\n### Sun\n\nDry."
    )
    assert (book.title, [chapter.title for chapter in book.chapters]) == ("A Tale", ["Rain", "Sun"])


def test_an_epub_is_read_in_spine_order_though_its_fonts_are_encrypted(tmp_path, capsys):
    documents = [as_html(SAMPLE.text[chapter.start : chapter.end].split("\n\n")) for chapter in SAMPLE.chapters]
    book = read_book(write_epub(tmp_path / "tale.epub", documents, encryption("OPS/font.otf")))
    assert (book.id, book.title, book.author, book.language) == ("tale", "A Tale", "Anon", "en")
    assert (book.text, book.chapters) == (SAMPLE.text, SAMPLE.chapters)
    assert "left out the table of contents" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (encryption("OPS/text/part%200.xhtml"), "locked with DRM"),
        ({"OPS/text/part 0.xhtml": None}, "has no OPS/text/part 0.xhtml"),
        ({"META-INF/container.xml": None}, "not a whole EPUB"),
        ({"OPS/book.opf": "<package"}, "not a whole EPUB"),
        ({"OPS/text/part 0.xhtml": "<img src='page.png'/>"}, "is empty"),
        ({"OPS/text/part 0.xhtml": "a" * 20_000}, "text of .* unpacks to 20,000 bytes"),
        ({"OPS/cover.png": "a" * 200_000}, "over the limit of 100,000"),
    ],
)
def test_an_unreadable_epub_gets_a_message(tmp_path, monkeypatch, extra, message):
    monkeypatch.setattr(ownfiles, "MAX_TEXT_BYTES", 10_000)
    monkeypatch.setattr(epub, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(LongficError, match=message):
        read_book(write_epub(tmp_path / "tale.epub", ["<p>Rain.</p>"], extra))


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
