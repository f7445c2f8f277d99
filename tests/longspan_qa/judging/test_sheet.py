import csv
from pathlib import Path

import pytest

from longfic.runs.stored import read_run
from tests.chat_server import chat_server

VERDICT = "verdict (A, B, tie or none)"


@pytest.fixture
def rows(verb, answered):
    assert verb("sheet").code == 0
    return read("sheet.csv")


def read(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(name, rows, encoding="utf-8", delimiter=","):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return name


def rated(rows):
    sides = [[side for side in "AB" if row[f"answer {side}"] == row["reference"]] for row in rows]
    return [row | {VERDICT: side[0] if side else "Tie"} for row, side in zip(rows, sides, strict=True)]


def test_the_sheet_is_blind(rows):
    assert len(rows) == 30
    assert not [name for name in ("random", "extractive", " @ ") if name in Path("sheet.csv").read_text()]
    assert 4 < [row[VERDICT] for row in rated(rows)].count("A") < 16


def test_sheets_come_back_sorted_resaved_and_part_filled(rows, verb):
    save("ann.csv", rated(rows))
    partial = [row | {"item": row["item"].upper()} for row in reversed(rated(rows)[:24] + rows[24:])]
    partial[3]["rater"] = "Bo"
    save("copy.csv", partial, "utf-16", ";")
    with chat_server(lambda body: "A") as server:
        verb("judge", "--model", "openai:j", "--base-url", server.url, "--context", "none", "--no-support")
    ranking = verb("rank", "longfic-runs", "ann.csv", "copy.csv", "--by", "people", "--json").json()
    assert (ranking["ranking"][0]["system"], ranking["ranking"][0]["wins"], ranking["n"]) == (
        "reference @ none",
        36,
        54,
    )
    kappas = {(each["a"], each["b"]): (each["kappa"], each["n"]) for each in ranking["agreement"]}
    assert kappas["Bo", "ann"] == (1, 24) and kappas["openai:j @ none", "people"] == (0, 30)
    assert ("ann", "people") not in kappas
    assert (ranking["people"]["raters"], ranking["people"]["kappa"]) == (2, 1)
    assert any("6 of 60 verdicts" in line for line in ranking["warnings"])


def test_faults_are_named(rows, verb):
    assert "has a verdict" in verb("rank", "sheet.csv").error()
    assert "may hold somebody's work" in verb("sheet").error()
    assert "'maybe' is no verdict" in verb("rank", save("a.csv", [rows[0] | {VERDICT: "maybe"}])).error()
    assert "on line 2 too" in verb("rank", save("a.csv", rated(rows[:1]) * 2)).error()
    Path("sheet.key.jsonl").rename("kept.jsonl")
    assert "is in no key" in verb("rank", save("a.csv", rated(rows))).error()
    assert verb("rank", "a.csv", "--key", "kept.jsonl", "--json").json()["n"] == 30
    verb("sheet", "--out", "other.csv", "--seed", 1)
    assert "is in no key" in verb("rank", "a.csv").error()


def test_an_answer_is_no_formula(verb, answered, table):
    ids = [row["id"] for row in read_run(Path(answered[0]["predictions"])).rows]
    own = table("mine.csv", "id,prediction", [(key, "=1+1") for key in ids])
    verb("sheet", answered[0]["predictions"], own, "--limit", 2, "--no-reference")
    rows = read("sheet.csv")
    assert len(rows) == 2 and all("'=1+1" in row.values() and "reference" not in row for row in rows)


def test_one_pair_is_singular(verb):
    verb("answer", "--books", "sample", "--model", "random", "--model", "reference")
    assert "has 1 pair." in verb("sheet", "--limit", 1).out
