import csv
import json
from pathlib import Path

import pytest
from sklearn.metrics import cohen_kappa_score

from dialstory.builder import DialStory

TEXT = (
    'The ferry was late.\n\n  "Is the boat ready, or must we\nwait?" asked Miss Crane.\n\n\n"Ready," said Mr. Marsh.\n'
)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("utf-8-sig", "\r\n")])
def test_turns_point_into_the_file(longfic_command, tmp_path, encoding, newline):
    path = tmp_path / "ferry, late.txt"
    path.write_text(TEXT, encoding, newline=newline)
    turns = [json.loads(line) for line in longfic_command("dialstory", "turns", path).out.splitlines()]
    assert [(turn["text"], turn["speaker"]) for turn in turns] == [
        ("Is the boat ready, or must we\nwait?", "Miss Crane"),
        ("Ready,", "Mr. Marsh"),
    ]
    assert all(TEXT[turn["start"] : turn["end"]] == turn["text"] for turn in turns)


def test_turns_in_markup_and_bad_input(longfic_command, tmp_path):
    path = tmp_path / "ferry.html"
    path.write_text("<html><p>“It is <i>late</i>, Odo,” said Miss Crane.</p></html>", "utf-8")
    result = longfic_command("dialstory", "turns", path)
    assert result.json()["speaker"] == "Miss Crane"
    assert "has markup" in result.err
    assert "nowhere.txt" in longfic_command("dialstory", "turns", "nowhere.txt").error()
    assert "from 0 to 1" in longfic_command("dialstory", "turns", path, "--confidence", 80).error()


@pytest.fixture
def fill(longfic_command, tmp_path, monkeypatch):
    """Fills in a copy of a sheet as a checker would."""
    monkeypatch.chdir(tmp_path)
    assert longfic_command("dialstory", "sheet", "sheet.csv", "--books", "sample").code == 0

    def fill(name, answers, source="sheet.csv", delimiter=",", **cells):
        with Path(source).open(encoding="utf-8-sig", newline="") as file:
            rows = [
                row | {"speaker": answer} | cells for row, answer in zip(csv.DictReader(file), answers, strict=False)
            ]
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)
        return name

    return fill


def test_checking_goes_round_until_all_agree(longfic_command, fill):
    rows = list(DialStory("DialSpk", "sample").rows("test"))
    letters = ["ABCDEFGHIJKL"[who] for row in rows for who in row["speakers"]]
    names = [row["candidates"][who].upper() for row in rows for who in row["speakers"]]
    sheets = [fill("ann.csv", letters), fill("bob.csv", ["other", *names[1:]], delimiter=";")]
    pair = longfic_command("dialstory", "agree", *sheets, "--json").json()
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(letters, ["other", *letters[1:]]))

    sheets.append(fill("cy.csv", [letters[0], "", *letters[2:]]))
    first = longfic_command("dialstory", "agree", *sheets, "--again", "again.csv", "--json").json()
    assert [each["id"] for each in first["disagreements"]] == [f"{rows[0]['id']}#1", f"{rows[0]['id']}#2"]
    assert "still to label" in longfic_command("dialstory", "agree", *sheets, "--out", "agreed.csv").error()

    rounds = [f"{sheet},{fill(f'2-{sheet}', letters, 'again.csv')}" for sheet in sheets]
    assert "Fleiss' kappa 1.000" in longfic_command("dialstory", "agree", *rounds, "--out", "agreed.csv").out
    flags = ("--benchmark", "dialstory", "--config", "DialSpk", "--books", "sample", "--json")
    scored = longfic_command("score", "agreed.csv", *flags)
    assert scored.json()["scores"]["dac"] == 1


def test_one_turn_and_one_story_are_singular(longfic_command, fill):
    sheets = fill("ann.csv", "AB"), fill("bob.csv", "AA")
    finished = longfic_command("dialstory", "agree", *sheets, "--again", "again.csv", "--out", "agreed.csv")
    assert "Wrote 1 turn to" in finished.err and "have 1 turn still to label" in finished.err
    one = longfic_command("dialstory", "sheet", "one.csv", "--books", "sample", "--split", "test", "--limit", 1)
    assert "of 1 story to" in one.err


@pytest.mark.parametrize("typed", [("Ａ", "ｏｔｈｅｒ"), ("宝玉", "其他"), ("a. 贾宝玉", "Other")])
def test_answers_from_a_chinese_keyboard(longfic_command, fill, typed):
    candidates = "A. 贾宝玉 | B. 林黛玉"
    sheets = fill("ann.csv", ["A", "other"], candidates=candidates), fill("bob.csv", typed, candidates=candidates)
    assert "All agree on 2 of 2 turns" in longfic_command("dialstory", "agree", *sheets).out


def test_a_missing_character_is_a_disagreement(longfic_command, fill):
    sheets = fill("ann.csv", "AB", missing_characters="none"), fill("bob.csv", "AB", missing_characters="the vicar")
    assert "(missing: the vicar)" in longfic_command("dialstory", "agree", *sheets).out


@pytest.mark.parametrize(
    ("answers", "cells", "message"),
    [
        (["A", "1"], {}, "'1' is not a candidate"),
        (["", ""], {}, "has no answers"),
        ("AB", {"id": "7"}, "was changed"),
        ("AB", {"id": "x#1"}, "is on line"),
        ("AB", {"candidates": "A. Ida | B. Odo"}, "other candidates"),
        (["Marsh"], {"candidates": "A. Mr. Marsh | B. Mrs. Marsh"}, "may be Mr. Marsh or Mrs. Marsh"),
        ("AB", {"format": "2"}, "format 2"),
    ],
)
def test_bad_sheets(longfic_command, fill, answers, cells, message):
    assert (
        message
        in longfic_command("dialstory", "agree", fill("ann.csv", "AB"), fill("bob.csv", answers, **cells)).error()
    )


def test_answers_are_never_overwritten_or_counted_twice(longfic_command, fill):
    assert "exists" in longfic_command("dialstory", "sheet", fill("ann.csv", "AB"), "--books", "sample").error()
    assert "two or more" in longfic_command("dialstory", "agree", "ann.csv").error()
    assert "named twice" in longfic_command("dialstory", "agree", "ann.csv", "./ann.csv").error()
