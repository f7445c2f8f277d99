import csv
import io
import json
import zipfile

import openpyxl
import pytest

from longfic.errors import LongficError
from longfic.files import tables, workbooks
from longfic.files.tables import TableFile, read_table

REQUIRED = {"id": [], "prediction": ["answer"]}
OPTIONAL = {"book_id": ["book"]}
CLEAN = [{"id": "1", "prediction": "Anna"}, {"id": "2", "prediction": "Tom"}]


@pytest.fixture
def read(tmp_path):
    def read(content, required=REQUIRED):
        path = tmp_path / "table.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, required, OPTIONAL)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "id,prediction\n1,Anna\n2,Tom",
        "id;prediction\r\n1;Anna\r\n2;Tom\r\n",
        "id\tprediction\r1\tAnna\r2\tTom\r",
        "id | prediction\n1 | Anna\n2 | Tom\n",
        "\ufeffsep=;\nid;prediction\n1;Anna\n2;Tom\n",
        "sep=:\nid:prediction\n1:Anna\n2:Tom\n",
        "id\tprediction\n1\tAnna\n2\tTom\n".encode("utf-16"),
        ' ID , "Answer:"\n 1 , "Anna"\n2,Tom \n',
        '"My run, 2nd try\n[draft];;\nPrediction\n\nid;prediction\n1;Anna\n2;Tom\n',
        "\n,,\nid,prediction,\n\n1,Anna,\n,,\n2,Tom,a note\n  \n",
        ',"notes,\n(any)",prediction,id\n0,"a,\n{""b"": 1}",Anna,1\n1,,Tom,2\n',
        "id,prediction\n1,Anna,\n2,Tom,\n",
        "id,prediction,\n1,Anna\n2,Tom\n",
        "id,prediction\n1,Anna\nid,prediction\n2,Tom\n",
        '{"id": "1", "prediction": "Anna"}\n\n{"Answer": "Tom", "ID": "2", "other": [1]}\n',
        '# my run\n{"id": "1", "prediction": "Anna"}\n{"id": "2", "prediction": "Tom"}\n',
        json.dumps(CLEAN),
        json.dumps(CLEAN, indent=2).encode("utf-16"),
    ],
)
def test_the_same_table_however_it_was_saved(read, content):
    assert [record.values for record in read(content)] == CLEAN


def test_a_windows_code_page(read):
    text = "Zoë a déjà été au café, où l’hôtelier était très fâché"
    assert read(f"id;prediction\n1;{text}\n".encode("cp1252"))[0].values["prediction"] == text


@pytest.mark.parametrize("text", ["ééé", "Deë Dévü-Reçnénâ", "Били Навиди", "锤慷村祷", "Nobu 👨‍💻 ✅"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_utf_8_is_read_as_utf_8(read, text, encoding):
    assert read(f"id,prediction\n1,{text}\n2,Zoë\n".encode(encoding))[0].values["prediction"] == text


def test_lines_are_those_of_the_file(read):
    assert [record.line for record in read('Title\n\nid,prediction\n1,"a\nb"\n\n2,c\n')] == [4, 7]
    assert [record.line for record in read('\n{"id": 1, "answer": 1}\n\n{"id": 2, "answer": 1}')] == [2, 4]
    assert [record.line for record in read(json.dumps(CLEAN, indent=1))] == [2, 6]


def test_json_values_stay_as_they_are(read):
    (record,) = read('{"id": 7, "Book ID": null, "answer": [" a\u2028b ", {"c": 1.5}]}')
    assert record.values == {"id": 7, "book_id": None, "prediction": [" a\u2028b ", {"c": 1.5}]}


def test_one_column_no_rows_and_a_long_cell(read):
    assert [record.values for record in read('id\n"a,b"\nid\n', {"id": []})] == [{"id": "a,b"}, {"id": "id"}]
    assert read("id,prediction\n") == read("[]") == []
    limit, cell = csv.field_size_limit(), "A line; of text.\n" * 20_000 + "End"
    assert read(f'id,prediction\n1,"{cell}"\n')[0].values["prediction"] == cell
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty. It needs the columns id, prediction"),
        ("Title\nid;guess\n1;a\n", r"line 2: no column 'prediction' \(or answer\); found 'id', 'guess'"),
        ("1,Anna\n2,Tom\n", "line 1: no column 'id' and 'prediction'"),
        (",,\n", "no column 'id'"),
        ("id,prediction,Answer\n1,a,b\n", "line 1: the columns 'prediction' and 'Answer' both stand for"),
        ("id,prediction\n1,a\n2,Well, no\n", "line 3: the header has 2 cells and this row has 3. Put quotes"),
        ("id,prediction\n1,Well, no\n", "line 2: .* Put quotes"),
        ("id,prediction,note\n1,Well, no,\n2,a,\n", "line 2: .* Put quotes"),
        ("id,prediction,note\n1,a,\n2,Well, no,\n", "line 3: .* Put quotes"),
        ("id,prediction\n1,a\n2\n", "line 3: .* Complete or remove"),
        ('id,prediction\n1,"a\n2,b\n', "line 2: a quote opens a cell"),
        ('id,prediction\n1,"a\n2,"b"\n', "line 2: a quote opens a cell"),
        ('{"id": 1, "answer": 1}\n{"id": 2}\n', "line 2: no key 'prediction'"),
        ('{"id": 1, "answer": 1, "prediction": 2}', "line 1: the keys 'answer' and 'prediction' both"),
        ('{"id": 1, "id": 2, "answer": 1}', "line 1: .*'id' appears twice"),
        ('{"id": 1, "answer": 1}\n{"id": 2, "ans', "line 2: not valid JSON"),
        ("{'id': 1}", "line 1: not valid JSON .*double quotes"),
        ('[{"id": 1, "answer": 1},\n', "never closed"),
        ('[{"id": 1, "answer": 1}]\n[]', "more follows the array"),
        ("[[1, 2]]", "line 1: a row must be a JSON object"),
        pytest.param("[" * 100_000, "line 1: not usable JSON", id="deep"),
    ],
)
def test_broken_or_ambiguous(read, content, message):
    with pytest.raises(LongficError, match=message):
        read(content)


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_workbook_gives_what_its_csv_gives(read):
    rows = [[], [None, "My run"], [None, "ID", "Answer"], [None, 1, "Anna "], [], [None, 2.0, "Tom"], [None, 2.5, None]]
    records = read(workbook(notes=[["Read me first"]], run=rows))
    assert records == [(4, CLEAN[0]), (6, CLEAN[1]), (7, {"id": "2.5", "prediction": ""})]


def test_a_workbook_that_cannot_be_read_names_the_cause(read, monkeypatch):
    table = [["id", "prediction"], [1, "Anna"]]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("notes.txt", "no workbook")
    for content, message in [
        (workbook(), "is empty"),
        (workbook(ann=table, bo=table), "each of the sheets 'ann', 'bo'"),
        (workbook(run=[["id", "guess"]]), "sheet 'run', line 1: no column 'prediction'"),
        (workbook(run=table)[:900], "as a workbook"),
        (archive.getvalue(), "as a workbook.*CSV UTF-8"),
    ]:
        with pytest.raises(LongficError, match=message):
            read(content)
    for limit in ("MAX_CELLS", "MAX_UNPACKED_BYTES"):
        monkeypatch.setattr(workbooks, limit, 3)
        with pytest.raises(LongficError, match="over the limit of 3"):
            read(workbook(run=table))


def test_a_missing_file(tmp_path):
    with pytest.raises(LongficError, match="Cannot read"):
        read_table(tmp_path / "absent.csv", REQUIRED)


@pytest.mark.parametrize("layout", ["csv", "jsonl"])
def test_a_large_file_read_in_blocks_gives_the_same_records(tmp_path, monkeypatch, layout):
    rows = [{"id": str(number), "prediction": "Zoë\nMarsh"} for number in range(50)]
    lines = map(json.dumps, rows) if layout == "jsonl" else ["id,answer", *(f'{n},"Zoë\nMarsh"' for n in range(50))]
    path = tmp_path / "large"
    path.write_text("\n".join(lines), "utf-8-sig", newline="\r\n")
    whole = read_table(path, REQUIRED)
    monkeypatch.setattr(tables, "MAX_BYTES", 100)
    monkeypatch.setattr(tables, "_BLOCK_CHARACTERS", 23)
    assert list(TableFile(path, 10_000).records(REQUIRED)) == whole and [each.values for each in whole] == rows
    with pytest.raises(LongficError, match="over the limit of 200"):
        TableFile(path, 200)
