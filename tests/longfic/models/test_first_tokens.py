"""Choices scored by the first token. The replies are shaped as vLLM's; test_llama_cpp.py has a real server."""

import pytest

import longfic
from longfic.errors import ContextTooLong, LongficError
from tests.chat_server import Response, chat_server, error
from tests.tiny_models import plain_score, save_tiny, tiny_model, tiny_tokenizer


def top(tokens, prompt_tokens=None):
    choice = {"text": "x", "finish_reason": "length", "logprobs": tokens and {"top_logprobs": [tokens]}}
    return Response({"choices": [choice], "usage": prompt_tokens and {"prompt_tokens": prompt_tokens}})


def run(model="openai:base", **keywords):
    keywords = {"books": "sample", "context": "head:100", "limit": 3, "answer_by": "first-token"} | keywords
    return longfic.run("gandalf", "Desc2Name", model=model, **keywords)


def test_the_likeliest_letter_is_the_answer_whatever_comes_first(tmp_path):
    replies = [
        top({"\n": -0.1, " C": -3.0, " a": -1.0, " K": -1.5, " B": -4.0, "C": -9.0}, 200),
        top({"▁J": -2.0, "A": -2.5}),
        top({" The": -0.1}, 200),
    ]
    with chat_server(lambda body: replies[len(server.requests) - 1]) as server:
        cost = run(base_url=server.url, dry_run=True)
        result = run(base_url=server.url, concurrency=1, out=tmp_path)
        assert run(base_url=server.url, out=tmp_path).scores == result.scores
    assert server.paths == ["/v1/completions"] * 3 and cost.output_tokens == 3
    assert [record["prediction"] for record in result.records] == [2, 9, -1]
    assert list(result.records[0]["requests"][0]["logprobs"]) == [None, -4.0, -3.0, *[None] * 7]
    assert (result.counts["unparseable"], result.counts["unverified"], result.usage["prompt_tokens"]) == (1, 1, 400)
    assert "prompt:first-token-" in result.signature
    for body in server.requests:
        assert body.keys() == {"model", "prompt", "max_tokens", "temperature", "logprobs"} and body["max_tokens"] == 1
        assert body["prompt"].startswith(longfic.read_book("sample").text[:200]) and "\nJ. " in body["prompt"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (top(None), r"gives no log-probabilities\. Leave .* a letter instead\.$"),
        (error(404, "Not Found"), "HTTP 404"),
        (error(400, "Requested sample logprobs of 20, which is greater than max allowed: 5"), "max allowed: 5"),
    ],
)
def test_a_server_that_cannot_do_it_stops_the_run(reply, message):
    with chat_server(lambda body: reply) as server, pytest.raises(LongficError, match=message):
        run(base_url=server.url)


def test_the_standard_evaluation_names_the_way_and_a_dry_run_the_length(longfic_command):
    with chat_server(lambda body: top({" A": -1.0})) as server:
        flags = ["standard", "--model", "openai:base", "--base-url", server.url, "--books", "sample"]
        flags += ["--answer-by", "first-token"]
        assert "\nStandard  8k " in longfic_command(*flags, "--dry-run").out
        out = longfic_command(*flags).out
    assert "by first token" in out and out.endswith("prompt:first-token\n")


def test_a_cut_prompt_is_noticed():
    with chat_server(lambda body: top({" A": -1.0}, 1024)) as server, pytest.raises(ContextTooLong, match="has cut"):
        run(base_url=server.url, context="full")


def test_a_base_model_asked_to_chat_is_told_the_way():
    refusal = error(400, "You must provide a chat template if the tokenizer does not define one.")
    with chat_server(lambda body: refusal) as server:
        for way in (None, "likelihood"):
            with pytest.raises(LongficError, match="first-token"):
                run(base_url=server.url, answer_by=way)


def test_a_local_model_scores_the_same_letters_after_the_same_prompt(tmp_path):
    options = {"max_position_embeddings": 2048}
    result = run(f"hf:{save_tiny(tmp_path, **options)}", limit=1, context="none")
    with chat_server(lambda body: top({" A": -1.0})) as server:
        run(base_url=server.url, limit=1, context="none")
    encode, model = tiny_tokenizer().encode, tiny_model("llama", **options)
    expected = [plain_score(model, encode(server.requests[0]["prompt"]), encode(f" {each}")) for each in "ABCDEFGHIJ"]
    assert result.records[0]["requests"][0]["logprobs"] == pytest.approx(expected, abs=1e-4)
