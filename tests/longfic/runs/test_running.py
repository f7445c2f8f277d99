import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import evaluate
import pytest

import longfic
from tests.chat_server import HANG, chat_server, completion, error, prompt

SAMPLE = ("run", "gandalf", "--config", "Desc2Name", "--books", "sample", "--json")


def served(server):
    return (*SAMPLE, "--model", "openai:any", "--base-url", server.url)


def records(summary):
    return [json.loads(line) for line in Path(summary["predictions"]).read_bytes().splitlines()[1:]]


def test_scores_are_the_metrics_and_can_be_had_again_without_the_model(longfic_command):
    summary = longfic_command(*SAMPLE, "--model", "tfidf").json()
    rows = longfic.load("gandalf", "Desc2Name", split="test", books=["sample"])
    assert summary["scores"] == evaluate.load(longfic.metric_path("level_accuracy")).compute(
        predictions=[record["prediction"] for record in records(summary)],
        references=rows["label"],
        levels=rows["level"],
        groups=rows["book_id"],
    )
    assert longfic_command("score", summary["predictions"], "--json").json() == summary
    named = {part.partition(":")[0] for part in summary["signature"].split("|")}
    assert named >= {"data", "config", "seed", "context", "prompt", "model", "revision"}


def test_another_setting_never_reuses_predictions(longfic_command):
    with chat_server(lambda body: "A") as server:
        for flags in [(), ("--context", "head:50"), ("--context", "head:51"), ("--revision", "b"), ("--seed", 1), ()]:
            longfic_command(*served(server), "--limit", 3, *flags).json()
    assert len(server.requests) == 5 * 3


def test_the_book_comes_first_and_what_was_seen_is_recorded(longfic_command):
    text = longfic.read_book("sample").text
    with chat_server(lambda body: "B") as server:
        summary = longfic_command(*served(server), "--limit", 4, "--context", "tail:100").json()
    for record, body in zip(records(summary), server.requests, strict=True):
        [(start, end)] = record["seen"]["spans"]
        assert end == len(text) and prompt(body).startswith(f"{text[start:]}\n\nQuestion: ")
        assert record["seen"]["share"] == (end - start) / len(text) and 95 <= record["seen"]["tokens"] <= 100


def test_bad_replies_count_as_wrong_and_are_shown(longfic_command):
    cut_off = [completion("Well, I", "length")] * 2  # It is asked again with more room.
    replies = iter([completion(None, refusal="No."), *cut_off, "Hmm.", "Hmm.", "C"])
    with chat_server(lambda body: next(replies)) as server:
        finished = longfic_command(*served(server), "--limit", 5, "--concurrency", 1)
    counts = {kind: count for kind, count in finished.json()["counts"].items() if count}
    assert counts == {"refused": 1, "cut_off": 1, "unparseable": 2, "unverified": 4}
    assert [record["prediction"] for record in records(finished.json())] == [-1, -1, -1, -1, 2]
    assert "2 replies named no one choice" in finished.err


def test_a_dry_run_counts_what_is_left_and_spends_nothing(longfic_command, tmp_path):
    with chat_server(lambda body: "A" if len(server.requests) <= 4 else error(401)) as server:
        command = (*served(server), "--limit", 10, "--context", "head:1000", "--concurrency", 1)
        cost = longfic_command(*command, "--dry-run").json()
        assert not server.requests and not list(tmp_path.iterdir())
        assert cost["requests"] == 10 and 8950 < cost["input_tokens"] - cost["distinct_tokens"] <= 9000
        assert cost["input_tokens"] == cost["distinct_tokens"] + cost["cached_tokens"]
        table = longfic_command(*(each for each in command if each != "--json"), "--dry-run").out
        assert f"cache: {cost['input_tokens']:,}" in table and f"{cost['cached_tokens']:,} from the cache" in table
        longfic_command(*command).error()
        assert longfic_command(*command, "--dry-run").json()["requests"] == 6
    assert "4 of its 10 predictions" in longfic_command("score", "longfic-runs").error()
    longfic_command("run", "gandalf", "--config", "Desc2Name", "--books", "sample", "--model", "random")
    beside = longfic_command("score", "longfic-runs", "--json")
    assert beside.json()["model"] == "random" and "4 of its 10 predictions" in beside.err


def test_benchmarks_that_a_book_has_no_labels_for_are_left_out(longfic_command, own_book):
    finished = longfic_command("run", "--books", own_book, "--json")
    assert {run["benchmark"] for run in finished.json()["runs"]} == {"gandalf", "dialstory", "dh_relations"}
    assert "longspan_qa is left out" in finished.err and "lift.questions.toml" in finished.err


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_with_nothing_lost_or_asked_twice(longfic_command, tmp_path, stop):
    hung = threading.Event()

    def reply(body):
        if len(server.requests) == 8:
            hung.set()
            return HANG
        return "ABCDEFGHIJ"[len(prompt(body)) % 10]

    with chat_server(reply) as server:
        command = [*served(server), "--limit", "12", "--concurrency", "1"]
        # A shell's background job hands down an ignored SIGINT.
        script = "import signal, longfic.cli as cli; signal.signal(2, signal.default_int_handler); cli.main()"
        with subprocess.Popen([sys.executable, "-c", script, *command], stderr=subprocess.PIPE, text=True) as process:
            try:
                assert hung.wait(120)
                process.send_signal(stop)
                assert "Traceback" not in process.communicate(timeout=60)[1]
            finally:
                process.kill()
        resumed = longfic_command(*command).json()
        assert len(server.requests) == 12 + 1
        assert records(resumed) == records(longfic_command(*command, "--out", "again").json())


def test_full_refuses_a_book_that_does_not_fit_and_its_advice_does(longfic_command, small_model):
    command = (*SAMPLE, "--model", f"hf:{small_model}", "--limit", 2)
    message = longfic_command(*command, "--context", "full").error()
    assert "Book sample has" in message and "1,024" in message
    advice = next(word for word in message.split() if word.startswith("tail:"))
    assert 900 < longfic_command(*command, "--context", advice).json()["seen"]["tokens"] <= int(advice[5:])
    assert "would fit" in longfic_command(*command, "--context", f"tail:{int(advice[5:]) + 1}").error()


def test_questions_whose_evidence_does_not_fit_are_counted(longfic_command):
    short, long = (
        longfic_command(*SAMPLE, "--model", "tfidf", "--limit", 9, "--context", f"evidence:{n}").json()
        for n in (5, 3000)
    )
    assert (short["counts"]["evidence_cut"], short["seen"]["evidence"], short["scores"]["n"]) == (9, 0, 9)
    assert (long["counts"]["evidence_cut"], long["seen"]["evidence"]) == (0, 1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--model", "gpt2"), "hf:NAME"),
        (("--model", "tfidf", "--dtype", "float16"), "--dtype does not apply"),
        (
            ("--model", "openai:x", "--base-url", "http://127.0.0.1:9", "--answer-by", "likelihood"),
            "only answer by letter",
        ),
        (("--limit", "0"), "1 or more"),
        (("--jobs", "0"), "--jobs must be"),
        (("--config", "books"), "texts, not questions"),
    ],
)
def test_wrong_flags(longfic_command, flags, message):
    assert message in longfic_command(*SAMPLE, *flags).error()
