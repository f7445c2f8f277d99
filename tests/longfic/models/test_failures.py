"""Whose failure it is, and how long it is waited for."""

import re
import socket
import time
from email.utils import formatdate

import pytest

from longfic.errors import LongficError
from longfic.models.protocols import GenerationRequest, Reply
from longfic.models.served import ServedModel
from tests.chat_server import DISCONNECT, HANG, Response, chat_server, completion, error, prompt

REQUESTS = [GenerationRequest("book", str(number), 8) for number in range(6)]
NO_CREDIT = "You exceeded your current quota, please check your plan and billing details."


def generate(server, requests=REQUESTS, **settings):
    return ServedModel("m", base_url=server.url, **{"concurrency": 1, **settings}).generate(requests)


def gemini(quota):
    details = [{"violations": [{"quotaId": f"InputTokens{quota}"}]}, {"retryDelay": "26s"}]
    return Response([{"error": {"code": 429, "message": NO_CREDIT, "details": details}}], 429)


@pytest.mark.parametrize(
    ("response", "said", "tries"),
    [
        (error(400, "This prompt can't be processed."), "HTTP 400.*can't be processed", 1),
        (error(422, "Bad character."), "Bad character", 1),
        (error(413, "Too large."), "shorter `context=`", 1),
        (error(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 90000."), "90000", 1),
        (completion("B", "tool_calls"), "tool_calls", 1),
        (completion("B", "never_seen_before"), "never_seen_before", 1),
        (completion("B", "insufficient_system_resource"), "insufficient_system_resource", 6),
        (completion("B", "aborted"), "aborted", 6),
        (error(500, "Tokenizer panic."), "HTTP 500.*panic", 6),
        (error(200, "Upstream is down."), "Upstream is down", 6),
        (Response("<html>Bad gateway</html>"), "other than a chat completion", 6),
        (DISCONNECT, "can't be reached", 6),
    ],
)
def test_requests_that_always_fail_leave_the_others_alone(response, said, tries):
    bad = ["book1", "book2", "book3"]
    with chat_server(lambda body: response if prompt(body) in bad else "B") as server:
        replies = dict(generate(server))
    assert [replies[index] for index in (0, 4, 5)] == [Reply("B")] * 3
    for index in (1, 2, 3):
        assert (replies[index].text, replies[index].status) == ("", "failed")
        assert re.search(said, replies[index].error)
        assert list(map(prompt, server.requests)).count(f"book{index}") == tries


@pytest.mark.parametrize(
    ("response", "message", "tries"),
    [
        (error(401), "rejected the credentials.*Set OPENAI_API_KEY", 1),
        (error(402, "Insufficient Balance"), "HTTP 402.*credit", 1),
        (error(403, "Forbidden."), "HTTP 403.*OPENAI_API_KEY may use 'm'", 1),
        (error(404, "No such model."), "No such model.*a model named 'm'", 1),
        (error(400, "API key not valid."), "OPENAI_API_KEY", 1),
        (error(400, "Your credit balance is too low."), "credit", 1),
        (error(400, "max_tokens is too large: 8."), "Lower `thinking_tokens=`", 1),
        (error(429, NO_CREDIT, code="insufficient_quota"), "credit and quota", 1),
        (gemini("PerDay"), "credit and quota", 1),
        (Response("Later.", 429, {"Retry-After": "7200"}), "wait 7,200 seconds", 1),
        (error(429), "HTTP 429.*Lower `concurrency=`.*resume", 6),
        (error(500), "HTTP 500.*resume", 6),
        (error(503), "HTTP 503.*resume", 6),
        (completion("B", "abort"), "abort.*resume", 6),
        (DISCONNECT, "can't be reached.*resume", 6),
    ],
)
def test_a_failure_of_the_server_stops_the_sending_and_keeps_the_replies(response, message, tries):
    replies = {}
    with (
        chat_server(lambda body: response if len(server.requests) > 2 else "B") as server,
        pytest.raises(LongficError, match=message),
    ):
        replies.update(generate(server))
    assert replies == {0: Reply("B"), 1: Reply("B")}
    assert [each for each in map(prompt, server.requests) if "book" in each] == ["book0", "book1"] + ["book2"] * tries


def test_a_server_that_rejects_everything_stops_the_run():
    with (
        chat_server(lambda body: error(400, "Unknown field.")) as server,
        pytest.raises(LongficError, match=r"Unknown field.*a model named 'm'"),
    ):
        list(generate(server))
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "response",
    [
        Response(""),
        Response("<html>Log in</html>"),
        Response({"choices": []}),
        Response({"choices": [{"message": None}]}),
        Response([1]),
        completion(7),
    ],
)
def test_an_address_that_is_no_chat_server(response):
    with chat_server(lambda body: response) as server, pytest.raises(LongficError, match=r" sent .*`base_url=`"):
        list(generate(server))
    assert len(server.requests) == 1


def test_no_server():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        model = ServedModel("m", base_url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
        with pytest.raises(LongficError, match=r"can't be reached.*`base_url=`"):
            list(model.generate(REQUESTS))


def test_passing_faults_are_retried():
    responses = iter([DISCONNECT, error(429), error(500), error(503), completion("A", "aborted"), "B"])
    with chat_server(lambda body: next(responses)) as server:
        assert dict(generate(server, REQUESTS[:1])) == {0: Reply("B")}


def test_a_time_out_is_retried():
    responses = iter([HANG])
    with chat_server(lambda body: next(responses, "B")) as server:
        assert dict(generate(server, REQUESTS[:1], timeout=0.5)) == {0: Reply("B")}
        server.reply = lambda body: HANG
        with pytest.raises(LongficError, match=r"timed out\. Raise `timeout=`"):
            list(generate(server, timeout=0.1, retries=0))


@pytest.mark.parametrize(
    "response", [Response("Slow down.", 429), Response("Slow down.", 429, {"Retry-After": "1"}), gemini("PerMinute")]
)
def test_back_off_outlasts_a_per_minute_limit(waits, response):
    with chat_server(lambda body: response if sum(waits) < 61 else "B") as server:
        assert dict(generate(server)) == dict.fromkeys(range(6), Reply("B"))
    assert sum(waits) < 150


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_retry_after_is_honoured(waits, form):
    headers = {
        "seconds": {"Retry-After": "200"},
        "milliseconds": {"retry-after-ms": "200000"},
        "date": {"Retry-After": formatdate(time.time() + 230, usegmt=True)},
    }[form]
    with chat_server(lambda body: "B" if waits else Response("Slow down.", 429, headers)) as server:
        list(generate(server))
    assert len(waits) == 1 and 200 <= waits[0] <= 280


def test_a_request_keeps_its_place_while_others_get_through_a_rate_limit(monkeypatch):
    with chat_server(
        lambda body: error(429) if prompt(body) == "book0" and len(server.requests) < 16 else "B"
    ) as server:
        model = ServedModel("m", base_url=server.url)
        monkeypatch.setattr("longfic.models.chat.sleep", lambda seconds: list(model.generate(REQUESTS[1:2])))
        assert dict(model.generate(REQUESTS[:1])) == {0: Reply("B")}
