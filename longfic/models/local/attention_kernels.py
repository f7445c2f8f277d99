"""One block of attention, by the fastest kernel that the device has for it.

Queries are (key-value head, query head within it, token, width), and keys and values (key-value head, slot, width).
The tokens stand in the last slots. `visible` is what they see of as many last slots as it has columns; without it,
each sees the slots up to its own.
"""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import linear, scaled_dot_product_attention

from longfic.models.local.kernels import onednn_product, suits_onednn

FEWEST_CELLS = 2**14  # Tokens × slots, below which handing tensors to oneDNN costs more than it saves.
CPU_SCORE_CELLS = 2**20  # Scores at a time: more would leave the processor's cache.
GPU_SCORE_CELLS = 2**27
MASK_CELLS = 2**25
FEWEST_ROWS = 32
CPU_STEP_ROWS = 256  # Not fewer, because oneDNN compiles and keeps a kernel for every shape.


class Kernel(NamedTuple):
    attend: Callable[[Tensor, Tensor, Tensor, Tensor | None], Tensor]
    most_rows: tuple[int, int]  # Tokens in a block, without and with a mask.


def choose_kernel(queries: Tensor, slots: int, scale: float, softcap: float | None, sinks: Tensor | None) -> Kernel:
    groups, share, tokens, _ = queries.shape
    on_cpu = is_cpu(queries)
    onednn = suits_onednn(queries) and tokens * slots >= FEWEST_CELLS
    if onednn or softcap or sinks is not None:
        rows = CPU_STEP_ROWS if on_cpu else max(FEWEST_ROWS, GPU_SCORE_CELLS // (share * slots))
        sinks = None if sinks is None else sinks.view(groups, share)
        return Kernel(partial(_stepwise, onednn_product if onednn else linear, scale, softcap, sinks), (rows, rows))
    if on_cpu:
        return Kernel(partial(_in_two_parts, scale), (tokens, tokens))
    return Kernel(partial(_fused, scale), (tokens, max(FEWEST_ROWS, MASK_CELLS // slots)))


def is_cpu(tensor: Tensor) -> bool:
    return tensor.device.type == "cpu"


def causal(tokens: int, slots: int, device: torch.device) -> Tensor:
    return torch.ones((tokens, slots), dtype=torch.bool, device=device).tril_(slots - tokens)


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
    found = queries.new_empty((*queries.shape[:2], values.shape[-1]))
    # A power of two, for the sake of few shapes.
    step = 1 << max(FEWEST_ROWS, CPU_SCORE_CELLS // keys.shape[1]).bit_length() - 1 if is_cpu(queries) else len(mask)
    for group, start in product(range(len(keys)), range(0, len(mask), step)):
        rows = slice(start, start + step)
        scores = multiply(queries[group, rows], keys[group])
        if softcap:
            scores.tanh_().mul_(softcap)
        scores[:, -mask.shape[1] :] += mask[rows]
        best = None if sinks is None else scores.amax(-1).float()
        weights = torch.softmax(scores, -1, out=scores)
        found[group, rows] = multiply(weights, values[group].T)
        if sinks is not None:  # A sink takes its share of the weight. The best score's weight gives the others' sum.
            total = best - weights.amax(-1).float().log()
            found[group, rows] *= (total - sinks[group].repeat_interleave(tokens)[rows]).sigmoid()[:, None]
    return found.view(len(keys), share, tokens, -1)
