from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longfic import LongficError, read_book
from longfic.books.catalog import SAMPLE_DIR
from longspan_qa.benchmark import QUESTIONS
from longspan_qa.questions import Question, QuestionFile, check_questions, names_in, questions_text, read_questions

TEXT = "The ferry sank in the flood.\n\n" + "Rain fell all year.\n\n" * 200 + "Odo bought a new boat with oars."
GOOD = Question("q", "arc", "Odo", ("Marsh",), "Who sails again?", "Odo.", (("ferry", "flood"), ("new boat", "oars")))


def test_every_shipped_file_passes_the_check(mirror, verb):
    files = {path.stem: read_questions(path) for path in QUESTIONS.glob("*.toml")}
    questions = [question for file in files.values() for question in file.questions]
    assert len(files) >= 110 and len(questions) >= 335 + 800 and {"135", "28033"} <= files.keys()
    assert all((file.book_id, file.label_source) == (book, "model-labelled") for book, file in files.items())
    assert all(question.kind and question.entity and len(question.cues) >= 2 for question in questions)
    finished = verb("check")
    assert (finished.code, finished.out) == (
        0,
        f"Files: {len(files) + 1}. Questions: {len(questions) + 10:,}. Problems: 0.\n",
    )


def test_the_built_in_questions_pass_offline():
    questions = read_questions(SAMPLE_DIR / "questions.toml").questions
    assert all(len(question.cues) >= 2 for question in questions)
    assert list(check_questions(questions, read_book("sample").text)) == []


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"question": "Why does MARSH's luck turn?"}, "names its entity (Marsh)"),
        ({"question": "Say who sails."}, "question mark"),
        ({"cues": (("ferry", "flood"),)}, "two or more passages"),
        ({"cues": (("ferry", "flood"), ("canoe", "oars"))}, "does not have the cue 'canoe'"),
        ({"cues": (("ferry", "flood"), ("ferry", "oars"))}, "never lie within"),
        ({"cues": (("ferry", "flood"), ("sank", "flood"))}, "under 10%"),
        ({"cues": (("ferry", "flood"), ("oars",))}, "two or more cues"),
    ],
)
def test_each_problem_is_found(change, problem):
    assert list(check_questions([GOOD], TEXT)) == []
    [line] = check_questions([replace(GOOD, **change)], TEXT)
    assert problem in line


def test_a_name_counts_as_a_whole_word_but_anywhere_in_chinese():
    assert names_in("Who is the marshal?", ["Marsh", ""]) == []
    assert names_in("为什么宝玉出家？", ["宝玉", "黛玉"]) == ["宝玉"]


wordings = st.text("abe.=#[]\"'\\ \x00\x1b\x7fé宝😀", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(wordings, wordings)
def test_any_text_stays_text_in_a_written_file(tmp_path_factory, key, wording):
    file = QuestionFile("a.txt", wording, (replace(GOOD, id=key, answer=wording, cues=((wording, key),)),))
    path = tmp_path_factory.getbasetemp() / "any.questions.toml"
    path.write_text(questions_text(file), "utf-8")
    assert read_questions(path) == file


def test_a_written_file_reads_back(tmp_path):
    file = QuestionFile("a.txt", "mine", (GOOD, Question("bare one", "", "", (), 'Who says "no"?', "C:\\x")))
    (tmp_path / "a.toml").write_text(questions_text(file))
    assert read_questions(tmp_path / "a.toml") == file


def test_cues_that_are_not_grouped_are_refused(tmp_path):
    text = questions_text(QuestionFile("a.txt", "mine", (replace(GOOD, cues=("ferry", "flood")),)))
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(LongficError, match="one list a passage"):
        read_questions(tmp_path / "a.toml")


def test_check_names_the_file_and_shows_passages(verb, tmp_path):
    (tmp_path / "odo.txt").write_text(TEXT)
    questions = (GOOD, replace(GOOD, id="told", question="What of Odo?"))
    (tmp_path / "odo.questions.toml").write_text(questions_text(QuestionFile("odo.txt", "mine", questions)))
    for name in ("odo.txt", "odo.questions.toml", "."):
        finished = verb("check", name, "--show")
        assert "Questions: 2. Problems: 1." in finished.error()
        assert "odo.questions.toml: told: the question names" in finished.out
        assert "At 0%: The ferry sank in the flood." in finished.out


def test_one_question_without_cues_is_singular(verb, tmp_path):
    (tmp_path / "odo.txt").write_text(TEXT)
    (tmp_path / "odo.questions.toml").write_text(
        questions_text(QuestionFile("odo.txt", "mine", (replace(GOOD, cues=()),)))
    )
    assert "1 question has no cues, so it is not checked" in verb("check", "odo.txt").err
