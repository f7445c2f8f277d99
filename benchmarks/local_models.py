"""Speed of the lm-eval model `longfic` against lm-eval's `hf`: the same requests in one run, on one CPU thread.

    python benchmarks/local_models.py [--models NAME ...] [--peer-questions N | --all]

`hf` reads the context again for every choice, so every question costs it the same. By default it is timed on a few
questions and its time is scaled up; `--all` runs it on every one. Loading the weights is not timed.
"""

import argparse
import multiprocessing
import random
import re
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import torch
import transformers
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from longfic.harness.model import LongficLM

MODELS = ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct")
QUESTIONS, CHOICES = 40, 10
CONTEXT = 960  # Leaves room for question and answer in GPT-2's 1,024 tokens.
LONG_CONTEXT = 8000
REPEATS = 3
OWN_CONTEXTS = 5  # These questions share nothing, so more of them would give the same ratio.
STORY = (files("longfic") / "sample" / "story.txt").read_text(encoding="utf-8")
FIRST_NAMES = ("Ada", "Basil", "Cora", "Duncan", "Edith", "Felix", "Greta", "Hugh", "Ivy", "Jasper")
SURNAMES = ("Ashworth", "Bellamy", "Crane", "Dunmore", "Ellery", "Finch", "Garland", "Hale", "Ingram", "Jessop")

Question = tuple[str, list[str]]


@dataclass(frozen=True)
class Seconds:
    cpu: float
    wall: float

    def __mul__(self, factor: float) -> "Seconds":
        return Seconds(self.cpu * factor, self.wall * factor)

    def __str__(self) -> str:
        return f"{self.cpu:.1f} s CPU, {self.wall:.1f} s wall"

    def over(self, other: "Seconds") -> str:
        return f"{self.cpu / other.cpu:.2f}× by CPU time, {self.wall / other.wall:.2f}× by wall time"


def timed(work: Callable[[], Any]) -> tuple[Seconds, Any]:
    cpu, wall = time.process_time(), time.perf_counter()
    result = work()
    return Seconds(time.process_time() - cpu, time.perf_counter() - wall), result


def median(times: Sequence[Seconds]) -> Seconds:
    return sorted(times, key=lambda seconds: seconds.cpu)[len(times) // 2]


def passage(tokenizer: Any, tokens: int, start: int = 0) -> str:
    ids = tokenizer.encode(STORY * 2, add_special_tokens=False, verbose=False)
    return tokenizer.decode(ids[start : start + tokens])


def questions(contexts: Sequence[str], *, long_choices: bool = False) -> list[Question]:
    """A sentence to match to one of ten names or, with `long_choices`, a name to one of ten sentences."""
    draw = random.Random(0)
    sentences = [found for found in re.findall(r"[A-Z][a-z ,]+\.", STORY) if 12 <= len(found.split()) <= 24]
    names = [f"{first} {last}" for first in FIRST_NAMES for last in SURNAMES]
    asked, offered = (names, sentences) if long_choices else (sentences, names)
    return [
        (f"{context}\n\nQuestion: Who is this? {subject}\nAnswer:", [f" {c}" for c in draw.sample(offered, CHOICES)])
        for context, subject in zip(contexts, draw.sample(asked, len(contexts)), strict=True)
    ]


def ask(model: Any, asked: Sequence[Question]) -> tuple[Seconds, list[float]]:
    requests = [Instance("loglikelihood", {}, (text, choice), 0) for text, choices in asked for choice in choices]
    seconds, results = timed(lambda: model.loglikelihood(requests, disable_tqdm=True))
    return seconds, [score for score, _ in results]


def afresh(model: Any, asked: Sequence[Question]) -> tuple[Seconds, list[float]]:
    """An unrelated request first loads the weights, and pushes the last context out of the model's caches."""
    ask(model, [("~ Something else entirely:", [" yes", " no"])])
    return ask(model, asked)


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


def compare(title: str, ours: Any, peer: Any, asked: list[Question], peer_questions: int, repeats: int) -> None:
    tokens, logits = distinct_tokens(peer.tokenizer, asked)
    print(f"  {title}: {len(asked)} questions, {tokens:,} distinct tokens, logits at {logits:,}")
    runs, floors = [], []
    for _ in range(repeats):
        runs.append(afresh(ours, asked))
        # Our own copy of the model, so that its faster linear layers don't flatter the ratio.
        floors.append(timed(lambda: bare_passes(ours._engine.model, tokens, logits))[0])
    seconds, floor = median([seconds for seconds, _ in runs]), median(floors)
    print(f"    longfic      {seconds}" + (f" (median of {repeats})" if repeats > 1 else ""))
    print(f"    bare passes  {floor}; longfic takes {seconds.over(floor)}")
    if subset := asked[:peer_questions]:
        spent, expected = afresh(peer, subset)
        scaled = spent * (len(asked) / len(subset))
        how = "" if subset == asked else f" (scaled from {spent} on the first {len(subset)} of {len(asked)} questions)"
        error = max(abs(a - b) for a, b in zip(runs[0][1], expected, strict=False))
        print(f"    hf           {scaled}{how}")
        print(f"    speed-up     {scaled.over(seconds)}")
        print(f"    largest difference in {len(expected)} log-probabilities: {error:.1e}")


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def long_context(name: str, with_peer: bool) -> str:
    """Runs in a process of its own, because a process's peak memory never falls."""
    settle()
    model = (HFLM if with_peer else LongficLM)(name, device="cpu", dtype="float32")
    asked = questions([passage(model.tokenizer, LONG_CONTEXT)] * QUESTIONS)
    afresh(model, [("Ready?", [" yes"])])
    before = peak_mib()
    seconds, scores = ask(model, [(asked[0][0], asked[0][1][:1])] if with_peer else asked)
    who = "hf, one choice of one question" if with_peer else f"longfic, all {QUESTIONS} questions"
    return f"    {who}: {seconds}, peak {peak_mib():,.0f} MiB ({before:,.0f} once loaded); first score {scores[0]:.5f}"


def settle() -> None:
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--peer-questions", type=int, default=4, help="for the main figure; the others take one")
    parser.add_argument("--all", action="store_true", help="run hf on every question, which takes hours")
    options = parser.parse_args()
    if not 0 <= options.peer_questions <= QUESTIONS:
        parser.error(f"--peer-questions must be from 0 to {QUESTIONS}")
    main_subset = QUESTIONS if options.all else options.peer_questions
    subset = QUESTIONS if options.all else min(1, main_subset)
    settle()
    # A child that was spawned or forked from here would inherit this process's peak memory.
    children = multiprocessing.get_context("forkserver")
    for name in options.models:
        print(f"{name}, float32, one thread, {CHOICES} choices a question")
        ours, peer = (kind(name, device="cpu", dtype="float32") for kind in (LongficLM, HFLM))
        shared = [passage(peer.tokenizer, CONTEXT)] * QUESTIONS
        own = [passage(peer.tokenizer, CONTEXT, 150 * number) for number in range(OWN_CONTEXTS)]
        compare(f"One context of {CONTEXT} tokens", ours, peer, questions(shared), main_subset, REPEATS)
        compare("The same, sentences as choices", ours, peer, questions(shared, long_choices=True), subset, 1)
        compare("Each question its own context", ours, peer, questions(own), subset, 1)
        compare("No context", ours, peer, questions([""] * QUESTIONS), main_subset, REPEATS)
        if (ours.max_length or sys.maxsize) > LONG_CONTEXT + 100:
            print(f"  One context of {LONG_CONTEXT:,} tokens")
            for with_peer in (False, True)[: 1 + bool(subset)]:
                with ProcessPoolExecutor(1, children) as child:
                    print(child.submit(long_context, name, with_peer).result())


if __name__ == "__main__":
    main()
