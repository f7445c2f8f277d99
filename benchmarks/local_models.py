"""Many questions on a short context: longfic against the bare passes and lm-eval's `hf`, in one run on one CPU thread.

    python benchmarks/local_models.py [--models NAME ...] [--peer-questions N | --all]

`hf` reads the context again for every choice, so every question costs it the same. By default it is timed on one
question and its time is scaled up; `--all` runs it on every one. Loading the weights is not timed.
"""

import argparse
from collections.abc import Sequence
from typing import Any

import torch
from lm_eval.models.huggingface import HFLM
from workloads import CHOICES, SHAPES, SMOLLM2, Question, ask, load, median, passage, questions, settle, timed

from longfic.harness.model import LongficLM
from longfic.models.local.kernels import use_fast_layers

MODELS = (SMOLLM2, "gemma-3", "gpt-oss", "qwen-3.5")
QUESTIONS = 40
CONTEXT = 960  # Leaves room for question and answer in GPT-2's 1,024 tokens.


def distinct_tokens(tokenizer: Any, asked: Sequence[Question]) -> tuple[int, int]:
    """The nodes in the trie of all that must be read, and those whose logits are needed. Shares no code with ours."""
    nodes: dict[tuple[int, int], int] = {}
    scored = set()
    for text, choices in asked:
        prompt = len(tokenizer.encode(text))
        for choice in choices:
            node = -1
            for length, token in enumerate(tokenizer.encode(text + choice)[:-1], 1):
                node = nodes.setdefault((node, token), len(nodes))
                if length >= prompt:
                    scored.add(node)
    return len(nodes), len(scored)


@torch.inference_mode()
def bare_passes(model: Any, tokens: int, logits: int) -> None:
    """That many tokens and logits in plain causal passes of one context's length: no cache, mask or tokeniser."""
    for start in range(0, tokens, CONTEXT):
        size = min(CONTEXT, tokens - start)
        rows = (start + size) * logits // tokens - start * logits // tokens
        model(input_ids=torch.arange(size)[None], use_cache=False, logits_to_keep=max(1, rows))


def compare(name: str, peer_questions: int, repeats: int, long_choices: bool) -> None:
    model, tokenizer = load(name)
    ours = LongficLM(model, tokenizer=tokenizer)
    asked = questions([passage(tokenizer, CONTEXT)] * QUESTIONS, long_choices=long_choices)
    tokens, logits = distinct_tokens(tokenizer, asked)
    print(f"{name}: {tokens:,} distinct tokens, logits at {logits:,}")
    subset = asked[:peer_questions]
    spent, expected = ask(HFLM(model, tokenizer=tokenizer, backend="causal"), subset) if subset else (None, [])
    floor_model, _ = load(name)
    use_fast_layers(floor_model)  # So that our faster linear layers don't flatter the ratio.
    runs, floors = [], []
    for _ in range(repeats):
        runs.append(ask(ours, asked))
        floors.append(timed(lambda: bare_passes(floor_model, tokens, logits))[0])
    seconds, floor = median([seconds for seconds, _ in runs]), median(floors)
    print(f"  longfic      {seconds} (median of {repeats})")
    print(f"  bare passes  {floor}; longfic takes {seconds.over(floor)}")
    if spent:
        scaled = spent * (len(asked) / len(subset))
        error = max(abs(a - b) for a, b in zip(runs[0][1], expected, strict=False))
        print(f"  hf           {scaled} (from {len(subset)} of the questions); {scaled.over(seconds)}")
        print(f"  largest difference in {len(expected)} log-probabilities: {error:.1e}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--models", nargs="+", default=MODELS, help=f"Hub names, folders, or {', '.join(SHAPES)}")
    parser.add_argument("--peer-questions", type=int, default=1)
    parser.add_argument("--all", action="store_true", help="run hf on every question, which takes hours")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--sentences", action="store_true", help="sentences as choices, instead of names")
    options = parser.parse_args()
    if not 0 <= options.peer_questions <= QUESTIONS or options.repeats < 1:
        parser.error(f"--peer-questions must be from 0 to {QUESTIONS}, and --repeats 1 or more")
    settle()
    print(f"float32, one thread, {QUESTIONS} questions with {CHOICES} choices on one context of {CONTEXT} tokens")
    for name in options.models:
        compare(name, QUESTIONS if options.all else options.peer_questions, options.repeats, options.sentences)


if __name__ == "__main__":
    main()
