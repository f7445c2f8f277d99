"""The attention that takes the place of a model's own, and needs a mask only where requests branch.

A pass appends its tokens to the cache, and each sees all the slots up to its own. Those that `branching` describes
see only their ancestors.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface

from longfic.models.local.attention_kernels import causal, choose_kernel

NAME = "longfic"
BAND_ROWS = 256  # Queries at a time under a sliding window. More would each pay for keys that only the others see.


@dataclass(frozen=True)
class Branching:
    """What a pass's last tokens see of the cache's last slots. They see all the earlier slots."""

    visible: Tensor  # Token, slot.
    depths: Tensor | None = None  # For sliding windows: each slot's position, counted from the first one's.


@dataclass(frozen=True)
class _Window:
    """What a layer gets instead of a mask: how many positions a token sees, with its own. None is all."""

    size: int | None


_branching: ContextVar[Branching | None] = ContextVar("branching", default=None)


@contextmanager
def branching(branches: Branching | None) -> Iterator[None]:
    token = _branching.set(branches)
    try:
        yield
    finally:
        _branching.reset(token)


def dense_mask(tokens: int, slots: int, branches: Branching | None, dtype: torch.dtype, device: torch.device) -> Tensor:
    """The same as an additive mask, for a model whose attention cannot be replaced."""
    visible = causal(tokens, slots, device)
    if branches:
        rows, columns = branches.visible.shape
        visible[-rows:, -columns:] = branches.visible
    mask = torch.full(visible.shape, torch.finfo(dtype).min, dtype=dtype, device=device)
    return mask.masked_fill_(visible, 0)[None, None]


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: _Window,
    scaling: float | None = None,
    softcap: float | None = None,
    s_aux: Tensor | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    (_, heads, tokens, width), (_, groups, slots, _) = query.shape, key.shape
    queries = query.view(groups, heads // groups, tokens, width)
    kernel = choose_kernel(queries, slots, width**-0.5 if scaling is None else scaling, softcap, s_aux)
    output = query.new_empty((tokens, heads, value.shape[-1]))
    cached = slots - tokens
    for rows, first, visible in _blocks(tokens, cached, attention_mask.size, kernel.most_rows, query.device):
        seen = slice(first, cached + rows.stop)
        found = kernel.attend(queries[:, :, rows], key[0, :, seen], value[0, :, seen], visible)
        output[rows] = found.flatten(0, 1).transpose(0, 1)
    return output[None], None


def _blocks(
    tokens: int, cached: int, window: int | None, most_rows: tuple[int, int], device: torch.device
) -> Iterator[tuple[slice, int, Tensor | None]]:
    """Runs of tokens, each with the first slot that it sees, and a mask over its last slots unless it is causal."""
    branches = _branching.get()
    plain = tokens - (len(branches.visible) if branches else 0)
    most_causal, most_masked = most_rows
    if window is None or cached + plain <= window:
        for rows in _runs(0, plain, most_causal):
            yield rows, 0, None
    else:
        for rows in _runs(0, plain, min(most_masked, max(BAND_ROWS, window // 4))):
            first, count = max(0, cached + rows.start - window + 1), rows.stop - rows.start
            band = causal(count, cached + rows.stop - first, device).triu_(cached + rows.start - first - window + 1)
            yield rows, first, band
    if branches is None:
        return
    visible, common = branches.visible.to(device), cached + tokens - branches.visible.shape[1]
    for rows in _runs(plain, tokens, most_masked):
        own = visible[rows.start - plain : rows.stop - plain, : cached + rows.stop - common]
        if window is None:
            yield rows, 0, own
            continue
        assert branches.depths is not None
        near = min(common, window - 1)
        depths = torch.cat([torch.arange(-near, 0, device=device), branches.depths[: own.shape[1]].to(device)])
        in_window = depths[-len(own) :, None] - depths < window
        in_window[:, near:] &= own
        yield rows, common - near, in_window


def _runs(start: int, stop: int, most: int) -> Iterator[slice]:
    return (slice(first, min(first + most, stop)) for first in range(start, stop, most))


AttentionInterface.register(NAME, _attend)
AttentionMaskInterface.register(NAME, lambda local_size=None, **_: _Window(local_size))
