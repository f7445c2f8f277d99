"""The standard evaluation, and the defaults that give a model the book."""

from dataclasses import replace

import pytest

import longfic
from gandalf.swaps.standard import listed_lengths
from longfic.runs import planning
from longfic.runs.comparing import gaps
from tests.chat_server import chat_server, error, prompt


@pytest.fixture(scope="module")
def perfect():
    return longfic.standard(model="perfect-memory", books="sample").results["8k"]


def scoring(result, share):
    """A result with 200 rows on 20 books, of which a share is right."""
    record = result.records[0]
    rows = [record["row"] | {"book_id": str(number % 20), "level": 1 + number % 2} for number in range(200)]
    wrong = (record["row"]["label"] + 1) % 10
    records = [
        {"row": row, "prediction": row["label"] if number < 200 * share else wrong} for number, row in enumerate(rows)
    ]
    return replace(result, records=records)


@pytest.mark.parametrize(
    ("shares", "headline", "effective"),
    [
        ([0.8, 0.8, 0.7, 0.5, 0.2, 0.0], 0.6, 32_000),
        ([0.8, 0.6, 0.7, 0.5, 0.4], 0.6, 32_000),
        ([0.8, 0.8, 0.8], None, 32_000),
        ([0.12, 0.12, 0.12, 0.12, 0.12], 0.12, None),
    ],
)
def test_the_headline_and_the_effective_length(perfect, shares, headline, effective):
    lengths = ("8k", "16k", "32k", "64k", "128k", "256k")
    results = {length: scoring(perfect, share) for length, share in zip(lengths, shares, strict=False)}
    scores = longfic.StandardResult(results, {}).scores
    assert (scores["accuracy"], scores["effective_length"]) == (pytest.approx(headline), effective)
    assert scores["accuracy_16k"] == scores["accuracy_16k_level_1"] == shares[1] and scores["chance"] == 0.1
    assert headline is None or scores["ci_low"] < headline < scores["ci_high"]


@pytest.mark.parametrize(
    ("shares", "text"),
    [
        ({"8k": 0.8}, "at least 8k"),
        ({"8k": 0.8, "16k": 0.8}, "at least 16k"),
        ({"8k": 0.8, "16k": 0.2}, "8k"),
        ({"8k": 0.8, "128k": 0.2}, "at least 8k"),
        ({"8k": 0.0}, None),
    ],
)
def test_the_effective_length_is_a_lower_bound_until_the_next_length_fails(perfect, shares, text):
    found = longfic.StandardResult({length: scoring(perfect, share) for length, share in shares.items()}, {})
    assert found.effective_length_text == text
    assert found.scores["effective_length_is_lower_bound"] is ("at least" in str(text))


def in_contexts(result, contexts):
    """A result on one book. Each string is a context, with a 1 for each question that is right."""
    row = result.rows[0]
    records = [
        {"row": row | {"context_id": f"c{number}"}, "prediction": row["label"] if mark == "1" else -1}
        for number, marks in enumerate(contexts)
        for mark in marks
    ]
    return replace(result, records=records)


@pytest.mark.parametrize(
    ("contexts", "effective"),
    [
        (["0", "10101", "0100", "00000"], None),
        (["1"], None),
        (["111100000"], None),
        (["11000"] * 4, None),  # Contexts that agree by luck have a narrow interval.
        (["1111", "1101", "1111", "1111"], 8000),
        (["11000"] * 40, 8000),
    ],
)
def test_an_effective_length_needs_more_than_a_few_lucky_contexts(perfect, contexts, effective):
    assert longfic.StandardResult({"8k": in_contexts(perfect, contexts)}, {}).scores["effective_length"] == effective


def test_intervals_on_one_book_resample_its_contexts(perfect):
    lucky, never = (in_contexts(perfect, [marks * 5, "00000", "00000"]) for marks in "10")
    assert lucky.scores["ci_groups"] == 3 and lucky.score.low < 0.1
    assert not gaps(lucky, never)[0].difference.significant


@pytest.mark.parametrize("context", ["full", "head:99%"])
def test_one_line_names_all_lengths_beyond_the_window(mirror, capsys, context):
    book = next(key for key, lengths in listed_lengths().items() if {"8k", "16k", "32k"} <= set(lengths))
    with chat_server(lambda body: "A") as server:
        keywords = {"lengths": "8k,16k,32k", "books": book, "limit": 1, "window": 11_000, "context": context}
        found = longfic.standard(model="openai:any", base_url=server.url, **keywords)
    said = [line for line in capsys.readouterr().err.splitlines() if "Not run" in line]
    assert said == ["Not run: 16k, 32k, since the model reads only 10,900 tokens."]
    assert len(set(found.not_run.values())) == 2


def test_the_command_prints_each_length_and_says_what_was_not_run(longfic_command):
    _, out, err = longfic_command("standard", "--model", "perfect-memory", "--books", "sample")
    assert err.count("Not run") == 1 and "16k, 32k, 64k, 128k, 256k, where these books have no questions" in err
    assert out.count("not run") == 5 and "100.0" in out and "Chance: 10.0" in out and "Headline: none" in out
    found = longfic_command("standard", "--model", "random", "--books", "sample", "--lengths", "8K", "--json").json()
    assert found["scores"]["accuracy"] is None and found["not_run"] == {}
    assert "Choose one of: 8k" in longfic_command("standard", "--model", "random", "--lengths", "4k").error()


@pytest.mark.parametrize("window", [8500, None])
def test_a_length_beyond_the_window_is_not_run_and_never_cut(mirror, window):
    book = next(key for key, lengths in listed_lengths().items() if {"8k", "16k", "32k"} <= set(lengths))

    def reply(body):
        too_long = error(400, "This model's maximum context length is 8500 tokens.", code="context_length_exceeded")
        return too_long if len(prompt(body)) > 34_000 else "A"

    with chat_server(reply) as server:
        keywords = {"lengths": ["8k", "16k", "32k"], "books": book, "limit": 2, "window": window}
        found = longfic.standard(model="openai:any", base_url=server.url, **keywords)
    assert (list(found.results), list(found.not_run), found.scores["accuracy"]) == (["8k"], ["16k", "32k"], None)
    contexts = set(longfic.load("gandalf", "Standard", split="8k", books=book)["context"])
    assert all(prompt(body).startswith(tuple(contexts)) for body in server.requests[:2])
    assert all("context" not in row for row in found.results["8k"].rows)


def test_a_model_gets_the_book_by_default_and_one_that_does_not_fit_has_ways_out(own_book, longfic_command, tmp_path):
    with own_book.with_suffix(".txt").open("a") as file:
        file.write("\nAnd the rain went on.\n" * 2000)
    with chat_server(lambda body: "A") as server:
        flags = ["run", "gandalf", "--config", "Desc2Name", "--model", "openai:any", "--base-url", server.url, "--json"]
        flags += ["--books", f"sample,{own_book}", "--window", 12_000, "--limit", 4]
        refused = longfic_command(*flags).error()
        assert all(way in refused for way in ("Book lift has", "--fit keeps", "--context none", "retrieve:"))
        assert not server.requests
        fitted = longfic_command(*flags, "--fit").json()
    assert "context:full" in fitted["signature"] and fitted["scores"]["n"] == 4
    assert all(prompt(body).startswith(longfic.read_book("sample").text) for body in server.requests)
    assert "No evidence is shown" not in longfic.report(tmp_path / "longfic-runs").html


def test_a_costly_served_run_needs_consent(longfic_command, monkeypatch):
    monkeypatch.setattr(planning, "COSTLY_TOKENS", 20_000)
    with chat_server(lambda body: "A") as server:
        flags = ["run", "gandalf", "--config", "Desc2Name", "--model", "openai:any", "--base-url", server.url]
        flags += ["--books", "sample", "--limit", 3]
        assert "input tokens" in (refused := longfic_command(*flags).error()) and "Give --yes to" in refused
        assert not server.requests
        assert longfic_command(*flags, "--context", "head:100").code == longfic_command(*flags, "--yes").code == 0
        assert longfic_command(*flags).code == 0  # Nothing is left to send.
    assert len(server.requests) == 6
