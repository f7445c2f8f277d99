import base64
import logging
import signal
import subprocess
import sys
import threading
import traceback

import pytest

from longfic.errors import LongficError
from longfic.models.protocols import ContextTooLong, GenerationRequest, Reply, Scorer
from longfic.models.served import ServedModel
from tests.chat_server import HANG, Response, chat_server, completion, error, prompt

KEY = "sk-test-0123456789abcdef"
REQUEST = GenerationRequest("A book. ", "Who?", 8, ("\n",))


def ask(server, request=REQUEST, **settings):
    ((_, reply),) = ServedModel("m", **{"base_url": server.url, **settings}).generate([request])
    return reply


def test_the_request_and_nothing_before_it(monkeypatch):
    with chat_server(lambda body: " Anna\nMore.") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/chat/completions/")
        model = ServedModel("m", thinking_tokens=50, window=1000, revision="q4")
        assert model.identity == {
            "model": "openai:m",
            "revision": "q4",
            "base_url": server.url,
            "thinking_tokens": "50",
        }
        assert model.window == 850
        assert "estimate" in model.tokenizer.name
        assert not isinstance(model, Scorer)
        assert list(model.generate([])) == server.requests == []
        assert list(model.generate([REQUEST])) == [(0, Reply("Anna"))]
    messages = [{"role": "user", "content": "A book. Who?"}]
    assert server.requests == [{"model": "m", "messages": messages, "max_tokens": 58, "temperature": 0}]


@pytest.mark.parametrize(
    ("response", "reply"),
    [
        (completion("<think>a\nb</think>\n\nB\nMore"), Reply("B", "ok", "a\nb")),
        (completion("a\nb</think>B"), Reply("B", "ok", "a\nb")),
        (completion("\n\nB", reasoning_content="a\nb"), Reply("B", "ok", "a\nb")),
        (completion("B", reasoning="hm"), Reply("B", "ok", "hm")),
        (
            completion(
                [{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "B"}]
            ),
            Reply("B", "ok", "hm"),
        ),
        (completion("<think>A\nor", "length"), Reply("", "cut_off", "A\nor")),
        (completion("A\nor", "length"), Reply("", "cut_off", "A\nor")),
        (completion(None, "length", reasoning="hm"), Reply("", "cut_off", "hm")),
        (completion("<think></think>It is", "length"), Reply("It is", "cut_off")),
        (completion("<think>hm</think>B\nAnd so", "length"), Reply("B", "ok", "hm")),
        (completion("<|channel>thought\nA\n<channel|>B<turn|>"), Reply("B", "ok", "A")),
        (completion("<think>A or"), Reply("", "cut_off", "A or")),
        (error(400, "Could not finish the message because max_tokens was reached."), Reply("", "cut_off")),
        (completion("B", "eos_token"), Reply("B")),
        (completion("B", None), Reply("B")),
        (completion(None), Reply("")),
        (Response({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}), Reply("", "refused")),
        (completion("It wa", "RECITATION"), Reply("It wa", "refused")),
        (completion(None, refusal="No."), Reply("No.", "refused")),
        (completion(None, "content_filter"), Reply("", "refused")),
        (Response({"choices": [{"finish_reason": "content_filter"}]}), Reply("", "refused")),
        (error(400, "Filtered.", code="content_filter"), Reply("", "refused")),
    ],
)
def test_replies_of_a_reasoning_model(response, reply):
    with chat_server(lambda body: response) as server:
        assert ask(server, thinking_tokens=100) == reply


def test_a_hosted_model_that_rejects_parameters(capsys):
    def reply(body):
        rejected = [name for name in ("max_tokens", "temperature", "stop") if name in body]
        return error(400, f"Unsupported parameter: '{rejected[0]}'.") if rejected else "B\nMore"

    with chat_server(reply) as server:
        replies = dict(ServedModel("m", base_url=server.url, thinking_tokens=100).generate([REQUEST] * 5))
    assert replies == dict.fromkeys(range(5), Reply("B"))
    assert [body.get("max_completion_tokens") for body in server.requests] == [None] + [108] * 6
    assert capsys.readouterr().err.count("may differ from run to run") == 1


@pytest.mark.parametrize(
    "response",
    [
        error(400, "The maximum context length is 4096 tokens, but you sent 9000.", code="context_length_exceeded"),
        Response({"object": "error", "message": "Over the maximum model length of 4096: 9000"}, 400),
        error(400, "request exceeds the available context size", n_prompt_tokens=9000, n_ctx=4096),
        error(400, "prompt is too long: 9000 tokens > 4096 maximum"),
        Response({"detail": "The prompt has 9000 tokens, but the model takes at most 4096 (`--max-model-len`)."}, 400),
        error(200, "9000 tokens exceed the context window of 4096"),
        error(500, "9000 tokens exceed the context window of 4096"),
    ],
)
def test_context_length_errors_keep_the_numbers(response):
    with chat_server(lambda body: response) as server, pytest.raises(ContextTooLong, match="`context=`") as caught:
        ask(server)
    assert "4096" in str(caught.value)
    assert "9000" in str(caught.value)


def test_a_known_window_refuses_before_anything_is_spent():
    long = GenerationRequest("word " * 800, "Who?", 8)
    with chat_server(lambda body: "B") as server, pytest.raises(ContextTooLong, match="1,009 tokens"):
        list(ServedModel("m", base_url=server.url, window=1000).generate([REQUEST, long]))
    assert server.requests == []


def test_what_is_missing_is_named(monkeypatch):
    monkeypatch.setattr("openai.OpenAI", lambda **settings: pytest.fail("No client may be made."))
    with pytest.raises(LongficError, match="Set OPENAI_API_KEY"):
        list(ServedModel("m").generate([REQUEST]))
    monkeypatch.setenv("OPENAI_API_KEY", "two\nlines")
    with pytest.raises(LongficError, match="line break"):
        list(ServedModel("m").generate([REQUEST]))
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(LongficError, match=r"pip install '\.\[api\]'"):
        list(ServedModel("m").generate([REQUEST]))


@pytest.mark.parametrize(
    "setting",
    [{"concurrency": 0}, {"thinking_tokens": -1}, {"timeout": float("nan")}, {"retries": -1}, {"window": 50}],
)
def test_bad_settings(setting):
    with pytest.raises(LongficError, match=next(iter(setting))):
        ServedModel("m", **setting)


@pytest.mark.parametrize(
    "url", ["", "127.0.0.1:80", "http://me:secret/x@127.0.0.1", "http://me:12/secret@127.0.0.1", "http://[secret"]
)
def test_a_bad_url_is_not_repeated(url):
    with pytest.raises(LongficError, match="must look like") as caught:
        ServedModel("m", base_url=url)
    assert "secret" not in str(caught.value)


def test_an_empty_variable_does_not_mean_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "")
    with pytest.raises(LongficError, match="must look like"):
        ServedModel("m")


def test_pinned_settings_reach_the_same_server_without_the_environment(monkeypatch):
    with chat_server(lambda body: "B") as server, monkeypatch.context() as client:
        client.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:p%40ss%2F:w@") + "?token=a%26b")
        model = ServedModel("m")
        client.undo()
        worker = ServedModel("m", **model.pinned())
        assert worker.identity == model.identity
        assert dict(model.generate([REQUEST])) == dict(worker.generate([REQUEST])) == {0: Reply("B")}
    assert server.paths == ["/v1/chat/completions?token=a%26b"] * 2
    assert server.headers[0]["Authorization"] == server.headers[1]["Authorization"]


@pytest.mark.parametrize("status", [200, 400, 401, 403, 500, "reply"])
def test_credentials_stay_hidden_from_a_server_that_echoes_them(monkeypatch, caplog, capsys, status):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    basic = base64.b64encode(b"me:p@ssw0rd").decode()
    secrets = [KEY, "p@ssw0rd", "p%40ssw0rd", basic, "t0ken-in-query"]
    echo = " ".join(secrets)
    response = completion(echo, reasoning=echo) if status == "reply" else Response(echo, status, {"x-request-id": KEY})
    with chat_server(lambda body: response) as server:
        url = server.url.replace("//", "//me:p%40ssw0rd@") + "?token=t0ken-in-query"
        model = ServedModel("m", base_url=url, retries=0)
        try:
            outcome = list(model.generate([REQUEST]))
        except LongficError as failure:
            outcome = traceback.format_exception(failure)
    assert server.headers[0].get_all("Authorization") == [f"Basic {basic}"]
    assert set(server.paths) == {"/v1/chat/completions?token=t0ken-in-query"}
    assert "HTTP Request" in caplog.text
    shown = f"{outcome} {model.identity} {vars(model)} {caplog.text} {capsys.readouterr()}"
    assert [secret for secret in secrets if secret in shown] == []


def test_the_key_is_sent_and_a_placeholder_changes_no_answer(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything\n")
    with chat_server(lambda body: "She would do anything.") as server:
        assert ask(server).text == "She would do anything."
    assert server.headers[0]["Authorization"] == "Bearer anything"


def test_concurrency_is_reached_and_bounded():
    together = threading.Barrier(3, timeout=20)

    def reply(body):
        together.wait()
        return prompt(body)

    requests = [GenerationRequest("", str(number), 8) for number in range(12)]
    with chat_server(reply) as server:
        replies = dict(ServedModel("m", base_url=server.url, concurrency=3).generate(requests))
    assert server.peak == 3
    assert replies == {number: Reply(str(number)) for number in range(12)}


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_does_not_wait_for_the_server():
    program = (
        "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from longfic.models.protocols import GenerationRequest\n"
        "from longfic.models.served import ServedModel\n"
        "list(ServedModel('m', base_url=sys.argv[1]).generate([GenerationRequest('', 'Who?', 8)] * 9))"
    )
    asked = threading.Event()
    with chat_server(lambda body: asked.set() or HANG) as server:
        process = subprocess.Popen([sys.executable, "-c", program, server.url], stderr=subprocess.PIPE)
        try:
            assert asked.wait(60)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=20)[1]
        finally:
            process.kill()
