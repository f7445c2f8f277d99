"""Only an answer is kept as one, every run can finish, and little is spent on a model that gives none."""

import json
from itertools import count

import pytest

import longfic
from longfic import LongficError
from longfic.runs.first_replies import UNANSWERED_REPLIES, UNREADABLE_REPLIES
from tests.chat_server import chat_server, completion, error, prompt

NO_ANSWERS = {
    "empty": completion(""),
    "cut_off": completion("<think>The answer is A, unless", "length"),
    "failed": error(400, "This prompt cannot be processed."),
}


def run(server, out, benchmark="gandalf", config="Desc2Name", **more):
    settings = {"base_url": server.url, "concurrency": 1, "thinking_tokens": 0, "books": "sample", "context": "none"}
    return longfic.run(benchmark, config, model="openai:any", out=out, **settings | more)


def questions(server):
    """What the server was asked, without the one-line requests that test whether it works."""
    return [prompt(body) for body in server.requests if "\nAnswer:" in prompt(body) or "analogy" in prompt(body)]


@pytest.mark.parametrize("cause", NO_ANSWERS)
@pytest.mark.parametrize("task", [("gandalf", "Desc2Name"), ("dh_relations", "classics_analogy")])
def test_a_question_without_an_answer_is_named_counted_and_asked_again(tmp_path, capsys, cause, task):
    with chat_server(lambda body: NO_ANSWERS[cause] if prompt(body) == questions(server)[0] else "B") as server:
        for sent in (6, 7):  # It comes first, and is then the only one left.
            result = run(server, tmp_path, *task, limit=6)
            [missing] = result.unanswered
            assert (missing["id"], missing["cause"]) == (result.rows[0]["id"], cause)
            assert (result.counts[cause], result.row_scores[0], len(questions(server))) == (1, 0, sent)
            assert missing["id"] in capsys.readouterr().err
        assert longfic.score(tmp_path).to_dict()["unanswered"] == [missing]
        assert run(server, tmp_path, *task, limit=6, dry_run=True).requests == 1
        server.reply = lambda body: "B"
        for _ in range(2):
            result = run(server, tmp_path, *task, limit=6)
            assert (result.unanswered, result.counts[cause], len(questions(server))) == ([], 0, 8)
    assert len(result.path.read_bytes().splitlines()) == 1 + 6
    assert longfic.score(tmp_path).answers == result.answers


def test_a_failed_retry_leaves_the_run_finished(tmp_path):
    with chat_server(lambda body: "" if len(server.requests) == 2 else "B") as server:
        run(server, tmp_path, limit=3)
        server.reply = lambda body: error(401)
        with pytest.raises(LongficError, match="401"):
            run(server, tmp_path, limit=3)
    assert longfic.score(tmp_path).counts["empty"] == 1


@pytest.mark.parametrize(
    ("cause", "advice"), [("empty", "chat template"), ("cut_off", "thinking_tokens="), ("failed", "be processed")]
)
def test_a_model_that_gives_no_answers_is_stopped_each_time_until_it_is_mended(tmp_path, cause, advice):
    with chat_server(lambda body: NO_ANSWERS[cause] if "Answer:" in prompt(body) else "OK") as server:
        for tries in (1, 2):
            with pytest.raises(LongficError, match=advice):
                run(server, tmp_path, limit=30)
            assert len(set(questions(server))) == len(questions(server)) == tries * UNANSWERED_REPLIES
        server.reply = lambda body: "B"
        assert run(server, tmp_path, limit=30).answers == [1] * 30


def test_the_replies_under_way_at_an_early_stop_are_kept(tmp_path):
    with chat_server(lambda body: "") as server:
        with pytest.raises(LongficError, match="were empty"):
            run(server, tmp_path, concurrency=4)
        [path] = tmp_path.glob("*.jsonl")
        assert len(path.read_bytes().splitlines()) - 1 == len(server.requests) < UNANSWERED_REPLIES + 4


def test_a_model_that_names_no_choice_is_stopped_once(tmp_path):
    with chat_server(lambda body: "Once upon a time") as server:
        with pytest.raises(LongficError, match=r"named no one choice.*Once upon a time"):
            run(server, tmp_path, limit=30)
        assert len(server.requests) == UNREADABLE_REPLIES
        assert run(server, tmp_path, limit=30).counts["unparseable"] == len(server.requests) == 30


def test_one_answer_among_the_first_lets_a_weak_model_finish():
    with chat_server(lambda body: "B" if len(server.requests) == 15 else "Hmm.") as server:
        assert run(server, None, limit=30).counts["unparseable"] == 29


def test_a_book_that_always_fails_does_not_hold_up_the_others(tmp_path, own_book):
    story = own_book.with_name("lift.txt")
    story.write_text(f"Zebras grazed.\n\n{story.read_text('utf-8')}", "utf-8")
    arguments = {"books": ["sample", str(own_book)], "context": "head:20", "limit": 40}

    def reply(body):
        return "" if prompt(body)[:10] == prompt(server.requests[0])[:10] else "B"

    with chat_server(reply) as server:
        with pytest.raises(LongficError, match="same command goes on"):
            run(server, tmp_path / "runs", **arguments)
        for _ in range(2):
            result = run(server, tmp_path / "runs", **arguments)
            assert UNANSWERED_REPLIES < len(result.unanswered) == 40 - result.answers.count(1) < 40


def test_version_1s_empty_replies_are_asked_again(tmp_path):
    with chat_server(lambda body: "B") as server:
        path = run(server, tmp_path, limit=3).path
        header, *records = map(json.loads, path.read_bytes().splitlines())
        for record, (status, reply) in zip(records, [("ok", "B"), ("unparseable", ""), ("cut_off", "")], strict=True):
            record |= {"prediction": 1 if reply else -1, "requests": [{"status": status, "reply": reply}]}
        path.write_text("".join(json.dumps(line) + "\n" for line in [header | {"version": 1}, *records]))
        assert [each["cause"] for each in longfic.score(path).unanswered] == ["empty", "cut_off"]
        assert (run(server, tmp_path, limit=3).answers, len(server.requests)) == ([1, 1, 1], 3 + 2)


def test_no_reply_to_a_row_of_several_prompts_is_asked_twice(tmp_path):
    replies = iter(["A", "", error(401)])
    with chat_server(lambda body: next(replies, "B")) as server:
        with pytest.raises(LongficError, match="401"):
            run(server, tmp_path, "dialstory", "DialSpk", limit=1)
        with pytest.raises(LongficError, match="0 of its 1"):
            longfic.score(next(tmp_path.glob("*.jsonl")))
        [answers] = run(server, tmp_path, "dialstory", "DialSpk", limit=1).answers
    assert answers == [0, *[1] * (len(answers) - 1)] and len(server.requests) == len(answers) + 2


def test_a_function_is_read_as_a_model_is(tmp_path):
    replies = iter(["<think>The answer is A", "", "<think>A?</think>B<|im_end|>", "C", "C"])

    def ask():
        return longfic.run(
            "gandalf", "Desc2Name", model=lambda _: next(replies), revision="1", books="sample", limit=3, out=tmp_path
        )

    assert [each["cause"] for each in ask().unanswered] == ["cut_off", "empty"]
    assert ask().answers == [2, 2, 1]


def test_usage_is_summed_and_replies_without_it_are_unverified(longfic_command):
    numbers, usage = count(), {"completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 64}}

    def reply(body):
        number = next(numbers)
        return completion("" if number == 0 else "B", prompt_tokens=None if number == 1 else 100, usage=usage)

    with chat_server(reply) as server:
        command = ["run", "gandalf", "--config", "Desc2Name", "--books", "sample", "--limit", 3, "--json"]
        command += ["--model", "openai:any", "--base-url", server.url, "--concurrency", 1, "--context", "none"]
        longfic_command(*command)
        finished = longfic_command(*command)
    assert finished.json()["usage"] == {"prompt_tokens": 300, "cached_tokens": 192, "output_tokens": 6}
    assert finished.json()["counts"]["unverified"] == 1
    assert "192 of them cached" in finished.err and "1 replies are unverified" in finished.err


def test_a_later_call_heeds_a_changed_environment(monkeypatch):
    with chat_server(lambda body: "A") as one, chat_server(lambda body: "B") as other:
        for answer, server in enumerate((one, other)):
            monkeypatch.setenv("OPENAI_BASE_URL", server.url)
            assert longfic.run("gandalf", "Desc2Name", model="openai:x", books="sample", limit=1).answers == [answer]
