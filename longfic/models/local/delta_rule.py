"""Qwen 3.5's linear attention over a tree of tokens, so that its questions are packed like any others.

Within a chunk, the gated delta rule is a triangular system: a token's update depends on those before it. With
"before" read as "ancestor of", it holds for a tree, and no branch needs a state of its own.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus

from longfic.models.local.passes import integers

BLOCK = 64  # Tokens in one system, beside their ancestors.
_CLASSES = ("Qwen3_5GatedDeltaNet", "Qwen3_5MoeGatedDeltaNet")


class _Tree(NamedTuple):
    """Indices into the open path and then the pass's tokens."""

    windows: Tensor  # Token, tap of the convolution. Negative ones lie before the tree.
    blocks: Tensor  # Block, member.
    ancestors: Tensor  # Block, member, member. Each is its own too.
    places: Tensor  # Of the pass's tokens, among all blocks' members.
    path: Tensor  # To the last token.


class DeltaTrees:
    """Reads a tree that follows `state`, depth first, in as many passes as it takes."""

    def __init__(self, model: Any, state: Any) -> None:
        self._model, self._state = model, state
        self.layers = [module for module in model.modules() if type(module).__name__ in _CLASSES]
        if any(module.conv1d.weight.is_meta for module in self.layers):  # Only their own `forward` fetches it.
            self.layers = []
        self._open: dict[int, Tensor] = {}  # By layer: what it made of the tokens on the path to the last one read.
        self._height = 0

    @contextmanager
    def reading(self, depths: Sequence[int]) -> Iterator[None]:
        """For one pass over tokens at these depths."""
        tree = self._tree([*range(self._height), *depths]) if self.layers else None
        usual = [vars(module).get("forward") for module in self.layers]
        for module in self.layers:
            module.forward = partial(self._forward, module, tree)
        try:
            yield
        finally:
            for module, forward in zip(self.layers, usual, strict=True):
                del module.forward
                if forward:
                    module.forward = forward
        self._height = depths[-1] + 1

    def _tree(self, depths: Sequence[int]) -> _Tree:
        taps = self.layers[0].conv1d.weight.shape[-1]
        path: list[int] = []
        windows, blocks, places = [], [], []
        ends = [len(depths)] * len(depths)
        for token, depth in enumerate(depths):
            for closed in path[depth:]:
                ends[closed] = token
            path[depth:] = [token]
            windows.append([*range(-taps, 0), *path[-taps:]][-taps:])
            if token >= self._height:
                if (token - self._height) % BLOCK == 0:
                    blocks.append(path[:-1])
                places.append((len(blocks) - 1, len(blocks[-1])))
                blocks[-1].append(token)
        width, tensor = max(map(len, blocks)), partial(integers, self._model)
        members = tensor([block + block[-1:] * (width - len(block)) for block in blocks])
        ancestors = (members[:, None] <= members[..., None]) & (members[..., None] < tensor(ends)[members][:, None])
        flat = tensor([block * width + place for block, place in places])
        return _Tree(tensor(windows), members, ancestors.tril_(), flat, tensor(path))

    def _forward(self, module: Any, tree: _Tree, hidden_states: Tensor, **_: Any) -> Tensor:
        hidden, number = hidden_states[0], module.layer_idx
        tree, before = _Tree(*(each.to(hidden.device) for each in tree)), self._state.layers[number]
        inputs = torch.cat([part(hidden) for part in (module.in_proj_qkv, module.in_proj_b, module.in_proj_a)], 1)
        inputs = torch.cat([self._open.get(number, inputs[:0]), inputs])
        self._open[number] = inputs[tree.path]
        mixed, strength, decay = inputs.split([module.conv_dim, module.num_v_heads, module.num_v_heads], 1)
        history = torch.cat([mixed, before.conv_states[0][0].T]).float()
        mixed = sum(
            history[taps] * weight for taps, weight in zip(tree.windows.T, module.conv1d.weight[:, 0].T, strict=True)
        )
        query, key, value = torch.nn.functional.silu(mixed).split([module.key_dim, module.key_dim, module.value_dim], 1)
        query, key = (_unit_heads(each, module.num_k_heads, module.num_v_heads) for each in (query, key))
        found = _delta_rule(
            query * module.head_k_dim**-0.5,
            key,
            value.unflatten(1, (module.num_v_heads, -1)).transpose(0, 1),
            strength.float().sigmoid().T,
            (-module.A_log.float().exp() * softplus(decay.float() + module.dt_bias)).T,
            before.recurrent_states[0][0].float(),
            tree,
        )
        gate = module.in_proj_z(hidden).view(-1, module.head_v_dim)
        return module.out_proj(module.norm(found.to(hidden.dtype).reshape(gate.shape), gate).view(1, len(hidden), -1))


def _unit_heads(vectors: Tensor, heads: int, wanted: int) -> Tensor:
    vectors = vectors.unflatten(1, (heads, -1)).transpose(0, 1)
    return (vectors * (vectors.square().sum(-1, keepdim=True) + 1e-6).rsqrt()).repeat_interleave(wanted // heads, 0)


def _delta_rule(
    query: Tensor, key: Tensor, value: Tensor, strength: Tensor, log_decay: Tensor, state: Tensor, tree: _Tree
) -> Tensor:
    """The inputs are by head and token, and the result is by token and head."""
    asked, recalled = ((each @ state)[:, tree.blocks] for each in (query, key))
    query, key, value = (each[:, tree.blocks] for each in (query, key, value))
    strength = strength[:, tree.blocks, None]
    since_state = tree.ancestors.float() @ log_decay[:, tree.blocks, None]
    between = (since_state - since_state.mT).masked_fill_(~tree.ancestors, -torch.inf).exp_()
    left = since_state.exp()
    updates = torch.linalg.solve_triangular(
        (key @ key.mT).mul_(between).mul_(strength),
        value.addcmul_(left, recalled, value=-1).mul_(strength),
        upper=False,
        unitriangular=True,
    )
    found = ((query @ key.mT).mul_(between) @ updates).addcmul_(left, asked)
    return found.flatten(1, 2).transpose(0, 1)[tree.places]
