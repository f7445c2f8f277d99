import pytest

from longspan_qa.judging.records import verdict_of


@pytest.mark.parametrize(
    ("kind", "status", "reply", "verdict"),
    [
        ("pair", "unparseable", "Tie.", "tie"),
        ("pair", "unparseable", "answer a", "a"),
        ("pair", "unparseable", "None", "none"),
        ("pair", "unparseable", "Answer B is better because it names the ferry.", "b"),
        ("support", "unparseable", "Yes, it is supported.", "supported"),
        ("support", "unparseable", "No, he stays.", "unsupported"),
        ("pair", "unparseable", "Hard to say.", None),
        ("pair", "cut_off", "Answer B is better", None),
        ("support", "refused", "No.", None),
    ],
)
def test_a_stored_reply_is_read_again_only_if_it_was_unparseable(kind, status, reply, verdict):
    assert verdict_of({"kind": kind, "answer": -1, "status": status, "reply": reply}) == verdict
