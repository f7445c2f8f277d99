import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.models.thinking import split_thinking

plain = st.text(st.characters(exclude_characters="<[◁"))


@pytest.mark.parametrize(
    ("text", "answer", "thinking"),
    [
        ("<think>\nA or B?\n</think>\n\nB", "B", "A or B?"),
        ("<THINKING>hm</THINKING>B", "B", "hm"),
        ("[THINK]hm[/THINK]B", "B", "hm"),
        ("◁think▷hm◁/think▷B", "B", "hm"),
        ("<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>B", "B", "hm"),
        ("<|channel>thought\nhm\n<channel|>B", "B", "hm"),
        ("<|channel>thought\nIt is A, unless", "", "It is A, unless"),
        ("<|begin_of_thought|>hm<|end_of_thought|>B", "B", "hm"),
        ("opened by the template</think>B", "B", "opened by the template"),
        ("<think>The answer is A, unless", "", "The answer is A, unless"),
        ("<think></think>B", "B", ""),
        ("<think>one</think>B<think>two", "B", "one\n\ntwo"),
        ("<think>one<think>two</think>three</think>B", "B", "one\n\ntwo\n\nthree"),
    ],
)
def test_split(text, answer, thinking):
    assert split_thinking(text) == (answer, thinking)


@given(plain)
def test_text_without_tags_is_unchanged(text):
    assert split_thinking(text) == (text, "")


@given(plain, plain)
def test_round_trip(answer, thinking):
    assert split_thinking(f"<think>{thinking}</think>{answer}") == (answer.strip(), thinking.strip())


def test_a_model_stuck_on_opening_tags():
    assert split_thinking("<think>" * 100_000) == ("", "")
