"""Verdicts and ratings as spreadsheets hold them."""

import json
from pathlib import Path

import openpyxl
import pytest

from longfic import LongficError
from longspan_qa.ranking.leaderboard import leaderboard
from longspan_qa.ranking.reading import read_verdicts

LONG = """question_id,system,rating,rater
q1,alpha,4.5,Ann
q1,beta,3,Ann
q2,alpha,2,Ann
q2,beta,5,Ann
q1,alpha,4,Bo
q1,beta,1,Bo
"""
PAIRS = "question_id,system_a,system_b,verdict,judge,rater\n"


@pytest.fixture
def rank(tmp_path):
    def ranked(content):
        path = content if isinstance(content, Path) else tmp_path / "table.csv"
        if path is not content:
            path.write_text(content, "utf-8")
        return leaderboard(read_verdicts([path]), "Test", rounds=40)

    return ranked


def with_raters(cells):
    rows = ["1,x,y,a", "2,x,y,a", "3,x,y,b", "1,x,y,a", "2,x,y,b", "3,x,y,b"]
    return PAIRS + "".join(f"{row},{cell}\n" for row, cell in zip(rows, cells.split(), strict=True))


@pytest.mark.parametrize(
    ("sparse", "full"),
    [
        (",Ann , , ,Bo , ,", ",Ann ,Ann ,Ann ,Bo ,Bo ,Bo"),
        ("NA,Ann NA,NA NA,NA NA,Nan NA,NA NA,NA", ",Ann ,Ann ,Ann ,Nan ,Nan ,Nan"),
        (",1.0 , , ,2.0 , ,", ",1 ,1 ,1 ,2 ,2 ,2"),
        ("m1, , , m2, , ,", "m1, m1, m1, m2, m2, m2,"),
        (",Ann , , m, , ,", ",Ann ,Ann ,Ann m, m, m,"),
        ("m, , , ,Ann , ,", "m, m, m, ,Ann ,Ann ,Ann"),
        ("human,Ann human, human, m, m, m,", ",Ann ,Ann ,Ann m, m, m,"),
    ],
)
def test_a_name_on_a_blocks_first_row_changes_nothing(rank, caplog, sparse, full):
    expected = rank(with_raters(full))
    assert not caplog.text and expected["agreement"][0]["n"] == 3
    assert rank(with_raters(sparse)) == expected
    assert "read as the name above" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "question_id,system,rating,rater\nq1,alpha,4.5,Ann\n,beta,3,\nq2,alpha,2,\n,beta,5,\nq1,alpha,4,Bo\n,beta,1,\n",
        "rater,system,qid,rating\nAnn,alpha,q1,4.5\n,,q2,2\n,beta,q1,3\n,,q2,5\nBo,alpha,q1,4\n,beta,q1,1\n",
        "question_id,rater,alpha,beta\nq1,Ann,4.5,3\nq2,Ann,2,5\nq1,Bo,4,1\n",
        "Ours\n\nID;Rater;Question;alpha;beta;Mean;Why\n1;Ann;q1;4,500;3;3,75;long\n2;;q2;2;5;3,5;\n3;Bo;q1;4;1;2,5;",
        "\n".join(
            json.dumps({"qid": question, "rater": rater, "alpha": alpha, "beta": beta})
            for question, rater, alpha, beta in [("q1", "Ann", 4.5, 3), ("q2", None, 2, 5), ("q1", "Bo", 4, 1)]
        ),
    ],
)
def test_ratings_in_any_layout_give_the_same_ranking(rank, content):
    expected = rank(LONG)
    assert [(each["system"], each["wins"]) for each in expected["ranking"]] == [("alpha", 2), ("beta", 1)]
    assert rank(content) == expected


def test_a_workbook_with_merged_cells_gives_the_same_ranking(rank, tmp_path):
    book = openpyxl.Workbook()
    for row in [["rater", "question", "alpha", "beta"], ["Ann", "q1", 4.5, 3], ["Ann", "q2", 2, 5], ["Bo", "q1", 4, 1]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    (tmp_path / "folder").mkdir()
    book.save(tmp_path / "folder" / "ratings.xlsx")
    (tmp_path / "folder" / "~$ratings.xlsx").write_bytes(b"Excel keeps this while the file is open")
    assert rank(tmp_path / "folder") == rank(LONG)


def test_systems_may_be_called_a_and_b_in_a_wide_table(rank):
    assert [each["system"] for each in rank("question,A,B\n1,2,5\n2,,3\n")["ranking"]] == ["B", "A"]


@pytest.mark.parametrize(
    ("separator", "ratings", "means"),
    [
        (";", ("4,333", "3,667"), [4.333, 3.667]),
        ("\t", ("4,333", "3,5"), [4.333, 3.5]),
        (";", ("4.333", "−1"), [4.333, -1]),
    ],
)
def test_three_decimals_after_a_comma(rank, separator, ratings, means):
    rows = [("question", "system", "rating"), ("1", "x", ratings[0]), ("1", "y", ratings[1])]
    assert [each["mean"] for each in rank("\n".join(map(separator.join, rows)))["ratings"]] == means


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (with_raters(", , ,Ann , , ,"), "line 2: later rows name their rater"),
        ("question;system;rating\n1;x;1,500\n1;y;7.5\n", "line 2: the rating '1,500' may be 1.500 or 1500"),
        ("question\tsystem\trating\n1\tx\t4,333\n1\ty\t3\n", "may be 4.333 or 4333"),
        ("question,x,y\n1,4,3\n2,good,3\n", "line 3: the rating 'good' is not a number"),
        ("question,x,y\n1,4,3\nAverage,4,3\n", "line 3: 'Average' looks like a summary"),
        ("question,x,x\n1,4,3\n", "both stand for 'x'"),
        ("question,x,X\n1,4,3\n", "X has a rating for this question"),
        ("question,model_a,model_b,points_a,points_b\n1,x,y,4,3\n", "no column 'verdict'"),
        ("question,system,fluency,truth\n1,x,4,3\n", "Ratings need"),
    ],
)
def test_an_unclear_table_is_refused(rank, content, message):
    with pytest.raises(LongficError, match=message):
        rank(content)


def test_a_rating_that_a_mistyped_name_leaves_alone_is_named(rank, caplog):
    assert rank(LONG.replace("Ann", "*Ann*", 1))["n"] == 2
    assert "2 ratings give no verdict" in caplog.text and "'*Ann*', of 'alpha' on 'q1'" in caplog.text
