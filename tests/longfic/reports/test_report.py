import csv
import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.chat_server import chat_server

MARKUP = "<script>document.title='run'</script><img src=x>"
RANKING = {
    "format": "longfic-ranking",
    "version": 1,
    "title": "Answers",
    "ranking": [
        {"system": "=1+1", "score": 0.5, "ci_low": 0.1, "ci_high": None},
        {"system": MARKUP, "score": -0.5, "ci_low": -0.9, "ci_high": -0.1},
    ],
    "agreement": [{"a": "judge", "b": "people", "kappa": 0.625, "agreement": 0.8, "n": 10}],
    "warnings": [MARKUP],
}
RUN = ("run", "gandalf", "--config", "Desc2Name", "--limit", 30, "--json")


@pytest.fixture
def reported(longfic_command, own_book, tmp_path):
    story = own_book.with_suffix(".txt")
    story.write_text(story.read_text("utf-8").replace(".”\n", f".” {MARKUP}\n", 40), "utf-8")
    runs = [
        longfic_command(*RUN, "--books", own_book, "--model", "tfidf", "--context", context).json()
        for context in ("evidence:300", "evidence:3000", "full")
    ]
    with chat_server(lambda body: "A") as server:
        longfic_command(*RUN, "--books", own_book, "--model", f"openai:{MARKUP}", "--base-url", server.url).json()
    (tmp_path / "longfic-runs" / "ranking.json").write_text(json.dumps(RANKING))
    assert longfic_command("report", "--csv", "tables").code == 0
    return runs


def table(folder, name):
    [path] = folder.glob(f"tables/*{name}*.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_csv_files_hold_the_scores_and_every_error_with_its_evidence(reported, tmp_path, own_book):
    lengths = table(tmp_path, "context-length")
    assert [float(row["score"]) for row in lengths] == [run["scores"]["accuracy"] for run in reported]
    errors = [row for row in table(tmp_path, "errors") if row["run"] == "tfidf, context full"]
    assert len(errors) == round(30 * (1 - reported[-1]["scores"]["accuracy"]))
    story = own_book.with_suffix(".txt").read_text("utf-8")
    assert all(row["evidence"][1:40] in story and row["answered"] != row["right"] for row in errors)
    assert table(tmp_path, "ranking")[0]["system"] == "'=1+1"
    assert table(tmp_path, "kappa")[0]["people"] == "0.625"


def test_in_a_browser_the_page_has_its_parts_and_runs_none_of_the_text(reported, tmp_path):
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium or Chrome")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --dump-dom" + " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    page = (tmp_path / "longfic-report.html").as_uri()
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", page]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert "<title>longfic report</title>" in dom and not re.search("<(script|img|link)", dom)
    assert dom.count(html.escape(MARKUP, quote=False)) > 10
    assert all(part in dom for part in ("score, per cent</text>", "By book", "level 4", "Bradley-Terry", "0.625"))


def test_evidence_is_not_taken_from_a_book_that_has_changed(reported, longfic_command, own_book, tmp_path):
    story = own_book.with_suffix(".txt")
    story.write_text(story.read_text("utf-8").replace(MARKUP, ""), "utf-8")
    assert "data has changed" in longfic_command("report", "--csv", "tables").err
    assert not any(row["evidence"] for row in table(tmp_path, "errors"))


def test_nothing_to_report(longfic_command, tmp_path):
    (tmp_path / "other.json").write_text("[]")
    assert "not a longfic run" in longfic_command("report", "other.json").error()
    assert "no finished run" in longfic_command("report", ".").error()
    assert "Cannot read" in longfic_command("report").error()
