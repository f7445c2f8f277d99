from longfic.books.passages.cues import contains, explain_miss, find_passage
from longfic.books.passages.phrases import occurrences

FILLER = "Nothing happens here. " * 100


def test_cues_are_whole_words_in_any_case_spacing_or_italics():
    assert contains("the _Miller’s_\nboat", "miller's boat")
    assert not contains("the millers", "miller")


def test_the_passage_is_where_the_cues_lie_closest():
    text = f"A ferry. {'Long pause. ' * 30}A flood.\n\n{FILLER}\n\nThe flood took the ferry.\n\n{FILLER}"
    start, end = find_passage(text, ["ferry", "flood"])
    assert text[start:end] == "The flood took the ferry."


def test_the_passage_must_name_the_character():
    text = f"The flood took the ferry.\n\n{FILLER}\n\nOdo watched the flood rise over his ferry."
    start, end = find_passage(text, ["ferry", "flood"], occurrences(text, ["Odo"]))
    assert text[start:end].startswith("Odo")


def test_a_miss_is_explained():
    text = f"ferry {FILLER} flood and boat"
    assert "does not have the cue 'storm'" in explain_miss(text, ["ferry", "storm"])
    assert "never lie within" in explain_miss(text, ["ferry", "flood"])
    assert "not named" in explain_miss(text, ["flood", "boat"])
