import datasets
import pytest

import longfic
from longfic import LongficError
from longfic.books.catalog import SAMPLE_DIR
from longfic.books.passages.cues import contains
from longspan_qa.builder import LongspanQa
from longspan_qa.questions import read_questions

OWN = 'format = 1\nbook = "lift.txt"\nlabel_source = "mine"\n[questions.one]\nquestion = "Who?"\nanswer = "Doreen."\n'


def test_evidence_holds_its_cues():
    rows = longfic.load("longspan_qa", "novels", split="test", books="sample", with_text=True)
    for row, question in zip(rows, read_questions(SAMPLE_DIR / "questions.toml").questions, strict=True):
        assert (row["id"], row["answers"]) == (f"sample-{question.id}", [question.answer])
        passages = [row["text"][each["start"] : each["end"]] for each in row["evidence"]]
        assert all(any(all(contains(passage, cue) for cue in cues) for passage in passages) for cues in question.cues)


def test_a_users_book_takes_the_questions_beside_it(lift):
    with pytest.raises(LongficError, match=r"lift\.questions\.toml beside it, or have a model"):
        longfic.load("longspan_qa", "novels", books=[lift])
    for answer in ("Doreen.", "Aubrey."):
        lift.with_name("lift.questions.toml").write_text(OWN.replace("Doreen.", answer))
        [row] = longfic.load("longspan_qa", "novels", split="test", books=[lift])
        assert (row["id"], row["answers"], row["evidence"], row["label_source"]) == ("lift-one", [answer], [], "mine")


def test_a_question_file_brings_its_own_book(lift):
    path = lift.with_name("any.toml")
    path.write_text(OWN)
    [row] = longfic.load("longspan_qa", "novels", split="test", questions=path, with_text=True)
    assert row["text"] == longfic.read_book(lift).text
    with pytest.raises(LongficError, match="no questions for book sample, only for lift"):
        longfic.load("longspan_qa", "novels", questions=path, books="sample")
    path.write_text(OWN + 'cues = [["walnut piano", "zeppelin"]]')
    with pytest.raises(LongficError, match="one: the book does not have the cue 'zeppelin'"):
        longfic.load("longspan_qa", "novels", questions=path)


def test_an_export_loads_without_longfic(longfic_command, tmp_path):
    assert longfic_command("build", "longspan_qa", "--books", "sample", "--out", "export").code == 0
    assert len(datasets.load_dataset(str(tmp_path / "export"), "novels", split="test")) == 10
    assert datasets.load_dataset(str(tmp_path / "export"), "novels_texts")["test"]["book_id"] == ["sample"]


@pytest.mark.parametrize(
    ("config", "split", "questions", "books", "answers"),
    [
        ("squality", "train", 250, 50, 4),
        ("squality", "validation", 125, 25, 4),
        ("squality", "test", 260, 52, 4),
        ("fairytaleqa", "validation", 1025, 23, 2),
        ("fairytaleqa", "test", 1007, 23, 2),
        ("nocha", "test", 126, 4, 1),
    ],
)
def test_public_sets_have_their_published_sizes(mirror, config, split, questions, books, answers):
    builder = LongspanQa(config)
    rows = list(builder.rows(split))
    assert len({row["id"] for row in rows}) == len(rows) == questions
    assert len({row["book_id"] for row in rows}) == books
    assert all(len(row["answers"]) == answers and all(row["answers"]) and row["question"] for row in rows)
    assert all(len(builder.texts[row["book_id"]]) > 1000 for row in rows)


def test_fairytale_evidence_is_where_explicit_answers_stand(mirror):
    builder = LongspanQa("fairytaleqa")
    inside = []
    for row in (row for row in builder.rows("test") if row["explicit"]):
        text, answer = builder.texts[row["book_id"]].lower(), row["answers"][1].lower().rstrip(".")
        if answer in text:
            inside.append(any(answer in text[each["start"] : each["end"]] for each in row["evidence"]))
    assert len(inside) > 200 and sum(inside) / len(inside) > 0.97


def test_nocha_pairs_a_true_with_a_false_claim_on_the_whole_book(mirror):
    builder, pairs = LongspanQa("nocha"), {}
    for row in builder.rows("test"):
        pairs.setdefault(row["pair"], []).extend(row["answers"])
    assert list(pairs.values()) == [["False", "True"]] * 63
    assert builder.texts["64317"] == longfic.read_book("64317").text
