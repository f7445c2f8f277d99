import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.books.reading.markup import read_html, read_markdown
from longfic.books.reading.ownfiles import clean_paragraphs


def texts(draft):
    return [paragraph.text for paragraph in draft.story()]


def test_html_keeps_what_a_reader_sees():
    draft = read_html(
        '<html lang="fr"><title>A\nTale</title><style>p{}</style><script>"<p>x"</script><h2>One<br>Rain</h2><p><span>'
        "S</span>he <i>did <em>not</em> </i>go &amp; <img src=a>stayed<br>put.<p><i>Both<p>halves</i><hr>"
        "<table><td>a<td>b"
    )
    assert texts(draft) == ["One Rain", "She _did not_ go & stayed put.", "_Both_", "_halves_", "* * *", "a b"]
    assert (draft.title, draft.language, list(draft.removed)) == ("A Tale", "fr", ["pictures"])


def test_markdown_keeps_dashes_numbers_and_angle_brackets():
    draft = read_markdown(
        '---\ntitle: "A Tale"\n---\n- *No*, [Ann](a.html).\n\n1976. A **dry** year.\n\n    <Run> now.'
    )
    assert texts(draft) == ["- _No_, Ann.", "1976. A dry year.", "<Run> now."]
    assert (draft.title, list(draft.removed)) == ("A Tale", ["the YAML header"])


def test_verse_in_an_indented_pre():
    page = (
        "<p>She sang.<pre>\n    The lock is shut and the barge is slow\n    And there is nowhere else to go\n   </pre>"
    )
    assert texts(read_html(page)) == [
        "She sang.",
        "The lock is shut and the barge is slow And there is nowhere else to go",
    ]


@pytest.mark.parametrize(
    "mark",
    [
        '<a epub:type="noteref" href="n.xhtml#n1">1</a>',
        '<a role="doc-noteref" href="#n1">note</a>',
        '<a href="#n1" class="fnanchor">[1]</a>',
        '<sup><a href="#n1">12</a></sup>',
        '<a href="#n1"><span><sup>12</sup></span></a>',
        '<a href="notes.html#n1">*</a>',
        '<a href="#n1">3</a>',
        "<sup>4</sup>",
        '<span class="footnote">An old word.</span>',
        '<span class="pagenum"><a id="Page_4">[Pg 4]</a></span>',
        '<span epub:type="pagebreak" title="7"/>',
        '<span role="doc-pagebreak">vii</span>',
        "<span hidden>not</span>",
        '<span style="DISPLAY: none">not</span>',
        '<span class="gone">not</span>',
        "&shy;&#8288;",
    ],
)
def test_marks_page_numbers_and_hidden_text_are_cut(mark):
    style = "<style>p::before, .gone, .back { display: none } .back { display: inline }</style>"
    assert texts(read_html(f'{style}<p>The barge{mark} <span class="back">was</span> late.')) == ["The barge was late."]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>It had 9 m<sup>2</sup> on the 1<sup>st</sup>.", "It had 9 m2 on the 1st."),
        ('<p>See page <a href="#p4">4</a> now.', "See page 4 now."),
        ('<h2><a href="toc.html#c1">1</a></h2>', "1"),
        ('<h2 class="page-break">IV</h2>', "IV"),
        ('<div class="pagebreak"><p>The barge was late.</div>', "The barge was late."),
        ('<p><img alt="T">HE barge.', "THE barge."),
        ('<div><img alt="“W"></div><p>\nHO is it?”', "“WHO is it?”"),
        ('<p><img alt="A"> barge came.', "A barge came."),
        ('<p><img alt="T"><span hidden>T</span>he barge.', "The barge."),
        ('<p><img alt=""><span style="display:none">T</span>he barge.', "The barge."),
        ('<div class="dropcap">T</div><p>he barge.', "The barge."),
        ('<h2><img alt="Chapter One"></h2>', "Chapter One"),
    ],
)
def test_drop_caps_and_what_only_looks_like_a_mark_stay(page, text):
    assert texts(read_html(page)) == [text]


@pytest.mark.parametrize(
    "block",
    [
        '<aside epub:type="footnote"><p>An old word.</aside>',
        '<section role="doc-endnotes"><h2>Notes</h2><p>An old word.</section>',
        '<div class="footnote"><p>An old word.</div>',
        '<p><a href="#r1">[1]</a> An old word.',
        "<figure><img src=a><figcaption>The barge at dawn.</figcaption></figure>",
        "<p hidden>Loading",
        "<nav><a href=a>Next</a></nav>",
        "<ul><li><a href=#a>Rain</a><li><a href=#b>Sun</a><li><a href=#c>Snow</a></ul>",
        "<p>Chapter End Notes</p>\n<blockquote><p>Thanks for reading!</blockquote>",
    ],
)
def test_blocks_that_are_not_story_are_cut(block):
    assert texts(read_html(f"<p>It came.</p>{block}<p>It went.")) == ["It came.", "It went."]


FAN_FICTION = {
    "download": '<div id="preface"><h2 class="toc-heading">Preface</h2><dl class="tags"><dd>Ann/Bo</dl><p>Summary'
    '<blockquote>Ann leaves Bo.</blockquote></div><div id="chapters"><div class="meta group"><h2>Chapter 1</h2>'
    '<p>Chapter Notes<blockquote>It is my first!</blockquote></div><div class="userstuff"><p>It came.</div>'
    '<div class="meta" id="endnotes1"><p>More is coming soon.</div></div>'
    '<div id="afterword"><h2 class="toc-heading">Afterword</h2><p>Please leave a comment.</div>',
    "saved page": '<div id="header"><p>Please log in.</div><dl class="work meta"><dd>Ann/Bo</dl><div id="workskin">'
    '<div id="chapters"><div class="chapter preface"><h3 class="title">Chapter 1</h3><div class="summary module">'
    '<p>Ann leaves Bo.</div></div><div class="userstuff"><h3 class="landmark">Chapter Text</h3><p>It came.</div></div>'
    '</div><div id="feedback"><p>I loved it.</div>',
}


@pytest.mark.parametrize("layout", FAN_FICTION)
def test_a_fan_fiction_site_gives_only_the_work(layout):
    assert texts(read_html(FAN_FICTION[layout])) == ["Chapter 1", "It came."]


def test_a_page_that_is_all_matter_is_kept():
    assert clean_paragraphs('<html><div id="toc"><p>The barge was late.') == ["The barge was late."]


def test_tags_that_are_never_closed_lose_nothing():
    assert "".join(texts(read_html("<font><div>word " * 2000))).count("word") == 2000


PIECES = "<p> </p> <i> </i> <h2> </h2> <pre> </pre> <br> <hr> <hgroup> <sup> </sup> <nav> <table> <img/alt=T>"
PIECES = [*PIECES.split(), "<a href=#a>", "</a>", "&shy;", "[1]", "I", "Chapter 1", "Contents", "Notes"]
PIECES += ["It was late.", " ", "\n", "\n\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.booleans())
def test_any_page_gives_tidy_paragraphs(pieces, whole):
    for paragraph in clean_paragraphs("<html>" + "".join(pieces), whole=whole):
        assert paragraph and paragraph == " ".join(paragraph.split())
