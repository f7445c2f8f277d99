"""One block of attention, by the fastest kernel that the device has for it.

Queries are (key-value head, query head within it, token, width), and keys and values (key-value head, slot, width).
The tokens stand in the last slots. `visible` is what they see of as many last slots as it has columns; without it,
each sees the slots up to its own.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import linear, scaled_dot_product_attention

from longfic.models.local.kernels import onednn_product, suits_onednn

FEWEST_CELLS = 2**14  # Tokens × slots, below which handing tensors to oneDNN costs more than it saves.
MASK_CELLS = 2**25
FEWEST_ROWS = 32

Attend = Callable[[Tensor, Tensor, Tensor, Tensor | None], Tensor]


class Tile(NamedTuple):
    """What is worked on at a time where attention goes step by step."""

    tokens: int
    slots: int
    scores: int


CPU_TILE = Tile(256, 512, 2**18)  # More scores would leave the processor's cache.
GPU_TILE = Tile(1024, 8192, 2**26)


class Kernel(NamedTuple):
    attend: Attend
    most_rows: tuple[int, int]  # Tokens in a block, without and with a mask.


def choose_kernel(queries: Tensor, slots: int, scale: float, softcap: float | None, sinks: Tensor | None) -> Kernel:
    groups, share, tokens, _ = queries.shape
    on_cpu = is_cpu(queries)
    # Widening all the keys and values pays only where many tokens share it.
    onednn = suits_onednn(queries, widened=tokens >= FEWEST_ROWS) and tokens * slots >= FEWEST_CELLS
    if onednn or softcap or sinks is not None:
        tile, sinks = CPU_TILE if on_cpu else GPU_TILE, None if sinks is None else sinks.view(groups, share)
        stepwise = partial(_stepwise, onednn_product if onednn else linear, tile, scale, softcap, sinks)
        return Kernel(partial(_widened, stepwise) if onednn else stepwise, (tile.tokens, tile.tokens))
    if on_cpu:
        return Kernel(partial(_in_two_parts, scale), (tokens, tokens))
    return Kernel(partial(_fused, scale), (tokens, max(FEWEST_ROWS, MASK_CELLS // slots)))


def is_cpu(tensor: Tensor) -> bool:
    return tensor.device.type == "cpu"


def causal(tokens: int, slots: int, device: torch.device) -> Tensor:
    return torch.ones((tokens, slots), dtype=torch.bool, device=device).tril_(slots - tokens)


def _widened(attend: Attend, queries: Tensor, keys: Tensor, values: Tensor, visible: Tensor | None) -> Tensor:
    """In float32, which is more exact than half precision and, through oneDNN, faster than torch's kernel for that."""
    return attend(queries.float(), keys.float(), values.float(), visible).to(queries.dtype)


def _fused(scale: float, queries: Tensor, keys: Tensor, values: Tensor, visible: Tensor | None) -> Tensor:
    """Flash attention where it is causal, and the memory-efficient kernel under a mask."""
    _, share, tokens, _ = queries.shape
    if visible is None:
        mask = causal_lower_right(1, 1)  # Given the real sizes, it would allocate a tensor of that shape.
        mask.seq_len_q, mask.seq_len_kv = tokens, keys.shape[1]
    else:
        mask = torch.cat([visible.new_ones((tokens, keys.shape[1] - visible.shape[1])), visible], 1)
    # Views, since with `enable_gqa` a mask would fall back to a kernel that holds every score.
    keys, values = (each[:, None].expand(-1, share, -1, -1) for each in (keys, values))
    return scaled_dot_product_attention(queries, keys, values, mask, scale=scale)


def _in_two_parts(scale: float, queries: Tensor, keys: Tensor, values: Tensor, visible: Tensor | None) -> Tensor:
    """The CPU's flash attention over the slots that all tokens see, and over the rest, joined by their weights."""
    groups, share, tokens, width = queries.shape
    if values.shape[-1] != width:  # Latent attention, which that kernel doesn't take.
        return _fused(scale, queries, keys, values, visible)
    flash = partial(torch.ops.aten._scaled_dot_product_flash_attention_for_cpu, scale=scale)
    common = keys.shape[1] - (tokens if visible is None else visible.shape[1])
    mask = None if visible is None else queries.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)
    rest = (each[:, None, common:].expand(-1, share, -1, -1) for each in (keys, values))
    late, late_weight = flash(queries, *rest, is_causal=visible is None, attn_mask=mask)
    if not common:
        return late
    early, early_weight = flash(queries.reshape(groups, 1, -1, width), keys[:, None, :common], values[:, None, :common])
    early_share = (early_weight.reshape(late_weight.shape) - late_weight).sigmoid_()[..., None]
    return late.lerp_(early.reshape(late.shape), early_share.to(late.dtype))


def _stepwise(
    multiply: Callable[[Tensor, Tensor], Tensor],
    tile: Tile,
    scale: float,
    softcap: float | None,
    sinks: Tensor | None,
    queries: Tensor,
    keys: Tensor,
    values: Tensor,
    visible: Tensor | None,
) -> Tensor:
    """Scores, softmax and sum as steps of their own. Only so can scores be capped (Gemma 2) or sunk (gpt-oss)."""
    _, share, tokens, width = queries.shape
    hidden = ~(causal(tokens, tokens, queries.device) if visible is None else visible)
    mask = queries.new_zeros(hidden.shape).masked_fill_(hidden, -torch.inf)
    mask, queries = mask.repeat(share, 1), (queries * (scale / (softcap or 1))).reshape(len(keys), -1, width)
    slots = keys.shape[1]
    edges = [*range(0, slots - mask.shape[1] + 1, tile.slots), slots]  # Only the last part is masked.
    found = queries.new_zeros((*queries.shape[:2], values.shape[-1]), dtype=torch.float32)
    # The logarithm of the weight so far. A sink is a slot whose value is zero.
    total = found[..., 0] - torch.inf if sinks is None else sinks.float().repeat_interleave(tokens, 1)
    for group, (start, end) in product(range(len(keys)), pairwise(edges)):
        step = max(FEWEST_ROWS, tile.scores // max(tile.slots, end - start))
        for rows in (slice(first, first + step) for first in range(0, len(mask), step)):
            scores = multiply(queries[group, rows], keys[group, start:end])
            if softcap:
                scores.tanh_().mul_(softcap)
            if end == slots:
                scores[:, -mask.shape[1] :] += mask[rows]
            best = scores.amax(-1).float()
            torch.softmax(scores, -1, out=scores)
            weight = best - scores.amax(-1).float().log()
            part = multiply(scores, values[group, start:end].T).float()
            found[group, rows].lerp_(part, (weight - total[group, rows]).sigmoid_()[:, None])
            total[group, rows] = total[group, rows].logaddexp(weight)
    return found.to(queries.dtype).view(len(keys), share, tokens, -1)
