"""The index of phrases against a regular expression."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from longfic.books.passages.cues import REACH, contains, meetings, phrase_pattern
from longfic.books.passages.phrases import occurrences

WORDS = [
    "a",
    "A",
    "ab",
    "Abbey",
    "abbeylands",
    "abbeylandš",
    "o’er",
    "o'er",
    "'tis",
    "Mr.",
    "7",
    "é",
    "É",
    "宝玉",
    "𠀀",
]
LETTER = "[a-zA-Z7éÉš]"
GAPS = [" ", "  ", "\n\n", "_ ", " _", "\xa0", ", ", "-", "", "。"]
texts = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)).map("".join), max_size=30).map("".join)
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=2).map(" ".join)


@settings(max_examples=400)
@given(texts, phrases, st.booleans())
def test_phrases_stand_where_a_regular_expression_finds_them(text, phrase, match_case):
    pattern = f"(?<!{LETTER})(?=({phrase_pattern(phrase)})(?!{LETTER}))"
    expected = [match.span(1) for match in re.finditer(pattern, text, 0 if match_case else re.IGNORECASE)]
    assert occurrences(text, [phrase], match_case=match_case) == expected
    assert match_case or contains(text, phrase) == bool(expected)


def test_a_blank_phrase_stands_nowhere():
    assert occurrences("a _ b", ["", " ", "_"]) == occurrences("", ["a"]) == []


def test_cues_meet_up_to_the_reach_on_either_side_of_the_rarest():
    for gap, found in ((REACH - len("saidferry"), 2), (REACH - len("saidferry") + 1, 0)):
        assert len(meetings(f"said{'.' * gap}ferry{'.' * gap}said", ["said", "ferry"])) == found
