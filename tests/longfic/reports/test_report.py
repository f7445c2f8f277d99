import csv
import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import longfic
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
LENGTHS = ("8k", "16k", "32k", "64k", "128k", "256k")
MEASURE = """<script>
document.querySelectorAll("details").forEach(each => each.open = true);
const boxes = [document.documentElement, ...document.querySelectorAll(".scroll, td, th, p, summary, figcaption")];
const clipped = boxes.filter(each => each.scrollWidth > each.clientWidth + 1);
document.body.textContent = `${boxes.length} boxes, clipped: ${clipped.map(each => each.textContent.slice(0, 99))}.`;
</script>"""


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
    [path] = folder.glob(f"tables/*{name}*csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def in_browser(page):
    """The page's DOM in a window of 1,200 px."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium or Chrome")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --dump-dom --window-size=1200,900"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [browser, *flags.split(), f"--user-data-dir={page.with_name('profile')}", page.as_uri()]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout


def test_the_csv_files_hold_the_scores_and_every_error_with_its_evidence(reported, tmp_path, own_book):
    lengths = table(tmp_path, "context-length")
    assert [float(row["score"]) for row in lengths] == [run["scores"]["accuracy"] for run in reported]
    errors = [row for row in table(tmp_path, "errors") if row["run"] == "tfidf, context full, baseline"]
    assert len(errors) == round(30 * (1 - reported[-1]["scores"]["accuracy"]))
    story = own_book.with_suffix(".txt").read_text("utf-8")
    assert all(row["evidence"][1:40] in story and row["answered"] != row["right"] for row in errors)
    assert table(tmp_path, "ranking")[0]["system"] == "'=1+1"
    assert table(tmp_path, "kappa")[0]["people"] == "0.625"


def test_in_a_browser_the_page_has_its_parts_and_runs_none_of_the_text(reported, tmp_path):
    dom = in_browser(tmp_path / "longfic-report.html")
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


@pytest.fixture(scope="module")
def perfect():
    return longfic.standard(model="perfect-memory", books="sample").results["8k"]


def made_up(result, model, share, **setup):
    """A run of 40 rows on 10 books, of which the first share is right. Books 0 to 2 are well known."""
    row, records = result.rows[0], []
    for number in range(40):
        own = {"id": f"{setup.get('split')}-{number}", "book_id": f"b{number % 10}", "level": 1 + number % 2}
        prediction = row["label"] if number < 40 * share else (row["label"] + 1) % 10
        records.append({"row": row | own | {"well_known": number % 10 < 3, "evidence": []}, "prediction": prediction})
    setup = {"rows": f"40-{setup.get('split')}", "prompt": f"letter-{setup.get('split')}", "model": model, **setup}
    return replace(result, setup={**result.setup, **setup}, records=records)


def line(result, model, shares, **setup):
    return [made_up(result, model, share, split=at, **setup) for at, share in zip(LENGTHS, shares, strict=False)]


def test_the_lengths_of_standard_make_one_section_with_a_line_a_model(perfect, tmp_path):
    runs = line(perfect, "reader", [0.9, 0.8, 0.5, 0.2, 0.1, 0.1]) + line(perfect, "short", [0.5])
    runs += line(perfect, "reader", [0.1] * 5, context="none")
    report = longfic.report(runs, csv=tmp_path / "tables")
    names = ["reader, context full, by letter", "reader, closed-book, by letter", "short, context full, by letter"]
    scores = table(tmp_path, "standard-scores.")
    assert [(row["run"], row["headline"], row["256k"], row["effective length"]) for row in scores] == [
        (names[0], "0.5", "0.1", "16k"),
        (names[1], "0.1", "", ""),
        (names[2], "", "", "at least 8k"),
    ]
    [gap] = table(tmp_path, "differences-over")
    assert (gap["first"], gap["n"], gap["difference"], gap["asked alike"]) == (names[0], "200", "0.4", "no")
    assert len(table(tmp_path, "differences-by-length")) == 3 + 4
    first = table(tmp_path, "counts")[0]
    counts = [first[key] for key in ("level 1 right", "level 1 n", "well known right", "little known right")]
    assert (first["run"], counts) == (f"{names[0]}, 8k", ["18", "20", "12", "24"])
    assert table(tmp_path, "scores-by-length")[0]["little known"] == str(24 / 28)
    assert [len(each.records) for each in report.sections[0].mistakes] == [136, 180, 20]
    assert len(report.sections) == 1 and all(f"</b> {name}</span>" in report.html for name in names)
    assert all(f"{text}</text>" in report.html for text in ("chance", *LENGTHS)) and 'class="chance"' in report.html


def test_runs_that_differ_in_more_than_length_are_not_joined(perfect):
    [short, long], [other] = line(perfect, "m", [1, 1]), line(perfect, "m", [0.5], seed="7")
    sample = replace(long, selection={**long.selection, "limit": 40})
    names = [record["run"] for record in longfic.report(short, sample, other).sections[0].tables[0].records]
    assert [name.partition("by letter, ")[2] for name in names] == ["seed 0", "seed 7", "sample of 40 a length"]


def test_nothing_is_clipped_at_1200_px_with_long_names_and_many_runs(perfect, tmp_path):
    names = [f"openai:{'Unbroken_Name' * size}{size}" for size in range(1, 15)]
    runs = [run for name in names[-3:] for run in line(perfect, name, [1] * 6)]
    runs += [made_up(perfect, name, 0.5, config="Desc2Name") for name in names]
    runs += longfic.run_all("dh_relations", "classics_doesnt_match", model=["random", "frequency"], books="sample")
    raters = [{"a": names[0], "b": name, "kappa": -0.125, "agreement": 0.8, "n": 10} for name in names[1:]]
    (tmp_path / "ranking.json").write_text(json.dumps(RANKING | {"agreement": raters}))
    page = longfic.report(runs, tmp_path / "ranking.json", max_errors=1).html
    # The page forbids scripts, and this one has to measure it.
    (tmp_path / "page.html").write_text(re.sub("<meta http-equiv.*", "", page) + MEASURE, "utf-8")
    assert re.search(r"\d{4} boxes, clipped: (.*)\.", in_browser(tmp_path / "page.html"), re.DOTALL)[1] == ""
