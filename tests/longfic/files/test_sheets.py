import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.errors import LongficError
from longfic.files.sheets import at_line, is_yes, read_sheet, write_sheet, write_table
from longfic.files.tables import read_table

REQUIRED = {"id": [], "prediction": ["answer"]}


def test_text_in_a_sheet_is_no_formula(tmp_path):
    texts = ["=1+1", "+1", "-- so", "@A1", " \t=1", "\n=1", "＝1", "'=1"]
    path = tmp_path / "new" / "sheet.csv"
    write_table(path, ["id", "=text"], [*enumerate(texts), {"id": -1, "=text": "'Tis é"}, {"id": -0.5}])
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[1] for row in rows[:-2]] == [f"'{text}" for text in ["=text", *texts]]
    assert rows[-2:] == [["-1", "'Tis é"], ["-0.5", ""]]


@pytest.mark.parametrize(("row", "message"), [(["a", "b"], "2 cells for 1 columns"), (["x" * 40_000], "32,767")])
def test_rows_that_excel_would_garble_are_refused(tmp_path, row, message):
    with pytest.raises(LongficError, match=message):
        write_table(tmp_path / "sheet.csv", ["text"], [row])
    assert not list(tmp_path.iterdir())


@given(st.lists(st.text("ab ,;|\t\n\"'=-@{[")))
def test_a_sheet_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    write_table(path, ["id", "prediction"], enumerate(texts))
    assert [record.values["prediction"] for record in read_table(path, REQUIRED)] == [text.strip() for text in texts]


def test_a_sheet_has_its_version_and_never_replaces_work(tmp_path):
    path = tmp_path / "sheet.csv"
    path.touch()
    write_sheet(path, 2, ["id", "prediction"], [[1, "=a"], {"id": 2}])
    assert read_sheet(path, 3, REQUIRED) == [(2, {"id": "1", "prediction": "=a"}), (3, {"id": "2", "prediction": ""})]
    with pytest.raises(LongficError, match="line 2: this is format 2, and this release reads format 1"):
        read_sheet(path, 1, REQUIRED)
    with pytest.raises(LongficError, match="may hold somebody's work"):
        write_sheet(path, 2, ["id"], [])


@pytest.mark.parametrize(("title", "cell"), [("other", "9"), *(("format", f) for f in ("", "1.0", "1,00", "1E+00"))])
def test_the_version_may_be_missing_or_respelt(tmp_path, title, cell):
    (tmp_path / "s.csv").write_text(f"id;answer;{title}\n1;a;{cell}\n")
    assert read_sheet(tmp_path / "s.csv", 1, REQUIRED) == [(2, {"id": "1", "prediction": "a"})]


def test_marks_are_yes_or_no(tmp_path):
    assert all(is_yes({"true": mark}, "true") for mark in ("Yes.", "ｙ", "TRUE", "1.0"))
    assert not any(is_yes({"true": mark}, "true") for mark in ("NO", "n", "False", "0"))
    with pytest.raises(LongficError, match="line 7: mark `true` yes or no, not 'maybe'"), at_line(tmp_path, 7):
        is_yes({"true": "maybe"}, "true")
