"""A long context and ten questions against one plain causal pass, in one run.

    python benchmarks/long_contexts.py [--cases MODEL:TOKENS ...] [--device cuda --dtype bfloat16]

The plain pass reads the context and one question with one choice, whose score is compared with ours. On a CPU it
runs on one thread, and has our linear layers, so that they don't flatter the ratio. Loading is not timed.
"""

import argparse
import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

import torch
from workloads import SHAPES, SMOLLM2, ask, load, median, passage, plain_score, questions, settle, timed

from longfic.harness.model import LongficLM
from longfic.models.local import kernels

CASES = (f"{SMOLLM2}:7658", "tiny-llama:32000")
QUESTIONS = 10


def peak_mib(device: str) -> float:
    if device != "cpu":
        return torch.accelerator.max_memory_allocated() / 2**20
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def compare(name: str, tokens: int, options: argparse.Namespace) -> None:
    """Runs in a process of its own, because a process's peak memory never falls."""
    settle()
    if options.stock_kernels:
        kernels._slow_under_mkl = lambda: False  # type: ignore[assignment]
    model, tokenizer = load(name, options.device, options.dtype)
    ours = LongficLM(model, tokenizer=tokenizer)
    asked = questions([passage(tokenizer, tokens)] * QUESTIONS)
    text, (choice, *_) = asked[0]
    plain_score(model, tokenizer, "Ready?", " yes")
    before = peak_mib(options.device)
    runs = [ask(ours, asked)]
    peak = peak_mib(options.device)
    config = model.config
    cache = 2 * tokens * config.num_hidden_layers * config.num_key_value_heads * config.head_dim * model.dtype.itemsize
    plain_model, _ = load(name, options.device, options.dtype) if options.device == "cpu" else (model, None)
    kernels.use_fast_layers(plain_model)
    floors = [timed(lambda: plain_score(plain_model, tokenizer, text, choice))]
    for _ in range(options.repeats - 1):
        runs.append(ask(ours, asked))
        floors.append(timed(lambda: plain_score(plain_model, tokenizer, text, choice)))
    seconds, floor = (median([seconds for seconds, _ in each]) for each in (runs, floors))
    print(f"{name}, {tokens:,} tokens, {options.dtype} on {options.device}, median of {options.repeats}")
    print(f"  longfic     {seconds}")
    print(f"  plain pass  {floor}; longfic takes {seconds.over(floor)}")
    print(f"  memory      {peak - before:,.0f} MiB more than when loaded; all keys and values are {cache / 2**20:,.0f}")
    print(f"  difference in the log-probability: {abs(runs[0][1][0] - floors[0][1]):.1e}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--cases", nargs="+", default=CASES, help=f"MODEL is a Hub name, a folder, or {', '.join(SHAPES)}"
    )
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--stock-kernels", action="store_true", help="without oneDNN, as on any CPU but AMD's")
    options = parser.parse_args()
    for case in options.cases:
        name, _, tokens = case.rpartition(":")
        # A child that was spawned or forked from here would inherit this process's peak memory.
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as child:
            child.submit(compare, name, int(tokens), options).result()


if __name__ == "__main__":
    main()
