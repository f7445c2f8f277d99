"""Made-up stories, in the layouts of NarrativeQA's downloads."""

import pytest

from longspan_qa.sets.narrativeqa_text import story_text

STORY = ["“It’s late,” said Zoë, and she pushed the ferry out into the dark river.", "The café was shut by then."]
BOOK = """The Project Gutenberg EBook of The Ferry, by Ann Other

*** START OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***

Produced by Some Volunteers

“It’s late,” said Zoë, and she pushed the ferry out into the
dark river.

The café was shut by then.

*** END OF THIS PROJECT GUTENBERG EBOOK THE FERRY ***

Subscribe to hear about new eBooks.
"""
SCRIPT = """<b>     EXT. RIVER - NIGHT
</b>
Zoë rows &amp; bails. [She is tired]

<b>               ZOË
</b>          It’s late.

<b>     THE END
</b>"""
PAGES = {
    "amid menus": f"""<html><head><title>The Ferry at IMSDb.</title></head><body><table><tr><td>Search, Genres</td>
<td class="scrtext"><pre><html><head><script>
<b><!--
</b>if (window!= top) top.location.href=location.href
<b>// -->
</b></script><title>The Ferry</title></head><body></td><pre>{SCRIPT}</pre></body></html></pre><br>
<table width="85%"><tr><td><h1>The Ferry</h1><br><b>Writers</b> : <a href="/w">Ann Other</a><br>User Comments</td></tr>
</table><div><a href="/">Back to IMSDb</a></div></td></tr></table>Privacy policy</body></html>""",
    "alone": f"<HTML><TITLE>The Ferry</TITLE><BODY><PRE>{SCRIPT}</PRE><!-- Banner --></BODY></HTML>",
    "no html tag": f"<pre>{SCRIPT}</pre>",
    "plain": SCRIPT.replace("<b>", "").replace("</b>", "").replace("&amp;", "&"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_book_loses_its_wrapper_and_regains_its_letters(encoding):
    download = BOOK.replace("\n", "\r\n").encode(encoding).decode("latin-1")
    assert story_text(download, "gutenberg") == story_text(BOOK, "gutenberg") == "\n\n".join(STORY)


@pytest.mark.parametrize("layout", PAGES)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_script_loses_its_page_and_keeps_every_word(layout, encoding):
    text = story_text(PAGES[layout].encode(encoding).decode("latin-1"), "movie")
    assert " ".join(text.split()) == "EXT. RIVER - NIGHT Zoë rows & bails. [She is tired] ZOË It’s late. THE END"


def test_one_stray_byte_spoils_no_other_letter():
    assert story_text(("Zoë’s ".encode() + b"caf\xe9 was shut.").decode("latin-1"), "movie") == "Zoë’s café was shut."
