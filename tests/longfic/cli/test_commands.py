import re
import subprocess
import sys

import pytest

import longfic
from longfic.registry import benchmarks
from tests.chat_server import chat_server


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "longfic", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "gandalf" in finished.stdout and "typer" in imported
    assert not imported & {"numpy", "datasets", "evaluate", "sklearn", "torch", "gensim", "requests", "pyarrow"}


def test_bare_run_scores_every_benchmark_offline_and_leaves_no_files(longfic_command, tmp_path, monkeypatch):
    monkeypatch.setenv("LONGFIC_MIRROR", str(tmp_path / "no-mirror"))
    assert {run["benchmark"] for run in longfic_command("run", "--json").json()["runs"]} == set(benchmarks())
    assert not list(tmp_path.iterdir())


def test_bare_run_leads_with_gandalf_and_shows_only_what_one_story_supports(longfic_command):
    out = longfic_command("run").out
    tables = out.split("\n\n")[:-1]
    assert out.startswith("gandalf") and all("hance" in table.splitlines()[1] for table in tables)
    assert not any(word in out for word in ("w2v", "ranker", "CI", "level 1"))
    memory = dict(re.findall(r"perfect-memory +(\S+) +(\d+)%", out))
    assert int(memory["closed-book"]) < 30 and memory["full"] == "100"


def test_closed_book_and_the_way_of_answering_are_in_the_tables(longfic_command):
    with chat_server(lambda body: "A") as server:
        flags = ["--books", "sample", "--context", "none", "--limit", 2]
        flags += ["--model", "openai:any", "--base-url", server.url]
        run = ["run", "gandalf", "--config", "Desc2Name", *flags]
        assert "closed-book" in longfic_command(*run, "--dry-run").out
        assert re.search("closed-book +by letter", longfic_command(*run).out)
        assert "openai:any, closed-book, by letter" in longfic_command("standard", *flags).out


@pytest.mark.parametrize(
    ("benchmark", "config", "rows", "chance"),
    [
        ("dialstory", "DialSpk", [{"candidates": "ab", "turns": "xyz"}, {"candidates": "abcd", "turns": "x"}], 7 / 16),
        ("longspan_qa", "nocha", [{}], 0.25),
        ("longspan_qa", "novels", [{}], None),
        ("dh_relations", "hp_doesnt_match", [{"terms": "abcd"}], 0.25),
    ],
)
def test_chance_is_that_of_the_main_score(benchmark, config, rows, chance):
    assert benchmarks()[benchmark].open_task(config).chance(rows) == chance


def test_without_a_network_the_way_out_is_named(longfic_command, tmp_path, monkeypatch):
    monkeypatch.setenv("LONGFIC_MIRROR", str(tmp_path / "no-mirror"))
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path / "cache"))
    assert "--books sample" in longfic_command("run", "gandalf", "--books", "1342").error()


def test_the_table_has_a_column_a_level(longfic_command):
    table = longfic_command("run", "gandalf", "--books", "sample", "--model", "tfidf").out
    assert "level 4" in table and table.count("model:tfidf") == 5


def test_list(longfic_command):
    assert "Desc2Name-Rep" in longfic_command("list").out
    books = {book["id"]: book for book in longfic_command("list", "books", "--json").json()["books"]}
    assert books["1342"]["cast"] and not books["23950"]["cast"]
    printed = longfic_command("list", "books").out.splitlines()
    assert {word for line in printed[3:] for word in line.split()[-2:]} == {"yes", "no"}
    assert "gandalf_name2desc_letter" in longfic_command("list", "tasks").out


def test_concordance(longfic_command):
    found = longfic_command("concordance", "sample", "walnut+piano", "walnut+zeppelin", "--width", 0).out
    assert "%] walnut piano\n" in found and "does not have the cue 'zeppelin'" in found


def test_the_public_names():
    assert all(callable(getattr(longfic, name)) for name in longfic.__all__)
