from collections import Counter

import pytest

from dialstory.labelling.corpora import pdnc_splits, read_litbank, read_pdnc, read_red_chamber
from dialstory.labelling.measuring import count_characters, count_speakers, count_turns
from dialstory.labelling.speakers import attribute
from longfic.books.book import Book
from longfic.books.characters.entities import find_characters

SCENE = """Miss Crane came down to the ferry, where Mr. Marsh was mending a net.

"Is the boat ready?" asked Miss Crane.

"It is," said Mr. Marsh, "if you are."

"Then why do we wait?"

"For the tide, Miss Crane."

"I hate the tide," she said.

Mr. Marsh laughed, and said: "It will not mind."
"""


def speakers(text):
    book = Book("test", "", text)
    characters = find_characters(book)
    return [(one.speaker is not None and characters[one.speaker].name, one.kind) for one in attribute(book, characters)]


def test_tags_pronouns_address_and_turn_taking():
    her, him = "Miss Crane", "Mr. Marsh"
    assert speakers(SCENE) == [
        (her, "explicit"),
        (him, "explicit"),
        (him, "explicit"),
        (her, "implicit"),
        (him, "implicit"),
        (her, "anaphoric"),
        (him, "explicit"),
    ]


def test_it_abstains_without_evidence():
    assert speakers('Mr. Marsh, Mr. Crane and Mr. Pike sat in the dark.\n\n"Who is there?"') == [(False, "implicit")]
    assert speakers("Nobody spoke.") == []


def test_chinese_tags_before_and_after():
    text = "张三道：“你来了？”李四听了，便向张三笑道：“来了。”众人道：“请坐。”\n\n“多谢。”李四说。"
    assert [name for name, _ in speakers(text)] == ["张三", "李四", False, "李四"]


def test_the_targets_hold_on_the_held_out_novels(mirror):
    turns, characters, spoken = Counter(), Counter(), Counter()
    for novel in (read_pdnc(book) for book, split in pdnc_splits().items() if split == "test"):
        turns += count_turns(novel)
        characters += count_characters(novel)
        spoken += count_speakers(novel)
    assert spoken["all", "quotations"] == 13_073
    assert turns["matched"] / max(turns["labelled"], turns["found"]) >= 0.95
    assert characters["found"] / characters["leading"] >= 0.9
    assert spoken["all", "labelled"] / spoken["all", "quotations"] >= 0.4
    assert spoken["all", "right"] / spoken["all", "labelled"] >= 0.868


def test_the_red_chamber(mirror):
    spoken = count_speakers(read_red_chamber())
    assert spoken["all", "quotations"] == 1448
    assert spoken["all", "labelled"] > 900
    assert spoken["all", "right"] / spoken["all", "labelled"] > 0.9


@pytest.mark.parametrize("book_id", ["158", "730"])
def test_litbank_spans_run_from_mark_to_mark(mirror, book_id):
    excerpt = read_litbank(book_id)
    quoted = [excerpt.book.text[slice(*one.spans[0])] for one in excerpt.quotations]
    assert len(quoted) > 5
    assert all(text[0] in "“‘'" and text[-1] in "”’'" for text in quoted)
