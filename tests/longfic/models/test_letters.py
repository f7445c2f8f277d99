from pathlib import Path
from string import ascii_uppercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.errors import LongficError
from longfic.models.letters import letter_question, parse_letter, strip_lead_in

NAMES = (" Anna", " Jane", " Mr. Grey", " Tom", " Eve", " Fay", " Gil", " Hal", " Ivy", " Joe")


def test_question():
    assert letter_question("Who is {tall}?", [" Anna", " the\nmiller"]) == (
        "Who is {tall}?\nA. Anna\nB. the miller\nReply with only the letter of the correct choice.\nAnswer:"
    )


@pytest.mark.parametrize("count", [0, 27])
def test_letters_run_out(count):
    with pytest.raises(LongficError, match="1 to 26"):
        letter_question("Who?", ["x"] * count)


@pytest.mark.parametrize(
    "form",
    [
        "{L}",
        " {l}\n",
        "{L}.",
        "({l})",
        "[{L}]",
        "**{L}**",
        "**{L}.** {name}",
        "{L}. {name}",
        "{L}) {name}, as a letter in the last chapter shows.",
        "{L} - {name}",
        "{L}\n\nI think a reader would not doubt it.",
        "{L}. {name}\n\nA careful reader sees it.",
        "The answer is {L}",
        "The answer is {L} because she is tall.",
        "The correct answer is:\n\n**{L}. {name}**",
        "The correct choice is option {L}.",
        "Answer: {L}",
        "**Answer:** ({l})",
        "answer: {l}",
        '{{"answer": "{L}"}}',
        "<answer>{L}</answer>",
        "So $\\boxed{{{L}}}$.",
        "\\(\\boxed{{\\text{{{L}}}}}\\)",
        "I would pick **{L}** here.",
        "I think it is {L}. {name}",
        "(C) is too old and (D) too young. The answer is {L}.",
        "The answer is C? No. Final answer: {L}",
        "答案是{L}。",
        "{name}",
        '"{name}."',
        "The answer is {name}.",
    ],
)
def test_forms_for_every_letter(form):
    replies = [
        form.format(L=letter, l=letter.lower(), name=name.strip())
        for letter, name in zip(ascii_uppercase, NAMES, strict=False)
    ]
    assert [parse_letter(reply, NAMES) for reply in replies] == list(range(10))


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "A tall woman.",
        "I think so.",
        "I don't know.",
        "I'm sorry, I can't help with that.",
        "I, for one, have no idea.",
        "The answer is a woman of means.",
        "Answer: I am not sure.",
        "Answer: A woman of means.",
        "She is taller than I.",
        "B or C",
        "A or B",
        "A, B",
        "B and C.",
        "(B) or (C)",
        "The answer is B or C.",
        "The answer is A or I.",
        "The answer is B/C",
        "The answer is B. Or the answer is C.",
        "Answer: B. Jane or C. Mr. Grey",
        "Answer:\nA. Anna\nB. Jane\nC. Mr. Grey",
        "A. Anna\nB. Jane\nC. Mr. Grey",
        "B. Tom",
        "The answer is B. Tom.",
        "The answer is not B.",
        "It isn't (B).",
        "Option B is wrong.",
        "K",
        "The answer is Z.",
        "Jane or Tom",
        "It was written by J. Smith.",
        "J.K. wrote it, e.g. in May.",
        "The initial on the door is a B in gold.",
    ],
)
def test_never_a_guess(reply):
    assert parse_letter(reply, NAMES) is None


def test_choices_that_look_like_letters_or_denials():
    choices = ["B. Traven", "A man who is not rich", "K.", "I", "twin", "twin"]
    assert parse_letter("B. Traven", choices) == 0
    assert parse_letter("A man who is not rich.", choices) == 1
    assert parse_letter("(B) A man who is not rich, as the will shows", choices) == 1
    assert parse_letter("K.", choices) == 2
    assert parse_letter("twin", choices) is None
    assert parse_letter("F. twin", choices) == 5


@given(st.lists(st.sampled_from([*"ABIJZaİſK().:*\n ", "Answer:", " or ", "\\boxed{", "}", "Jane"])).map("".join))
def test_any_reply_gives_a_choice_or_none(reply):
    assert parse_letter(reply, NAMES[:3]) in (None, 0, 1, 2)


def test_a_model_stuck_in_a_loop():
    assert parse_letter("Answer: B\n" * 5_000, NAMES) == 1


def phrasings(name):
    """Each reply in a file, with its choices and the index that it means."""
    for line in (Path(__file__).parent / name).read_text("utf-8").splitlines():
        if line.startswith("["):
            choices = line[1:-1].split(" | ")
        elif line and not line.startswith("#"):
            yield line[2:].replace("\\n", "\n"), choices, None if line[0] == "-" else ascii_uppercase.index(line[0])


@pytest.mark.parametrize("name", ["phrasings.txt", "phrasings_2.txt"])
def test_what_models_write(name):
    read = [(reply, meant, parse_letter(reply, choices)) for reply, choices, meant in phrasings(name)]
    assert [each for each in read if each[2] not in (each[1], None)] == []
    clear = [each for each in read if each[1] is not None]
    missed = [reply for reply, _, found in clear if found is None]
    assert len(missed) <= 0.02 * len(clear), missed


@pytest.mark.parametrize(
    ("reply", "index"),
    [
        ("B", 1),
        ("B\n\nShe is tall, and unlike", 1),
        ("A. Anna\n\nShe is the one who", 0),
        ("B. She is the one who", 1),
        ("The answer is B, because in the third", 1),
        ("Jane. She is the one who", 1),
        ("A. This person is introduced early and", None),
        ("Let us go through the choices.\n\nA. Anna\nShe is", None),
        ("Option A is the first, so let me check whether", None),
        ("She is tall. So far the answer is B, but in the", None),
        ("The answer is A", None),
        ("The answer is Jane", None),
        ("B\n\nWait, the answer is C. Or", None),
    ],
)
def test_a_cut_off_reply_counts_only_if_it_opens_with_its_answer(reply, index):
    assert parse_letter(reply, NAMES, cut_off=True) == index


@pytest.mark.parametrize(
    "lead_in",
    [
        "",
        "The answer is ",
        "The answer is:\n\n",
        "**Answer:** ",
        "Sure! The missing word is **",
        "The word that completes the analogy is ",
        "I think it's ",
        "Here is my answer:\n",
        "答案是",
        "答案：",
    ],
)
def test_a_lead_in_is_taken_off(lead_in):
    assert strip_lead_in(f"{lead_in}Pugsley.") == "Pugsley."


@pytest.mark.parametrize("answer", ["Answer", "The Name of the Goat", "Itzel", "Word isles", "The miller is to"])
def test_an_answer_is_no_lead_in(answer):
    assert strip_lead_in(answer) == answer
