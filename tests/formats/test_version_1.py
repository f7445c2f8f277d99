"""Files that users stored in version 1 of each format still open, and give the values that they gave then.

`version-1/` was written by 7216fc2 on the built-in story, and is never regenerated. Its served models were scripts
behind tests/chat_server.py, its sheets' marks are arbitrary, and the claims in `runs/claims.jsonl` are made up.
Reports show evidence only while the data version is that of the run, so nothing here asserts on evidence.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

import longfic
from tests.chat_server import chat_server

STORED = Path(__file__).with_name("version-1")
SCORES = {
    "runs/gandalf-tfidf.jsonl": {"n": 3, "accuracy": 1 / 3, "accuracy_level_1": 1.0},
    "runs/gandalf-position.jsonl": {"n": 3, "accuracy": 0.0},
    "runs/gandalf-served.jsonl": {"n": 6, "accuracy": 1 / 3, "accuracy_level_3": 2 / 3},
    "runs/dialspk.jsonl": {"n": 2, "n_turns": 8, "dac": 1.0, "sac": 1.0},
    "runs/dialgen.jsonl": {"n": 3, "n_turns": 13, "bleu_1": 0.0895065, "distinct_2": 0.775},
    "runs/claims.jsonl": {"n": 4, "pair_accuracy": 0.5, "accuracy": 0.75},
    "runs/analogy.jsonl": {"n": 10, "accuracy": 0.0, "coverage": 1.0},
    "runs/doesnt-match.jsonl": {"n": 10, "accuracy": 0.5, "accuracy_level_3": 0.4, "coverage": 1.0},
    "judged/*_extractive_*": {"n": 4, "rouge_l": 0.1214575, "f1": 0.1277047},
    "judged/*_openai-stub_*": {"n": 4, "rouge_l": 0.0969914, "f1": 0.0569576},
    "judged/*_reference_*": {"n": 4, "rouge_l": 1.0, "f1": 1.0},
}


@pytest.fixture(autouse=True)
def stored_files(tmp_path, monkeypatch):
    """A copy of the files, as the current folder."""
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def succeeded(finished):
    assert finished.code == 0, finished.err
    return finished


@pytest.mark.parametrize("run", SCORES)
def test_a_run_has_its_scores(longfic_command, run):
    (path,) = Path().glob(run)
    scores = longfic_command("score", path, "--json").json()["scores"]
    assert {key: scores[key] for key in SCORES[run]} == pytest.approx(SCORES[run], abs=1e-6)


def test_a_language_models_run_keeps_its_counts_and_signature(longfic_command):
    run = longfic_command("score", "runs/gandalf-served.jsonl", "--json").json()
    assert [run["counts"][status] for status in ("refused", "cut_off", "unparseable")] == [1, 1, 1]
    assert run["seen"]["tokens"] == 181
    assert {"data:1.0.0", "context:retrieve:200", "model:openai:stub"} <= set(run["signature"].split("|"))


def test_an_unfinished_run_is_named_as_one(longfic_command):
    assert "2 of its 6 predictions" in longfic_command("score", "unfinished.jsonl").error()


def test_runs_are_compared(longfic_command):
    compared = longfic_command("compare", "runs/gandalf-tfidf.jsonl", "runs/gandalf-position.jsonl", "--json").json()
    (pair,) = compared["comparisons"]
    assert (pair["a"], pair["b"], pair["gaps"][0]["difference"]) == ("tfidf", "position", pytest.approx(1 / 3))


def test_every_run_and_the_ranking_are_reported(longfic_command):
    finished = succeeded(longfic_command("report", "runs", "judged", "ranking.json", "--out", "report.html"))
    assert "Left out" not in finished.err
    page = Path("report.html").read_text("utf-8")
    configs = "Desc2Name Desc2Name-Rep DialSpk DialGen novels nocha classics_analogy classics_doesnt_match".split()
    assert [config for config in configs if config not in page] == []
    assert "the sister of the musician who practises for years" in page  # A question that TF-IDF got wrong.
    assert "Side-by-side ranking" in page
    assert "0.295" in page


def test_verdicts_a_sheet_and_its_key_give_the_stored_ranking(longfic_command):
    then = json.loads(Path("ranking.json").read_bytes())
    now = longfic_command("longspan_qa", "rank", "judged", "sheets/pairs.csv", "--json").json()
    compared = {
        "ranking": ("system", "score", "wins", "ties", "losses"),
        "agreement": ("a", "b", "kappa", "n"),
        "judges": ("judge", "n", "n_unparseable"),
        "support": ("judge", "system", "share"),
    }
    for table, columns in compared.items():
        expected = [pytest.approx({key: row[key] for key in columns}) for row in then[table]]
        assert [{key: row[key] for key in columns} for row in now[table]] == expected


def test_runs_can_be_judged_anew(longfic_command):
    with chat_server(lambda body: "A") as server:
        judge = ("--model", "openai:new", "--base-url", server.url, "--context", "none", "--no-support")
        tally = longfic_command("longspan_qa", "judge", "judged", *judge, "--json").json()
    assert tally["pair"]["a"] == 4 * 3 * 2


def test_an_audit_sheet(longfic_command):
    table = succeeded(longfic_command("gandalf", "audited", "sheets/audit.csv")).out
    for name, passed in {"all": 5, "true": 7, "unique": 6, "grammatical": 7}.items():
        assert re.search(rf"^\W*{name}\W+{passed}\W+8\W", table, re.MULTILINE), table


def test_speaker_sheets_of_two_rounds(longfic_command):
    ann, bo = "sheets/speakers-ann.csv", "sheets/speakers-bo.csv"
    first = longfic_command("dialstory", "agree", ann, bo, "--json").json()
    assert (first["n"], first["kappa"]) == (3, pytest.approx(0.5))
    assert [turn["answers"] for turn in first["disagreements"]] == [["Prideaux", "Glenys"]]
    second = longfic_command("dialstory", "agree", ann, f"{bo},sheets/speakers-bo-2.csv", "--json").json()
    assert (second["kappa"], second["disagreements"]) == (1, [])


def test_a_cast():
    rows = longfic.load("gandalf", "Desc2Name", split="level_1", books=["labels/cast.toml"])
    named = {row["question"]: row["choices"][row["label"]] for row in rows}
    assert named["the tiny old passenger whom the lifeboat crew carry home in a chair"] == "Hilda Lerwill"


def test_a_drafted_cast(longfic_command):
    """A draft has no descriptions yet."""
    problems = longfic_command("gandalf", "check", "labels/drafted-cast.toml").out
    assert "level 1: 0 characters have a description" in problems
    turns = succeeded(longfic_command("dialstory", "turns", "labels/drafted-cast.toml")).out.splitlines()
    assert "Doreen Vellacott" in {json.loads(turn)["speaker"] for turn in turns}


@pytest.mark.parametrize(
    ("file", "count", "first"),
    [
        ("labels/sample.questions.toml", 10, "sample-piano"),
        ("generated/sample.questions.toml", 2, "sample-arc-d016b31b"),
    ],
)
def test_a_question_file(file, count, first):
    rows = longfic.load("longspan_qa", "novels", split="test", questions=file)
    assert (len(rows), rows[0]["id"]) == (count, first)


def test_a_generation_is_resumed(longfic_command):
    journal = Path("generated/sample.generation.jsonl")
    with chat_server(lambda body: "Not needed.") as server:
        stored = re.sub(r"http://127\.0\.0\.1:\d+/v1", server.url, journal.read_text("utf-8"))
        journal.write_text(stored, "utf-8")
        model = ("--model", "openai:stub", "--base-url", server.url, "--context", "evidence:200")
        flags = ("--books", "sample", "--entities", 1, "--out", "generated", "--json")
        (book,) = longfic_command("longspan_qa", "generate", *model, *flags).json()["books"]
    assert journal.read_text("utf-8").startswith(stored)
    assert (book["asked"], book["kept"], server.requests) == (3, 2, [])


def test_relation_definitions_and_trained_vectors(longfic_command):
    data = ("--config", "classics_doesnt_match", "--books", "sample", "--option", "definitions=labels/relations.txt")
    run = longfic_command("run", "dh_relations", *data, "--model", "vectors:vectors/w2v-default.bin", "--json").json()
    assert [run["scores"][key] for key in ("n", "accuracy", "accuracy_level_1")] == pytest.approx([100, 0.5, 0.36])
    assert "w2v-default" in succeeded(longfic_command("dh_relations", "analyse", "vectors", *data)).out


def test_the_leakage_seed_is_used_again(longfic_command):
    flags = ("--model", "tfidf", "--books", "sample", "--limit", 2, "--out", "leakage", "--json")
    assert longfic_command("gandalf", "leakage", *flags).json()["seed"] == 410505270


def test_a_rebuild_replaces_exactly_the_files_of_an_export(longfic_command):
    export = Path("export")
    owned = json.loads((export / ".longfic-export.json").read_bytes())["files"]
    mine = ["notes.txt", "Name2Desc/notes.txt", "tasks/mine.yaml"]
    for name in (*owned, *mine):
        (export / name).parent.mkdir(parents=True, exist_ok=True)
        (export / name).write_bytes(b"as before")
    succeeded(longfic_command("build", "gandalf", "--config", "Desc2Name", "--books", "sample", "--out", export))
    files = {path.relative_to(export).as_posix(): path.read_bytes() for path in export.rglob("*") if path.is_file()}
    assert {name for name, content in files.items() if content == b"as before"} == set(mine)
    assert set(files) == {*json.loads(files[".longfic-export.json"])["files"], ".longfic-export.json", *mine}
