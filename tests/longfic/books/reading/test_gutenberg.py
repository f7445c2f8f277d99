from dataclasses import replace

import pytest

from longfic.books.catalog import catalog
from longfic.books.reading.gutenberg import bounds_of, story_paragraphs

FULL_LINE = "他沿著河岸走了很久" * 4


@pytest.mark.parametrize(
    ("book", "raw", "paragraphs"),
    [
        ("49284", "*CHAPTER I*\n\nShe rode.[#]\n\n[#] A mule,\nin fact.\n\n* * *", ["CHAPTER I", "She rode.", "* * *"]),
        ("72170", "It sank.[1]\n\nFOOTNOTES:\n\n[1] In May.\n\nCHAPTER II.", ["It sank.", "CHAPTER II."]),
        ("23825", "第二回\n\n渡河　借傘\n\n　　天亮了。", ["第二回 渡河 借傘", "天亮了。"]),
        ("23825", f"　　{FULL_LINE}，\n\n才到家。\n　　天亮了。", [f"{FULL_LINE}，才到家。", "天亮了。"]),
        ("26970", "第九\n回渡河　借傘\n\n　　他走到\n　　門前。", ["第九回 渡河 借傘", "他走到門前。"]),
        ("24032", "天黑了。第九回　渡河　借\n傘話說天亮了。", ["天黑了。", "第九回 渡河 借傘", "話說天亮了。"]),
        ("24032", "天黑了。 　　天亮了。", ["天黑了。", "天亮了。"]),
        ("25327", f"{FULL_LINE}。\n天黑了。\n天亮了。", [f"{FULL_LINE}。天黑了。", "天亮了。"]),
        ("27082", "　　他到渡口ヾ等船。\n　　ヾ渡口－－過河\n的地方。\n　　船來了。", ["他到渡口等船。", "船來了。"]),
    ],
)
def test_a_books_cuts_and_repairs(book, raw, paragraphs):
    bounds = replace(bounds_of(book), lines=((1, 99),))
    assert story_paragraphs(raw, bounds, unspaced=catalog()[book].language == "zh") == paragraphs
