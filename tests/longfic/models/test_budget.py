"""Served reasoning models at default settings."""

import pytest

from longfic.models.answers import Answer, answer_of
from longfic.models.budget import THINKING_TOKENS
from longfic.models.protocols import GenerationRequest, Usage
from longfic.models.served import ServedModel
from tests.chat_server import chat_server, completion, error

CHOICES = ("Anna", "Jane", "Tom")
LETTER = GenerationRequest("A book. ", "Who?", 8, choices=CHOICES)
WRITTEN = GenerationRequest("A book. ", "Who?", 8, ("\n",))
THOUGHT = "The answer is A.\nOr not. " * 100  # 600 words


def writing(text):
    """A model for which a word is a token."""

    def reply(body):
        words = text.split(" ")
        kept = words[: body["max_tokens"]]
        counts = {"prompt_tokens": 5, "usage": {"completion_tokens": len(kept)}}
        return completion(" ".join(kept), "stop" if kept == words else "length", **counts)

    return reply


def needing(unfinished):
    return lambda body: "B" if body["max_tokens"] > 600 else unfinished


def ask(reply, requests, **settings):
    with chat_server(reply) as server:
        replies = dict(ServedModel("m", base_url=server.url, concurrency=1, **settings).generate(requests))
    return list(replies.values()), [body["max_tokens"] for body in server.requests]


REASONERS = {
    "tags": writing(f"<think>{THOUGHT}</think>\n\nB"),
    "Gemma 4": writing(f"<|channel>thought\n{THOUGHT}<channel|>B"),
    "opened by the template": writing(f"Okay, let me see. {THOUGHT * 9}</think>\n\nB"),
    "opened, and sounds like an answer": writing(f"Wives and daughters abound.\n{THOUGHT}</think>\n\nB"),
    "Chinese": writing(f"嗯，我先看看。 {THOUGHT * 9}</think>B"),
    "field": needing(completion(None, "length", reasoning_content="It is A")),
    "field, called finished": needing(completion("", reasoning="It is A")),
    "hidden": needing(completion("", "length")),
    "hidden, with half an answer": needing(
        completion("The", "length", prompt_tokens=5, usage={"completion_tokens": 1, "total_tokens": 13})
    ),
    "OpenAI": needing(error(400, "Could not finish the message because max_tokens or model output limit was reached.")),
}


@pytest.mark.parametrize("request_", [LETTER, WRITTEN], ids=["letter", "written"])
@pytest.mark.parametrize("kind", REASONERS)
def test_unfinished_thinking_is_asked_again_once(capsys, kind, request_):
    replies, budgets = ask(REASONERS[kind], [request_] * 4)
    assert [(reply.text, reply.status) for reply in replies] == [("B", "ok")] * 4
    assert budgets[0] == 8 and budgets[2:] == [8 + THINKING_TOKENS] * 3
    assert capsys.readouterr().err.count("thinks before it answers") == 1


def test_usage_counts_both_requests_and_the_signature_stays():
    with chat_server(writing("<think>" + "hm " * 20 + "</think>B")) as server:
        model = ServedModel("m", base_url=server.url)
        before = model.identity
        ((_, reply),) = model.generate([LETTER])
    assert reply.usage == Usage(10, 0, 8 + 21)
    assert before == model.identity != ServedModel("m", base_url=server.url, thinking_tokens=0).identity


def test_a_model_that_explains_first_may_finish():
    replies, budgets = ask(
        writing("Going by the text, A. Anna is away, " + "and so on, " * 20 + "so it is B."), [LETTER] * 3
    )
    assert [answer_of(reply, CHOICES).value for reply in replies] == [1] * 3
    assert budgets == [8, 1032, 1032, 1032]


def test_a_model_that_answers_first_costs_nothing_more():
    replies, budgets = ask(writing("B\n\nShe is " + "very " * 50 + "tall."), [LETTER] * 3)
    assert [answer_of(reply, CHOICES).value for reply in replies] == [1] * 3 and budgets == [8] * 3


def test_a_long_written_answer_keeps_its_limit():
    replies, budgets = ask(writing("word " * 50), [WRITTEN] * 3)
    assert [answer_of(reply) for reply in replies] == [Answer(" ".join(["word"] * 8), "cut_off", final=True)] * 3
    assert budgets == [8, 4104, 8, 8]


@pytest.mark.parametrize("settings", [{}, {"thinking_tokens": 0}, {"thinking_tokens": 100}])
@pytest.mark.parametrize("request_", [LETTER, WRITTEN], ids=["letter", "written"])
@pytest.mark.parametrize(
    "text",
    ["<think>The answer is A.\n", "Okay, let me go through it.\nOption A is", "Let us go through them.\n\nA. She"],
)
def test_thinking_that_never_ends_is_no_answer(capsys, text, request_, settings):
    replies, budgets = ask(lambda body: completion(text, "length"), [request_] * 3, **settings)
    nothing = Answer(-1 if request_.choices else "", "cut_off", final=False)
    assert [answer_of(reply, request_.choices) for reply in replies] == [nothing] * 3
    assert len(budgets) == (3 if settings else 4)
    assert capsys.readouterr().err.count("Raise --thinking-tokens") == 1


def test_the_budget_stays_inside_a_known_window():
    replies, budgets = ask(REASONERS["tags"], [LETTER] * 2, window=2000)
    assert [reply.text for reply in replies] == ["B"] * 2 and budgets == [8, 1897, 1897]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "This model's maximum context length is 4096 tokens."),
        error(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]"),
        error(429, "Request too large for m on tokens per min (TPM)."),
    ],
)
def test_the_budget_shrinks_to_what_the_server_takes(refusal):
    replies, budgets = ask(lambda body: refusal if body["max_tokens"] > 4096 else REASONERS["tags"](body), [LETTER] * 3)
    assert [reply.text for reply in replies] == ["B"] * 3
    assert budgets == [8, 16392, 8200, 4104, 2056, 2056, 2056]


def test_a_window_with_no_room_to_think():
    full = error(400, "This model's maximum context length is 4096 tokens.")
    replies, _ = ask(lambda body: full if body["max_tokens"] > 8 else REASONERS["tags"](body), [LETTER] * 2)
    assert [(reply.text, reply.status) for reply in replies] == [("", "cut_off")] * 2
