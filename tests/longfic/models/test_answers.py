import pytest

from longfic.models.answers import Answer, answer_of, read_reply
from longfic.models.protocols import Reply

CHOICES = ("Anna", "Jane")


@pytest.mark.parametrize(
    ("output", "cut_off", "reply"),
    [
        ("<think>Hm.\nYes.</think>\nPugsley\nMore", False, Reply("Pugsley", "ok", "Hm.\nYes.")),
        ("The answer is:\n\nPugsley\nMore", False, Reply("The answer is:\n\nPugsley")),
        ("Pugsley\n", True, Reply("Pugsley")),
        ("Pugs", True, Reply("Pugs", "cut_off")),
        ("Pugsley<|im_end|> and on", True, Reply("Pugsley")),
        ("<think>Pugsley\nor", False, Reply("", "cut_off", "Pugsley\nor")),
        ("We need to find the son.\nPug", True, Reply("", "cut_off", "We need to find the son.\nPug")),
        ("We need to go home.", False, Reply("We need to go home.")),
    ],
)
def test_a_stop_string_ends_the_answer_and_never_the_thinking(output, cut_off, reply):
    assert read_reply(output, ["\n"], cut_off=cut_off) == reply


@pytest.mark.parametrize(
    ("reply", "letter", "written"),
    [
        (Reply("B"), (1, "ok", True), ("B", "ok", True)),
        (Reply("Hard to say."), (-1, "unparseable", True), ("Hard to say.", "ok", True)),
        (Reply("B", "refused"), (-1, "refused", True), ("", "refused", True)),
        (Reply("B\nShe is", "cut_off"), (1, "ok", True), ("B\nShe is", "cut_off", True)),
        (Reply("Well. It is B, or", "cut_off"), (-1, "cut_off", False), ("Well. It is B, or", "cut_off", True)),
        (Reply("", "cut_off", "It is B"), (-1, "cut_off", False), ("", "cut_off", False)),
        (Reply(" \n"), (-1, "empty", False), ("", "empty", False)),
        (Reply("", "failed", error="No."), (-1, "failed", False), ("", "failed", False)),
    ],
)
def test_only_what_the_model_got_to_say_is_final(reply, letter, written):
    assert (answer_of(reply, CHOICES), answer_of(reply)) == (Answer(*letter), Answer(*written))
