"""What the benchmarks of local models share: made-up questions, models of real shapes, and a clock."""

import random
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import torch
import transformers
from lm_eval.api.instance import Instance

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHOICES = 10
STORY = (files("longfic") / "catalog" / "sample" / "story.txt").read_text(encoding="utf-8")
FIRST_NAMES = ("Ada", "Basil", "Cora", "Duncan", "Edith", "Felix", "Greta", "Hugh", "Ivy", "Jasper")
SURNAMES = ("Ashworth", "Bellamy", "Crane", "Dunmore", "Ellery", "Finch", "Garland", "Hale", "Ingram", "Jessop")


def _sizes(width: int, inner: int, layers: int, heads: int, groups: int, head_width: int) -> dict[str, Any]:
    return {
        "hidden_size": width,
        "intermediate_size": inner,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "num_key_value_heads": groups,
        "head_dim": head_width,
    }


# Random weights cost what trained ones do. All have SmolLM2's vocabulary and a window of 256k tokens.
SHAPES: dict[str, tuple[str, dict[str, Any]]] = {
    "tiny-llama": ("llama", _sizes(128, 512, 4, 2, 1, 64)),
    "llama-8b": ("llama", _sizes(4096, 14336, 32, 32, 8, 128)),
    "gemma-3": ("gemma3_text", _sizes(640, 2048, 18, 4, 1, 256) | {"sliding_window": 512}),  # As the 270M model.
    # The layers of the 0.8B model, but 8 of its 24.
    "qwen-3.5": ("qwen3_5_text", _sizes(1024, 3584, 8, 8, 2, 256) | {"linear_num_value_heads": 16}),
    "lfm2": ("lfm2", _sizes(1024, 6656, 8, 16, 8, 64) | {"full_attn_idxs": [2, 5]}),  # Half of the 350M model.
    "falcon-h1": (  # A sixth of the 0.5B model.
        "falcon_h1",
        _sizes(1024, 2048, 6, 8, 2, 64)
        | {"mamba_d_ssm": 1536, "mamba_n_heads": 24, "mamba_d_head": 64, "mamba_d_state": 128, "mamba_chunk_size": 128},
    ),
    # A quarter of the 20B model's width, experts and layers.
    "gpt-oss": ("gpt_oss", _sizes(720, 720, 6, 16, 2, 64) | {"num_local_experts": 8, "sliding_window": 128}),
}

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
    """On a GPU, `work` must wait for its result."""
    cpu, wall = time.process_time(), time.perf_counter()
    result = work()
    return Seconds(time.process_time() - cpu, time.perf_counter() - wall), result


def median(times: Sequence[Seconds]) -> Seconds:
    return sorted(times, key=lambda seconds: seconds.cpu)[len(times) // 2]


def settle() -> None:
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()


def load(name: str, device: str = "cpu", dtype: str = "float32") -> tuple[Any, Any]:
    """A stock model and its tokenizer, by a Hub name, a folder or a key of SHAPES."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOLLM2 if name in SHAPES else name)
    if name not in SHAPES:
        return transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, device_map=device), tokenizer
    kind, sizes = SHAPES[name]
    config = transformers.CONFIG_MAPPING[kind](**sizes, vocab_size=len(tokenizer), max_position_embeddings=2**18)
    torch.manual_seed(0)
    with torch.device(device):
        return transformers.AutoModelForCausalLM.from_config(config, dtype=getattr(torch, dtype)).eval(), tokenizer


def passage(tokenizer: Any, tokens: int, start: int = 0) -> str:
    ids = tokenizer.encode(STORY, add_special_tokens=False, verbose=False)
    return tokenizer.decode((ids * (1 + (start + tokens) // len(ids)))[start : start + tokens])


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
    """Time an lm-eval model. An unrelated request first sets it up, and pushes the last context out of its caches."""

    def scores(some: Sequence[Question]) -> list[float]:
        requests = [Instance("loglikelihood", {}, (text, choice), 0) for text, choices in some for choice in choices]
        return [score for score, _ in model.loglikelihood(requests, disable_tqdm=True)]

    scores([("~ Something else entirely:", [" yes", " no"])])
    return timed(lambda: scores(asked))


@torch.inference_mode()
def plain_score(model: Any, tokenizer: Any, text: str, choice: str) -> float:
    """A choice's log-probability from one ordinary forward pass."""
    ids = tokenizer(text + choice, return_tensors="pt", verbose=False).input_ids.to(model.device)
    count = ids.shape[1] - len(tokenizer.encode(text, verbose=False))
    logits = model(input_ids=ids[:, :-1], use_cache=False, logits_to_keep=count).logits[0]
    return logits.float().log_softmax(-1).gather(1, ids[0, -count:, None]).sum().item()
