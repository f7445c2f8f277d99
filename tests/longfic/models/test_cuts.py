"""A server's count of tokens: what it shows was read, and what it cost."""

from types import SimpleNamespace

import pytest

from longfic.models.protocols import ContextTooLong, GenerationRequest, Usage
from longfic.models.served import ServedModel
from tests.chat_server import chat_server, completion, prompt

ENGLISH = "The miller counted his sacks again. "  # 6 words, and 9 tokens by the estimate.
CHINESE = "磨坊主又数了一遍粮。"
WORDS = SimpleNamespace(name="words", count=lambda text: len(text.split()))


def ask(count, context, questions=("Who?",), **settings):
    with chat_server(lambda body: completion("B", prompt_tokens=count(prompt(body)))) as server:
        model = ServedModel("m", base_url=server.url, concurrency=1, **settings)
        replies = [reply for _, reply in model.generate([GenerationRequest(context, each, 8) for each in questions])]
    return replies, server.requests


def english(text):
    return len(text.split()) * 4 // 3 + 20


def chinese(text):
    return len(text) * 3 // 5 + 20


def ollama(count):
    return lambda text: count(text) if count(text) < 4096 else 2051


@pytest.mark.parametrize("settings", [{}, {"window": 131_072}])
@pytest.mark.parametrize(
    ("context", "count"),
    [
        (ENGLISH * 10_000, ollama(english)),
        (ENGLISH * 515, ollama(english)),
        (CHINESE * 690, ollama(chinese)),
        (ENGLISH * 540, lambda text: min(english(text), 4096)),
        (ENGLISH * 540, lambda text: min(english(text), 4096 - 8)),
        (CHINESE * 720, lambda text: min(chinese(text), 4095)),
        (CHINESE * 300, lambda text: min(len(text) * 2, 4096)),
        (ENGLISH * 540, lambda text: 25),
    ],
    ids=["novel", "just over", "Chinese", "5% cut", "room for the reply", "Chinese 5%", "over the estimate", "dropped"],
)
def test_a_cut_stops_the_run(context, count, settings):
    with pytest.raises(ContextTooLong, match=r"The server counted .* so it has cut the prompt"):
        ask(count, context, ("Who?", "Why?"), **settings)


def test_a_tokenizer_makes_the_bound_tight():
    with pytest.raises(ContextTooLong, match=r"5,500 tokens in a prompt of about 6,001.*words isn't its tokenizer"):
        ask(lambda text: 5500, ENGLISH * 1000, tokenizer=WORDS)
    ((reply,), _) = ask(lambda text: WORDS.count(text) + 20, ENGLISH * 1000, tokenizer=WORDS)
    assert reply.usage == Usage(6021)


@pytest.mark.parametrize(
    ("context", "count"),
    [
        (ENGLISH * 900, english),
        (CHINESE * 900, chinese),
        (ENGLISH.replace(" ", " " * 30) * 900, english),
        ("", english),
    ],
    ids=["English", "Chinese", "white space", "no book"],
)
def test_an_economical_tokenizer_is_no_cut(context, count):
    replies, requests = ask(count, context, ("Who?", "Why?"))
    assert [reply.unverified for reply in replies] == [False, False] and len(requests) == 2


def test_a_count_that_is_round_by_chance_costs_one_request():
    replies, requests = ask(english, ENGLISH * 509, ("Who is he?",) * 3)
    assert [reply.usage.prompt_tokens for reply in replies] == [4096] * 3 and len(requests) == 4


@pytest.mark.parametrize("counted", [None, 0])
def test_a_server_without_a_count_is_unverified(counted):
    ((reply,), _) = ask(lambda text: counted, ENGLISH * 900)
    assert (reply.text, reply.usage, reply.unverified) == ("B", None, True)


def test_a_server_that_counts_only_what_it_had_not_cached():
    counts = iter([7220, 9, 9])
    replies, _ = ask(lambda text: next(counts), ENGLISH * 900, ("Who?", "Why?", "How?"))
    assert [reply.unverified for reply in replies] == [False, True, True]


def test_a_long_question_that_is_cut_after_a_short_one():
    with pytest.raises(ContextTooLong):
        ask(lambda text: min(english(text), 1500), "", ("Who?", ENGLISH * 900))


@pytest.mark.parametrize(
    ("counted", "usage"),
    [
        (7300, {"prompt_tokens_details": {"cached_tokens": 7000}, "completion_tokens": 50, "total_tokens": 7350}),
        (7300, {"prompt_cache_hit_tokens": 7000, "completion_tokens": 50}),
        (7300, {"cache_read_input_tokens": 7000, "prompt_tokens_details": None, "completion_tokens": 50}),
        (300, {"cache_read_input_tokens": 7000, "completion_tokens": 50}),
        (20, {"cache_read_input_tokens": 7000, "cache_creation_input_tokens": 280, "completion_tokens": 50}),
        (7300, {"prompt_tokens_details": {"cached_tokens": 7000}, "completion_tokens": 1, "total_tokens": 7350}),
    ],
    ids=["OpenAI", "DeepSeek", "gateway", "cache left out", "cache written", "Gemini"],
)
def test_usage_in_each_dialect(counted, usage):
    with chat_server(lambda body: completion("B", prompt_tokens=counted, usage=usage)) as server:
        ((_, reply),) = ServedModel("m", base_url=server.url).generate([GenerationRequest(ENGLISH * 900, "Who?", 8)])
    assert reply.usage == Usage(7300, 7000, 50)
