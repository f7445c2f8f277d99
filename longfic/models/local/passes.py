"""What every way of running a model shares: the size of a pass, and reading answers off its logits."""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import torch

from longfic.models.local import attention
from longfic.models.local.tokens import Job, Pair
from longfic.models.local.trie import Target

CPU_TOKENS = 512  # Longer passes are no faster on a CPU.
GPU_TOKENS = 4096
MASK_CELLS = 2**25  # Queries × keys, and
LOGIT_CELLS = 2**25  # positions × vocabulary, in one pass: 128 MiB each in float32.
_FEWEST_TOKENS = 32

TokenScore = tuple[int, float, bool]  # A pair's index, one token's log-probability, and whether greedy picks it.


class Reader(Protocol):
    def score(self, pairs: Sequence[Pair]) -> Iterator[list[TokenScore]]:
        """Yield, pass by pass, a score for every token of every continuation."""

    def generate(self, jobs: Sequence[Job]) -> Iterator[tuple[int, list[int]]]: ...


def pass_tokens(model: Any, cached: int = 0) -> int:
    """How many tokens one pass may read after `cached` others. Those count only if the model needs a dense mask."""
    most = CPU_TOKENS if device_of(model).type == "cpu" else GPU_TOKENS
    return min(most, max(_FEWEST_TOKENS, MASK_CELLS // (cached + most))) if needs_mask(model) else most


def device_of(model: Any) -> torch.device:
    """Where its inputs go. Weights that accelerate has offloaded lie on no device."""
    if model.device.type != "meta":
        return model.device
    return torch.device(model.get_input_embeddings()._hf_hook.execution_device)


def needs_mask(model: Any) -> bool:
    return model.config.get_text_config(decoder=True)._attn_implementation != attention.NAME


def pass_logits(model: Any) -> int:
    """At how many positions one pass may compute logits."""
    return max(1, LOGIT_CELLS // model.config.get_text_config(decoder=True).vocab_size)


def integers(model: Any, values: Sequence[Any]) -> torch.Tensor:
    return torch.tensor(list(values), dtype=torch.long, device=device_of(model))


def token_scores(logits: torch.Tensor, rows: Sequence[int], targets: Sequence[Target]) -> list[TokenScore]:
    """Score each target on its row of `logits`."""
    if not targets:
        return []
    tokens = [target.token for target in targets]
    scores = logits.log_softmax(-1, dtype=torch.float32)[list(rows), tokens].tolist()
    best = logits.argmax(-1).tolist()
    return [
        (target.pair, score, best[row] == target.token)
        for target, row, score in zip(targets, rows, scores, strict=True)
    ]
