"""A key-value cache that grows in place. Transformers' own copies the whole book at every pass."""

from typing import Any

import torch
from transformers.cache_utils import DynamicLayer, LinearAttentionAndFullAttentionLayer

_SLACK = 1024  # Slots beyond the request, so that the next question on the same book fits too.


class BufferLayer(DynamicLayer):
    """Slots below `length` are in use. Lowering `length` forgets tokens; `reserve` is the size to grow to."""

    def __init__(self) -> None:
        super().__init__()
        self.buffers: list[torch.Tensor] = []
        self.length = 0
        self.reserve = 0

    def update(self, keys: torch.Tensor, values: torch.Tensor, *args: Any, **kwargs: Any) -> tuple[torch.Tensor, ...]:
        start, end = self.length, self.length + keys.shape[-2]
        if not self.buffers or end > self.buffers[0].shape[-2]:
            slots = (self.reserve if end <= self.reserve else end + end // 4) + _SLACK
            grown = [new.new_empty((*new.shape[:-2], slots, new.shape[-1])) for new in (keys, values)]
            for old, new in zip(self.buffers, grown, strict=False):
                new[..., :start, :] = old[..., :start, :]
            self.buffers = grown
        for buffer, new in zip(self.buffers, (keys, values), strict=True):
            buffer[..., start:end, :] = new
        self.length, self.is_initialized = end, True
        self.keys, self.values = (buffer[..., :end, :] for buffer in self.buffers)
        return self.keys, self.values

    def get_seq_length(self) -> int:
        return self.length

    def move(self, slots: torch.Tensor, start: int) -> None:
        for buffer in self.buffers:
            buffer[..., start : start + len(slots), :] = buffer[..., slots.to(buffer.device), :]


class HybridBufferLayer(BufferLayer, LinearAttentionAndFullAttentionLayer):
    """For a layer that has attention and a recurrent state side by side, as Falcon-H1's have."""


BUFFERED = {DynamicLayer: BufferLayer, LinearAttentionAndFullAttentionLayer: HybridBufferLayer}
