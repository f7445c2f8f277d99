"""What is no answer is never a verdict, a question or a description, and is asked again."""

from pathlib import Path

from tests.chat_server import chat_server, completion, error, prompt

THINKING = completion("Let me go through them. Answer A is better in that it", "length")


def served(server):
    return ("--model", "openai:any", "--base-url", server.url, "--thinking-tokens", 0, "--concurrency", 1)


def answer(longfic_command, *models):
    flags = ("--books", "sample", "--limit", 3, "--context", "none")
    assert longfic_command("longspan_qa", "answer", *models, *flags).code == 0


def test_a_judges_non_answer_is_no_verdict(longfic_command):
    answer(longfic_command, "--model", "reference", "--model", "extractive")
    replies = iter([THINKING, error(400), ""])
    with chat_server(lambda body: next(replies, "B")) as server:
        command = ("longspan_qa", "judge", *served(server), "--context", "none", "--no-support", "--json")
        first, second = longfic_command(*command).json(), longfic_command(*command).json()
    assert [each["cause"] for each in first["unanswered"]] == ["cut_off", "failed", "empty"]
    assert (first["pair"]["a"], first["pair"]["b"], second["pair"]["b"], len(server.requests)) == (0, 3, 6, 9)
    [judge] = longfic_command("longspan_qa", "rank", "longfic-runs", "--json").json()["judges"]
    assert (judge["n_unparseable"], second["unanswered"]) == (0, [])


def test_a_missing_answer_is_judged_only_once_it_is_there(longfic_command):
    answer(longfic_command, "--model", "reference")
    with chat_server(lambda body: "" if len(server.requests) == 1 else "B") as server:
        for pairs in (4, 6):
            answer(longfic_command, *served(server))
            judging = ("longspan_qa", "judge", *served(server), "--context", "none", "--no-support", "--json")
            judged = longfic_command(*judging)
            assert judged.json()["pair"]["b"] == pairs
            assert ("has no answer to 1 question," in judged.err) == (pairs == 4)


def test_a_question_that_was_cut_off_in_its_thinking_is_written_later(longfic_command):
    def reply(body):
        if len(server.requests) == 1:
            return completion("<think>Why does she leave?", "length")
        topics = {"changes": "How does the keeper change?", "why something": "Why is a rope cut at last?"}
        found = (question for topic, question in topics.items() if topic in prompt(body))
        return next(found, "What follows from one early storm?") if "Write one" in prompt(body) else "Yes"

    with chat_server(reply) as server:
        command = ("longspan_qa", "generate", *served(server), "--books", "sample", "--entities", 1, "--json")
        for unanswered in (1, 0):
            [book] = longfic_command(*command, "--context", "none").json()["books"]
            assert (book["unanswered"], book["kept"]) == (unanswered, 3 - unanswered)
    assert "Why does she leave" not in Path(book["questions"]).read_text("utf-8")


def test_a_cast_draft_asks_again_for_what_it_did_not_get(longfic_command):
    with chat_server(lambda body: "" if len(server.requests) == 1 else "the keeper of the lamp.") as server:
        command = ("cast", "sample", "--characters", 2, *served(server))
        assert "(empty)" in longfic_command(*command).err
        asked = len(server.requests)
        assert longfic_command(*command).code == 0
    assert server.requests[asked:] == server.requests[:1]
