"""Recurrent layers over a tree of tokens, so that a hybrid's questions are packed like any others.

A layer's convolution and scan say how a token depends on those before it. With "before" read as "ancestor of", they
hold for a tree, and no branch needs a copy of the state. Transformers has each as a function in the model's module.
These take their place during `over`, and at any other time the usual ones run.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import silu, softplus
from transformers.activations import ACT2FN

from longfic.models.local.token_tree import Blocks, TokenTree

_tree: ContextVar[TokenTree | None] = ContextVar("tree", default=None)


@contextmanager
def over(model: Any, tree: TokenTree) -> Iterator[None]:
    functions = vars(sys.modules[type(model.base_model).__module__])
    for name, ours in _STEPS.items():
        if name in functions and not hasattr(functions[name], "for_trees"):
            functions[name] = _either(functions[name], ours)
    token = _tree.set(tree)
    try:
        yield
    finally:
        _tree.reset(token)


def _either(usual: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(usual)
    def step(*arguments: Any, **keywords: Any) -> Any:
        tree = _tree.get()
        return ours(tree, *arguments, **keywords) if tree else usual(*arguments, **keywords)

    vars(step)["for_trees"] = ours
    return step


def _convolution(
    tree: TokenTree, layer: Any, inputs: Tensor, cache: Any, number: int, activation: str | None = None, **_: Any
) -> Tensor:
    tree.layer = number  # It comes before the layer's scan.
    (tokens,) = tree.with_path("convolution", inputs[0].T)
    earlier = tree.state.layers[number].conv_states[0][0].T
    history = torch.cat([tokens, earlier])  # So -1 is the token before the tree.
    parents = torch.cat([tree.parents, torch.arange(-len(earlier) - 1, -1).to(tree.parents)]).to(inputs.device)
    taps = torch.arange(tree.first, len(tokens), device=inputs.device)
    found = tokens.new_zeros((len(taps), tokens.shape[1]))
    for weight in layer.weight[:, 0].T.flip(0).float().contiguous():
        found.addcmul_(history[taps], weight)
        taps = parents[taps]
    if layer.bias is not None:
        found += layer.bias
    return (ACT2FN[activation](found) if activation else found).to(inputs.dtype).T[None]


def _delta_rule(
    tree: TokenTree,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    g: Tensor,
    beta: Tensor,
    initial_state: Tensor,
    **_: Any,
) -> tuple[Tensor, Tensor]:
    """Qwen 3.5's gated delta rule. In a block, the tokens' updates are the solution of a triangular system."""
    blocks, dtype = _blocks(tree, query), query.dtype
    inputs = tree.with_path("scan", query[0], key[0], value[0], g[0, ..., None], beta[0, ..., None])
    query, key, value, log_decay, strength = (each.transpose(0, 1) for each in inputs)
    query, key = (each * (each.square().sum(-1, keepdim=True) + 1e-6).rsqrt() for each in (query, key))
    query = query.repeat_interleave(len(value) // len(key), 0) * key.shape[-1] ** -0.5
    key = key.repeat_interleave(len(value) // len(key), 0)
    asked, recalled = (each @ initial_state[0].float() for each in (query, key))
    query, key, value, strength, asked, recalled = (
        each[:, blocks.members] for each in (query, key, value, strength, asked, recalled)
    )
    left, between = _decays(log_decay, blocks)
    updates = torch.linalg.solve_triangular(
        (key @ key.mT).mul_(between).mul_(strength),
        value.addcmul_(left, recalled, value=-1).mul_(strength),
        upper=False,
        unitriangular=True,
    )
    found = ((query @ key.mT).mul_(between) @ updates).addcmul_(left, asked)
    return _by_token(found, blocks).to(dtype)[None], initial_state


def _mamba_2(
    tree: TokenTree, layer: Any, inputs: Tensor, keys: Tensor, queries: Tensor, steps: Tensor, *_: Any, **__: Any
) -> Tensor:
    blocks, share = _blocks(tree, inputs), layer.num_heads // layer.n_groups
    values, keys, queries, steps = tree.with_path("scan", inputs[0], keys[0], queries[0], steps[0])
    values = values.unflatten(1, (layer.num_heads, -1)).transpose(0, 1)
    keys, queries = (each.unflatten(1, (layer.n_groups, -1)).transpose(0, 1) for each in (keys, queries))
    steps = softplus(steps + layer.dt_bias).clamp(*layer.time_step_limit).T[..., None]
    left, between = _decays(-layer.A_log.float().exp()[:, None, None] * steps, blocks)
    asked = queries.repeat_interleave(share, 0) @ tree.state.layers[tree.layer].recurrent_states[0][0].float().mT
    between *= (queries[:, blocks.members] @ keys[:, blocks.members].mT).repeat_interleave(share, 0)
    found = (between @ (values * steps)[:, blocks.members]).addcmul_(left, asked[:, blocks.members])
    return _by_token(found, blocks).addcmul_(values[:, tree.first :].transpose(0, 1), layer.D[:, None]).flatten(1)[None]


def _mamba(
    tree: TokenTree,
    layer: Any,
    inputs: Tensor,
    steps: Tensor,
    keys: Tensor,
    queries: Tensor,
    gate: Tensor,
    *_: Any,
    **__: Any,
) -> Tensor:
    """Each number of its state decays at its own rate, so it goes depth by depth."""
    values, steps, keys, queries = tree.with_path("scan", inputs[0].T, steps[0].T, keys[0], queries[0])
    steps = softplus(steps if layer.dt_proj.bias is None else steps + layer.dt_proj.bias)
    rates, found = -layer.A_log.float().exp(), values * layer.D
    states = tree.state.layers[tree.layer].recurrent_states[0].float()
    for level in tree.levels:
        tokens, parents = (each.to(inputs.device) for each in level)
        step = steps[tokens, :, None]
        states = (
            (step * rates).exp_().mul_(states[parents]).addcmul_(step * values[tokens, :, None], keys[tokens, None])
        )
        found[tokens] += (states @ queries[tokens, :, None])[..., 0]
    return found[tree.first :].T[None] * silu(gate)


def _blocks(tree: TokenTree, beside: Tensor) -> Blocks:
    return Blocks(*(each.to(beside.device) for each in tree.blocks))


def _decays(log_decay: Tensor, blocks: Blocks) -> tuple[Tensor, Tensor]:
    """By head, block and member: what is left there of the root's state, and of each ancestor's update."""
    since_root = blocks.ancestors.float() @ log_decay[:, blocks.members]
    return since_root.exp(), (since_root - since_root.mT).masked_fill_(~blocks.ancestors, -torch.inf).exp_()


def _by_token(found: Tensor, blocks: Blocks) -> Tensor:
    return found.flatten(1, 2).transpose(0, 1)[blocks.places]


_STEPS: dict[str, Callable[..., Any]] = {
    "causal_conv1d_forward": _convolution,
    "torch_chunk_gated_delta_rule": _delta_rule,
    "torch_recurrent_gated_delta_rule": _delta_rule,
    "mamba2_scan_forward": _mamba_2,
    "mamba_scan_forward": _mamba,
}
