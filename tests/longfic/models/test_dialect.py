"""A shared book goes out as a marked part, to every server that takes one."""

import json

import pytest
from openai.types.chat import ChatCompletionContentPartTextParam
from pydantic import TypeAdapter

from longfic.models.protocols import GenerationRequest
from longfic.models.served import ServedModel
from tests.chat_server import DISCONNECT, Response, chat_server, completion, error, prompt

BOOK = "The miller counted his sacks again. " * 300
REQUESTS = [GenerationRequest(BOOK, f"Who is number {number}?", 8) for number in range(8)]
MARKS = {"prompt_cache_breakpoint", "cache_control", "prompt_cache_key"}


def marks(body):
    return {mark for mark in MARKS if mark in json.dumps(body)}


def is_in_parts(body):
    return isinstance(body["messages"][0]["content"], list)


def sent(reply, requests=REQUESTS):
    with chat_server(reply) as server:
        replies = dict(ServedModel("m", base_url=server.url, concurrency=1).generate(requests))
    assert [reply.text for reply in replies.values()] == ["B"] * len(requests)
    return server.requests


def test_a_shared_book_is_a_marked_part_of_its_own():
    bodies = sent(lambda body: "B", [*REQUESTS[:2], *[GenerationRequest(BOOK + "End. ", "Who?", 8)] * 2])
    book, question = bodies[1]["messages"][0]["content"]
    assert question == {"type": "text", "text": "Who is number 1?"}
    assert book.pop("cache_control") == {"type": "ephemeral"}
    assert book == TypeAdapter(ChatCompletionContentPartTextParam).validate_python(book)
    assert (book["text"], book["prompt_cache_breakpoint"]) == (BOOK, {"mode": "explicit"})
    assert bodies[0]["prompt_cache_key"] == bodies[1]["prompt_cache_key"] != bodies[2]["prompt_cache_key"]


def test_a_context_that_no_cache_would_pay_for_is_not_marked():
    requests = [GenerationRequest(f"{number} {BOOK}", "Who?", 8) for number in range(2)]
    bodies = sent(lambda body: "B", requests + [GenerationRequest("Short. ", "Who?", 8)] * 2)
    assert not any(marks(body) or is_in_parts(body) for body in bodies)


@pytest.mark.parametrize("unknown", [*({mark} for mark in sorted(MARKS)), MARKS])
def test_a_mark_that_a_server_names_is_dropped_and_the_others_stay(unknown):
    def reply(body):
        found = sorted(marks(body) & unknown)
        return error(400, f"Unknown parameter: '{found[0]}'.") if found else "B"

    bodies = sent(reply)
    assert len(bodies) == len(REQUESTS) + len(unknown)
    assert marks(bodies[-1]) == MARKS - unknown


@pytest.mark.parametrize(
    ("response", "wasted"),
    [
        (error(400, "content must be a string"), 1),
        (Response({"detail": [{"msg": "Input should be a valid string"}]}, 422), 1),
        (error(500, "can only concatenate str"), 3),
        (DISCONNECT, 3),
        (completion("A", prompt_tokens=12), 1),
    ],
    ids=["400", "422", "crash", "drop", "reads the last part"],
)
def test_a_server_that_knows_no_parts_gets_one_string(waits, response, wasted):
    bodies = sent(lambda body: response if is_in_parts(body) else "B")
    assert len(bodies) == len(REQUESTS) + wasted and not waits
    assert bodies[-1]["messages"][0]["content"] == BOOK + "Who is number 7?" and not marks(bodies[-1])


@pytest.mark.parametrize("response", [error(500), error(429), DISCONNECT])
def test_a_passing_fault_does_not_cost_the_cache(response):
    responses = iter([response])
    assert marks(sent(lambda body: next(responses, "B"))[-1]) == MARKS


def test_a_bad_question_does_not_cost_the_cache():
    with chat_server(lambda body: error(400) if "number 0" in prompt(body) else "B") as server:
        replies = dict(ServedModel("m", base_url=server.url).generate(REQUESTS))
    assert replies[0].status == "failed" and marks(server.requests[-1]) == MARKS


def test_ollama_gets_one_turn():
    response = Response(completion("B").body | {"system_fingerprint": "fp_ollama"})
    assert [is_in_parts(body) for body in sent(lambda body: response)] == [True] + [False] * 7
