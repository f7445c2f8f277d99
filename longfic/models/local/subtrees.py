"""The questions and choices that follow one saved state, packed many to a pass.

They are one run of tokens, depth first, in which attention and recurrent layers give each token only its ancestors.
"""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicLayer

from longfic.models.local import scans
from longfic.models.local.attention import Branching, branching
from longfic.models.local.buffers import BufferLayer
from longfic.models.local.passes import TokenScore, integers, pass_logits, pass_tokens, token_scores
from longfic.models.local.token_tree import TokenTree
from longfic.models.local.trie import Node, Target

MOST_TOKENS = 2048  # In the subtrees that are read together. Each token pays for attention over all of them.
MOST_HEIGHT = 256


def fits(node: Node) -> bool:
    return node.size <= MOST_TOKENS and node.height <= MOST_HEIGHT


def score_subtrees(model: Any, state: Any, nodes: Sequence[Node]) -> Iterator[list[TokenScore]]:
    """Each of the nodes `fits`, and follows `state`. The slots after its own are overwritten."""
    subtrees = _Subtrees(model, state)
    for node in nodes:
        if len(subtrees.tokens) + node.size > MOST_TOKENS:
            yield from subtrees.score(node.start)
            subtrees = _Subtrees(model, state)
        subtrees.add(node, 0)
    if nodes:
        yield from subtrees.score(nodes[0].start)


class _Subtrees:
    def __init__(self, model: Any, state: Any) -> None:
        self._model, self._state = model, state
        self.tokens: list[int] = []
        self._depths: list[int] = []
        self._ends: list[int] = []  # A token's descendants are those between it and its end.
        self._targets: defaultdict[int, list[Target]] = defaultdict(list)  # By the place of the token before.

    def add(self, node: Node, depth: int) -> None:
        for target in node.targets:
            self._targets[len(self.tokens) + target.position - node.start].append(target)
        self._depths += range(depth, depth + len(node.tokens))
        self._ends += [len(self.tokens) + node.size] * len(node.tokens)
        self.tokens += node.tokens
        for child in node.children:
            self.add(child, depth + len(node.tokens))

    def score(self, root: int) -> Iterator[list[TokenScore]]:
        """`root` is the position of the first token."""
        cache, tree, start, most_logits = self._cache(), None, 0, pass_logits(self._model)
        while start < len(self.tokens):
            end = min(len(self.tokens), start + pass_tokens(self._model))
            wanted = [place for place in range(start, end) if place in self._targets]
            end, wanted = min([end, *wanted[most_logits:]]), wanted[:most_logits]
            tree = TokenTree(self._state, self._depths[start:end], partial(integers, self._model), tree)
            with scans.over(self._model, tree):
                logits = self._read(root, start, end, wanted, cache)
            found = [(row, target) for row, place in enumerate(wanted) for target in self._targets[place]]
            yield token_scores(logits, [row for row, _ in found], [target for _, target in found])
            start = end

    @torch.inference_mode()
    def _cache(self) -> Any:
        """The state's cache, but new keys and values go to buffers that are dropped afterwards."""
        cache = copy.copy(self._state)
        buffers = [_appendable(layer, len(self.tokens)) for layer in cache.layers]
        cache.update = lambda keys, values, layer_idx, *_, **__: buffers[layer_idx].update(keys, values)
        return cache

    @torch.inference_mode()
    def _read(self, root: int, start: int, end: int, wanted: Sequence[int], cache: Any) -> Tensor:
        model = self._model
        places, depths, ends = (integers(model, each[:end]) for each in (range(end), self._depths, self._ends))
        with branching(Branching((places <= places[start:, None]) & (places[start:, None] < ends), depths)):
            return model(
                input_ids=integers(model, self.tokens[start:end])[None],
                position_ids=root + depths[None, start:],
                cache=cache,
                use_cache=True,
                logits_to_keep=integers(model, wanted) - start,
            ).logits[0]


def _appendable(layer: Any, tokens: int) -> BufferLayer:
    """The layer's keys and values, with room after them. Only a sliding window's, which are few, are copied."""
    if isinstance(layer, BufferLayer):
        return copy.copy(layer)
    buffer = BufferLayer()
    if isinstance(layer, DynamicLayer) and layer.keys is not None:
        buffer.reserve = layer.keys.shape[-2] + tokens
        buffer.update(layer.keys, layer.values)
    return buffer
