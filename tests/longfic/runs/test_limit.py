"""A limit builds only the books that it draws on."""

import pytest

import longfic
from gandalf.builder import Gandalf
from longfic.data import parts
from longfic.registry import find_benchmark
from longfic.runs.questions import open_questions
from longfic.runs.results import reopen
from longfic.runs.task import sample


@pytest.fixture
def shelf(own_book):
    """Five books, of which one gives no questions."""
    for name in "abcd":
        own_book.with_name(f"{name}.txt").write_bytes(own_book.with_suffix(".txt").read_bytes())
        own_book.with_name(f"{name}.toml").write_text(own_book.read_text("utf-8").replace("lift.txt", f"{name}.txt"))
    own_book.write_text(
        'format = 2\nbook = "lift.txt"\nlabel_source = "model-labelled"\n'
        '[characters.doreen]\nname = "Doreen"\ngender = "female"\nfirst = ["Doreen"]\n'
        'level_1 = [{ text = "the person who speaks", cues = ["said"] }]\n'
    )
    return own_book.parent


@pytest.fixture
def built(monkeypatch, tmp_path):
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path / "cache"))
    books, make_all = [], parts._make_all
    monkeypatch.setattr(parts, "_make_all", lambda some: books.append(some[0].book_id) or make_all(some))
    return books


def test_a_sample_is_the_one_that_all_rows_give_and_grows_by_adding(shelf, built):
    limits = (1, 2, 3, 4, 5, 30)
    found = []
    for limit in limits:
        found.append(open_questions(find_benchmark("gandalf"), "Desc2Name", books=shelf, limit=limit))
        assert set(built) - {"lift"} == {row["book_id"] for row in found[-1].rows}
    assert [len(each.groups) for each in found] == [1, 2, 3, 4, 4, 4]
    every = list(Gandalf("Desc2Name", shelf).rows("test"))
    earlier = set()
    for limit, questions in zip(limits, found, strict=True):
        assert questions.rows == sample(questions.task, every, limit) and len(questions.rows) == limit
        assert earlier < (earlier := {row["id"] for row in questions.rows})


@pytest.mark.parametrize(
    ("benchmark", "config", "split"),
    [
        ("gandalf", "Standard", "8k"),
        ("gandalf", "Desc2Name-Rep", "test"),
        ("longspan_qa", "novels", "test"),
        ("dialstory", "DialSpk", "test"),
    ],
)
def test_two_questions_of_the_catalog_need_two_books(mirror, built, benchmark, config, split):
    result = longfic.run(benchmark, config, split=split, model=lambda question: "A", context="none", limit=2)
    assert reopen(result).rows == result.rows
    assert set(built) == {row["book_id"] for row in result.rows} and len(set(built)) == 2
