import zipfile

import pytest

from longfic.books.reading import epub, ownfiles
from longfic.books.reading.opening import read_book
from longfic.errors import LongficError

PROSE = "The barge was late again, and the keeper waited by the gate. " * 30 + "Nobody came."
P = f"<p>{PROSE}</p>"
TWO = [f"<h2>Rain</h2>{P}", f"<h2>Sun</h2>{P}"]


def links(entries, form):
    """Each entry is a label, a document's number with any #fragment, and then its children."""
    return "".join(
        form.format(label, "text/part%20{}.xhtml{}{}".format(*str(target).partition("#")), links(children, form))
        for label, target, *children in entries
    )


def nav(*entries):
    items = links(entries, '<li><a href="{1}">{0}</a><ol>{2}</ol></li>')
    return {"OPS/nav.xhtml": f'<html><body><nav epub:type="toc"><ol>{items}</ol></nav></body></html>'}


def ncx(*entries):
    points = links(entries, '<navPoint><navLabel><text>{0}</text></navLabel><content src="{1}"/>{2}</navPoint>')
    return {"OPS/toc.ncx": f'<ncx xmlns="urn:ncx"><navMap>{points}</navMap></ncx>'}


def encryption(uri):
    return {"META-INF/encryption.xml": f'<encryption xmlns="urn:e"><e:CipherReference URI="{uri}"/></encryption>'}


@pytest.fixture
def read(tmp_path):
    def read(documents, extra=(), edit=("", ""), **settings):
        """Members and manifest are in the reverse of the reading order. `edit` is a replacement in the package."""
        numbers = range(len(documents))
        items = "".join(f'<item id="d{n}" href="text/part%20{n}.xhtml"/>' for n in reversed(numbers))
        spine = "".join(f'<itemref idref="d{n}"/>' for n in numbers)
        package = (
            '<?xml version="1.0" encoding="UTF-8"?><package xmlns="urn:opf" xmlns:dc="urn:dc"><metadata>'
            "<dc:title>A Tale</dc:title><dc:creator>Anon</dc:creator><dc:language>en-GB</dc:language></metadata>"
            f'<manifest>{items}<item id="nav" href="nav.xhtml" properties="nav"/><item id="ncx" href="toc.ncx"/>'
            f'</manifest><spine><itemref idref="nav"/>{spine}</spine></package>'
        )
        head = '<html><head><title/><link rel="stylesheet" href="../a.css"/></head>'
        members = {
            "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
            "OPS/book.opf": package.replace(*edit),
            **{f"OPS/text/part {n}.xhtml": head + documents[n] for n in reversed(numbers)},
            **dict(extra),
        }
        with zipfile.ZipFile(tmp_path / "tale.epub", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                if content is not None:
                    archive.writestr(name, content)
        return read_book(tmp_path / "tale.epub", **settings)

    return read


def titles(book):
    return [chapter.title for chapter in book.chapters]


def test_documents_are_read_in_spine_order_though_fonts_are_encrypted(read, capsys):
    book = read(TWO, encryption("OPS/font.otf"))
    assert (book.id, book.title, book.author, book.language) == ("tale", "A Tale", "Anon", "en")
    assert (book.text.split("\n\n"), titles(book)) == (["Rain", PROSE, "Sun", PROSE], ["Rain", "Sun"])
    assert "left out the contents" in capsys.readouterr().err


def test_types_say_what_is_story(read):
    book = read(
        [
            '<body epub:type="frontmatter"><h2>A Word First</h2><p>This was set in type by us.',
            '<body epub:type="frontmatter z3998:fiction"><section epub:type="foreword"><h2>Found</h2><p>I found it.',
            '<body epub:type="bodymatter"><section epub:type="part"><h2>Spring</h2>',
            '<section epub:type="chapter"><hgroup><h3>I</h3><p epub:type="title">Off We Go!</p></hgroup><p>We went.',
            '<section role="doc-chapter"><h3>II</h3><h4>1</h4><p>We came.<h4>2</h4><p>We left.',
            '<body epub:type="backmatter"><section epub:type="epilogue"><h2>Later</h2><p>It sank.',
            '<body epub:type="backmatter"><section epub:type="endnotes"><h2>Sources</h2><p>It is all true.',
        ]
    )
    assert titles(book) == ["I Off We Go!", "II", "Later"]
    assert book.text.startswith("Found\n\nI found it.\n\nSpring\n\nI\n\n") and book.text.endswith("It sank.")


@pytest.mark.parametrize("navigation", [nav, ncx])
def test_the_navigation_gives_chapters_where_nothing_else_does(read, navigation):
    documents = [
        "<p>A Tale<p>Anon",
        "<p>This is a work of fiction. It was made up.",
        "<p>For Bo, who kept the lock.",
        "<p>SPRING",
        f'<p><img src="1.png"/></p>{P}<p id="b">Sun</p>{P}<p id="c">Noon</p>{P}',
        "<p>AUTUMN",
        P,
        P,
        f'<p><a href="../nav.xhtml">3</a></p>{P}',
        "<p>Anon lives on a barge.",
    ]
    entries = navigation(
        ("A Tale", 0),
        ("Copyright", 1),
        ("Dedication", 2),
        ("Spring", 3, ("Rain", 4), ("Sun", "4#b", ("Noon", "4#c"))),
        ("Autumn", 5, ("Wind", 6), ("3. Snow", 8), ("Gone", "8#nowhere")),
        ("About the Author", 9),
    )
    book = read(documents, entries)
    assert titles(book) == ["Rain", "Sun", "Wind", "3. Snow"]
    assert book.text.startswith("SPRING\n\n") and book.text.endswith("Nobody came.")
    assert book.text.count(PROSE) == 6 and book.text.startswith("AUTUMN", book.chapters[2].start)


def test_a_story_with_sections_is_one_chapter(read):
    documents = [f'<h2>Rain</h2><h3 id="a">I</h3>{P}<h3 id="b">II</h3>{P}', TWO[1]]
    assert titles(read(documents, nav(("Rain", 0, ("I", "0#a"), ("II", "0#b")), ("Sun", 1)))) == ["Rain", "Sun"]


def test_headings_win_over_a_navigation_that_lists_only_files(read):
    documents = [f"<p>Chapter {n}</p>{P}<p>Chapter {n + 1}</p>{P}" for n in (1, 3)]
    assert titles(read(documents, ncx(("Start", 0), ("File 2", 1)))) == [f"Chapter {n}" for n in (1, 2, 3, 4)]


@pytest.mark.parametrize(
    "edit",
    [
        ("</spine>", '</spine><guide><reference type="colophon" href="text/part%202.xhtml"/></guide>'),
        ('<itemref idref="d2"/>', '<itemref idref="d2" linear="no"/>'),
    ],
    ids=["guide", "not linear"],
)
def test_the_package_says_what_is_matter(read, edit):
    assert read([*TWO, "<p>We printed this ourselves."], edit=edit).text.endswith("Nobody came.")


def test_a_guide_that_calls_a_chapter_the_cover_is_ignored(read):
    edit = ("</spine>", '</spine><guide><reference type="cover" href="text/part%200.xhtml"/></guide>')
    assert titles(read([f"<h2>Chapter {n}</h2>{P}" for n in (1, 2)], edit=edit)) == ["Chapter 1", "Chapter 2"]


def test_a_linked_style_hides_text(read):
    assert read(['<p>It <b class="x">never </b>sank.'], {"OPS/a.css": ".x { display: none; }"}).text == "It sank."


@pytest.mark.parametrize(
    ("extra", "edit"),
    [
        ({}, ("<spine>", '<spine><itemref idref="cover"/>')),
        ({}, ("</manifest><spine>", '<item id="c" href="c.xhtml"/></manifest><spine><itemref idref="c"/>')),
        ({}, ("</spine>", '<itemref idref="d0"/></spine>')),
        ({}, ("text/part%200.xhtml", "Text\\Part 0.XHTML#top")),
        ({}, ("text/part%200.xhtml", "/OPS/text/part 0.xhtml")),
        ({}, ("Anon", "Anon & Son&nbsp;<opf:x/>")),
        ({}, ("<?xml", "\n <?xml")),
        ({"META-INF/container.xml": None}, ("", "")),
        ({"OPS/toc.ncx": "<ncx><navMap><navPoint"}, ("", "")),
    ],
    ids=range(9),
)
def test_small_faults_in_a_package_are_forgiven(read, extra, edit):
    assert read(TWO, extra, edit).text.split("\n\n") == ["Rain", PROSE, "Sun", PROSE]


def test_the_xml_declaration_wins_over_a_stale_meta(read):
    page = '<?xml version="1.0"?><html><head><meta charset="iso-8859-1"/></head><p>Zoë’s barge.'
    assert read([""], {"OPS/text/part 0.xhtml": page}).text == "Zoë’s barge."


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (encryption("OPS/text/part%200.xhtml"), "locked with DRM"),
        ({"OPS/text/part 0.xhtml": None}, "has no text/part 0.xhtml"),
        ({"OPS/book.opf": None}, "no package file"),
        ({"OPS/book.opf": "<package"}, "not a whole EPUB"),
        ({"OPS/text/part 0.xhtml": "<img src='page.png'/>"}, "is empty"),
        ({"OPS/text/part 0.xhtml": "a" * 20_000}, "text of .* unpacks to 20,0.. bytes"),
        ({"OPS/cover.png": "a" * 200_000}, "over the limit of 100,000"),
    ],
)
def test_an_unreadable_epub_gets_a_message(read, monkeypatch, extra, message):
    monkeypatch.setattr(ownfiles, "MAX_TEXT_BYTES", 10_000)
    monkeypatch.setattr(epub, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(LongficError, match=message):
        read(["<p>Rain.</p>", ""], extra)
