"""Every path against plain forward passes, on every architecture that is said to take it."""

import random
from array import array
from functools import cache
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from longfic.models.local import architectures, attention, attention_kernels, kernels, passes, subtrees, token_tree
from longfic.models.local.engine import READERS, Engine
from longfic.models.local.tokens import Job, Pair, Tokens
from tests.tiny_models import DEVICE, VOCABULARY, plain_greedy, plain_score, tiny_model

LONGROPE = {"rope_type": "longrope", "rope_theta": 1e4, "short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
DYNAMIC = {"rope_type": "dynamic", "rope_theta": 1e4, "factor": 2.0}
SHARED_KEYS = {"num_hidden_layers": 4, "num_kv_shared_layers": 2}
SOMETIMES_SLIDING = ("mistral", "ministral", "ministral3", "mixtral", "phi3", "phimoe", "starcoder2")
CASES = [
    *((kind, {"sliding_window": None} if kind == "mistral" else {}, "packed") for kind in sorted(architectures.PACKED)),
    *((kind, {}, "batched") for kind in sorted(architectures.FORKED - architectures.OWN_ATTENTION)),
    *((kind, {}, "forked") for kind in sorted(architectures.FORKED & architectures.OWN_ATTENTION)),
    ("llama", {"rope_parameters": DYNAMIC}, "packed"),
    *((kind, {"sliding_window": 8}, "batched") for kind in SOMETIMES_SLIDING),
    ("qwen2", {"use_sliding_window": True, "sliding_window": 8, "max_window_layers": 1}, "batched"),
    ("qwen3_5_text", {"linear_num_value_heads": 4, "linear_value_head_dim": 4}, "batched"),
    ("mamba2", {"n_groups": 2}, "batched"),
    ("falcon", {"alibi": True}, "forked"),
    ("gemma4_text", SHARED_KEYS | {"layer_types": ["sliding_attention", "full_attention"] * 2}, "batched"),
    ("phi3", {"rope_parameters": LONGROPE, "original_max_position_embeddings": 24}, "whole"),
    ("bamba", {}, "whole"),
    ("openai-gpt", {}, "whole"),
    ("t5", {"decoder_start_token_id": 0}, "seq2seq"),
    ("bart", {}, "seq2seq"),
]


@pytest.fixture(autouse=True, scope="module")
def small_passes():
    """So that tiny requests span several passes, outgrow the cache and go through the fast kernels."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.backends.cudnn, "allow_tf32", False)
        patch.setattr(passes, "CPU_TOKENS", 16)
        patch.setattr(passes, "GPU_TOKENS", 16)
        patch.setattr(passes, "LOGIT_CELLS", 5 * VOCABULARY)
        patch.setattr("longfic.models.local.buffers._SLACK", 0)
        patch.setattr(kernels, "_slow_under_mkl", lambda: True)
        patch.setattr(kernels, "FEWEST_WEIGHTS", 0)
        patch.setattr(attention_kernels, "CPU_TILE", attention_kernels.Tile(9, 12, 200))
        patch.setattr(token_tree, "BLOCK", 4)
        patch.setattr(attention, "BAND_ROWS", 5)
        for name, value in {"FEWEST_CELLS": 100, "FEWEST_ROWS": 3, "MASK_CELLS": 200}.items():
            patch.setattr(attention_kernels, name, value)
        patch.setattr(subtrees, "MOST_TOKENS", 24)
        yield


def engine_and_reference(kind, **options):
    model = tiny_model(kind, **options).to(DEVICE)
    checkpoint = SimpleNamespace(
        name=kind, config=model.config, tokenizer=SimpleNamespace(model_max_length=None), weights=lambda *_: model
    )
    return Engine(checkpoint, "float32", DEVICE), tiny_model(kind, **options)


def check_scores(engine, reference, pairs):
    results = list(engine.score(pairs))
    assert sorted(index for index, _ in results) == list(range(len(pairs)))
    for index, (score, _) in results:
        expected = plain_score(reference, pairs[index].prompt.after(0), pairs[index].continuation)
        assert score == pytest.approx(expected, abs=3e-4)


def check_replies(engine, reference, prompts, budget=3):
    replies = dict(engine.generate([Job(prompt, budget, lambda tokens: False) for prompt in prompts]))
    assert replies == {index: plain_greedy(reference, p.after(0), budget) for index, p in enumerate(prompts)}


def random_tokens(count, seed):
    return tuple(random.Random(seed).choices(range(4, VOCABULARY), k=count))


@pytest.mark.parametrize(("kind", "options", "path"), CASES, ids=[f"{kind}-{path}" for kind, _, path in CASES])
def test_scores_and_replies_equal_plain_forward_passes(kind, options, path):
    engine, reference = engine_and_reference(kind, **options)
    book = array("i", random_tokens(37, "book"))
    prompts = [Tokens(book, random_tokens(4, "a")), Tokens(book, random_tokens(9, "b")), Tokens.of([5, 6])]
    assert engine.path == path
    check_scores(engine, reference, [Pair(prompt, random_tokens(n, n)) for prompt in prompts for n in (1, 3, 4)])
    check_replies(engine, reference, prompts)


def test_tiny_models_hear_the_start_of_the_context():
    """Otherwise the tests above would pass with a state that forgets."""
    for kind in ("gpt2", "llama", *architectures.RECURRENT):
        model, rest = tiny_model(kind), random_tokens(24, "rest")
        one, other = (plain_score(model, random_tokens(16, seed) + rest, (7, 8)) for seed in "ab")
        assert abs(one - other) > 1e-3, kind


shared_engines = cache(engine_and_reference)
few = st.lists(st.integers(4, 6), max_size=6).map(tuple)  # Three tokens, so that prefixes coincide.
BOOKS = [array("i", tokens) for tokens in ([], [4, 5] * 3, [4, 5] * 11, [4, 5] * 9 + [6])]
prompts = st.builds(Tokens, st.sampled_from(BOOKS), few).filter(len)


@pytest.mark.parametrize(
    "kind", ["llama", "xglm", "gemma2", "gemma3_text", "qwen3_5_text", "falcon_h1", "mamba", "bloom"]
)
@settings(max_examples=25)
@given(
    pairs=st.lists(st.builds(Pair, prompts, few.filter(len)), min_size=1, max_size=8),
    asked=st.lists(prompts, max_size=3),
)
def test_any_requests_after_any_others(kind, pairs, asked):
    engine, reference = shared_engines(kind)
    check_scores(engine, reference, pairs)
    check_replies(engine, reference, asked, budget=2)


@pytest.mark.parametrize("kind", ["gpt2", "gemma2", "mamba"])
def test_a_caller_may_use_the_model_between_results(kind):
    engine, reference = engine_and_reference(kind)
    pairs = [Pair(Tokens.of(random_tokens(20, "book") + random_tokens(9, n)), (7, 8)) for n in range(4)]
    for index, (score, _) in engine.score(pairs):
        assert score == pytest.approx(plain_score(reference, pairs[index].prompt.tail, (7, 8)), abs=3e-4)
        check_scores(engine, reference, [Pair(Tokens.of(random_tokens(30, index)), (9,))])


@pytest.mark.parametrize("kind", ["gpt2", "gemma2", "mamba"])
def test_an_interrupted_pass_spoils_nothing(kind):
    engine, reference = engine_and_reference(kind)
    one, other = ([Pair(Tokens(array("i", random_tokens(20, seed)), (5,)), (7, 8))] for seed in "ab")
    check_scores(engine, reference, one)

    def interrupt(*_):
        raise KeyboardInterrupt

    with engine.model.register_forward_hook(interrupt), pytest.raises(KeyboardInterrupt):
        list(engine.score(other))
    check_scores(engine, reference, one)


def test_a_listed_architecture_that_disagrees_falls_back(monkeypatch, capsys):
    monkeypatch.setattr(architectures, "PACKED", {"mpt"})  # Its ALiBi ignores position ids.
    engine, _ = engine_and_reference("mpt")
    assert engine.path == "forked"
    assert "each takes its own pass" in capsys.readouterr().err
    monkeypatch.setitem(READERS, "forked", READERS["packed"])
    engine, reference = engine_and_reference("mpt")
    assert engine.path == "whole"
    assert "reads the whole context again" in capsys.readouterr().err
    check_scores(engine, reference, [Pair(Tokens.of(random_tokens(20, "book")), (7, 8))])


def test_greedy_means_every_token_is_the_likeliest():
    engine, reference = engine_and_reference("llama")
    prompt = Tokens.of(random_tokens(9, "a"))
    best = tuple(plain_greedy(reference, prompt.tail, 3))
    pairs = [Pair(prompt, best), Pair(prompt, (*best[:2], best[2] ^ 1)), Pair(prompt, (best[0] ^ 1, *best[1:]))]
    assert {index: greedy for index, (_, greedy) in engine.score(pairs)} == {0: True, 1: False, 2: False}


def test_running_out_of_memory_is_explained():
    engine, _ = engine_and_reference("gpt2")

    def fail(*_):
        raise torch.OutOfMemoryError

    engine.model.register_forward_hook(fail)
    with pytest.raises(ValueError, match="ran out of memory"):
        list(engine.score([Pair(Tokens.of([4]), (5,))]))
