"""The questions and choices that follow one saved state, read many to a pass.

To attention they are one run of tokens after the context, each masked to its ancestors. A recurrent layer can't be
masked, so a model that has any gets branches of equal length as the rows of a batch, each with its parent's state.
Only Qwen 3.5's layers can be: see delta_rule.py.
"""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from transformers.cache_utils import DynamicLayer, LinearAttentionLayer

from longfic.models.local.attention import Branching, branching
from longfic.models.local.buffers import BufferLayer
from longfic.models.local.delta_rule import DeltaTrees
from longfic.models.local.passes import TokenScore, device_of, integers, pass_logits, pass_tokens, token_scores
from longfic.models.local.trie import Node, Target

MOST_TOKENS = 2048  # In the subtrees that are read together. Each token pays for attention over all of them.
MOST_HEIGHT = 256
MOST_ROWS = 24  # Each has a copy of the recurrent state, which is about 0.5% of a model's size.
_CHEAP_TOKENS = 8  # Reading so many tokens again costs less than a state of their own.


def fits(node: Node) -> bool:
    return node.size <= MOST_TOKENS and node.height <= MOST_HEIGHT


def score_subtrees(model: Any, state: Any, nodes: Sequence[Node]) -> Iterator[list[TokenScore]]:
    """Each of the nodes `fits`, and follows `state`. The slots after its own are overwritten."""
    group: list[Node] = []
    size = 0
    for node in nodes:
        if size + node.size > MOST_TOKENS:
            yield from _Subtrees(model, state, group).score()
            group, size = [], 0
        group.append(node)
        size += node.size
    if group:
        yield from _Subtrees(model, state, group).score()


@dataclass
class _Run:
    """Tokens that don't branch, by their places in the walk depth first."""

    places: range
    children: list["_Run"] = field(default_factory=list)
    before: tuple[Any, int] | None = None  # The cache and its row that hold the recurrent state before it.


class _Subtrees:
    def __init__(self, model: Any, state: Any, nodes: Sequence[Node]) -> None:
        self._model, self._state, self._start = model, state, nodes[0].start
        self._recurrent = [n for n, layer in enumerate(state.layers) if isinstance(layer, LinearAttentionLayer)]
        self._delta = DeltaTrees(model, state)
        if self._delta.layers:
            self._recurrent = []
        self._tokens: list[int] = []
        self._depths: list[int] = []
        self._ends: list[int] = []  # A token's descendants are those between it and its end.
        self._targets: defaultdict[int, list[Target]] = defaultdict(list)
        self._roots = [run for node in nodes for run in self._walk(node, [], [])]
        self._slots: list[int] = []  # The places of the tokens read so far.
        self._buffers = [_appendable(layer, len(self._tokens)) for layer in state.layers]

    def score(self) -> Iterator[list[TokenScore]]:
        return self._in_batches() if self._recurrent else self._in_packs()

    def _walk(self, node: Node, lead: list[int], targets: list[Target]) -> list[_Run]:
        """Lay the node out after `lead`, its ancestors' tokens that have no run of their own, with their `targets`."""
        tokens, targets = [*lead, *node.tokens], targets + node.targets
        if self._recurrent and node.children and len(tokens) * (len(node.children) - 1) <= _CHEAP_TOKENS:
            first, *others = node.children
            return self._walk(first, tokens, targets) + [run for each in others for run in self._walk(each, tokens, [])]
        run = _Run(range(len(self._tokens), len(self._tokens) + len(tokens)))
        self._tokens += tokens
        self._depths += range(node.end - len(tokens) - self._start, node.end - self._start)
        self._ends += run.places
        for target in targets:
            self._targets[run.places[target.position - node.end]].append(target)
        run.children = [each for child in node.children for each in self._walk(child, [], [])]
        self._ends[run.places.start : run.places.stop] = [len(self._tokens)] * len(tokens)
        return [run]

    def _in_packs(self) -> Iterator[list[TokenScore]]:
        start, most_logits = 0, pass_logits(self._model)
        while start < len(self._tokens):
            places = range(start, min(len(self._tokens), start + pass_tokens(self._model)))
            start = min([places.stop, *[place for place in places if place in self._targets][most_logits:]])
            with self._delta.reading(self._depths[places.start : start]):
                scores = self._read([range(places.start, start)], self._cache([]))
            yield scores

    def _in_batches(self) -> Iterator[list[TokenScore]]:
        ready: defaultdict[int, list[_Run]] = defaultdict(list)  # By length.
        for run in self._roots:
            run.before = (self._state, 0)
            ready[len(run.places)].append(run)
        while any(ready.values()):
            length = max(ready, key=lambda length: _urgency(ready[length]))
            runs = self._batch(ready[length])
            del ready[length][: len(runs)]
            cache = self._cache([run.before for run in runs])
            with _in_chunks_of(self._model, length) as options:
                scores = self._read([run.places for run in runs], cache, **options)
            for row, run in enumerate(runs):
                run.before = None
                for child in run.children:
                    child.before = (cache, row)
                    ready[len(child.places)].append(child)
            yield scores

    def _batch(self, runs: Sequence[_Run]) -> Sequence[_Run]:
        runs = runs[: max(1, min(MOST_ROWS, pass_tokens(self._model) // len(runs[0].places)))]
        return runs[: max(1, pass_logits(self._model) // max(1, len(self._columns([run.places for run in runs]))))]

    def _columns(self, rows: Sequence[range]) -> list[int]:
        """Where in the rows logits are needed."""
        return sorted({column for row in rows for column, place in enumerate(row) if place in self._targets})

    @torch.inference_mode()
    def _cache(self, befores: Sequence[Any]) -> Any:
        """A cache whose keys and values go to the buffers, with a row of recurrent state from each of `befores`."""
        cache = copy.copy(self._state)
        cache.layers = list(cache.layers)
        for number in self._recurrent:
            cache.layers[number] = _gathered([(each.layers[number], row) for each, row in befores])
        buffers = self._buffers

        def update(keys: Tensor, values: Tensor, layer_idx: int, *_: Any, **__: Any) -> tuple[Tensor, ...]:
            return buffers[layer_idx].update(*(each.transpose(0, 1).flatten(1, 2)[None] for each in (keys, values)))

        cache.update = update
        return cache

    @torch.inference_mode()
    def _read(self, rows: Sequence[range], cache: Any, **options: Any) -> list[TokenScore]:
        model, places, columns = self._model, [place for row in rows for place in row], self._columns(rows)
        self._slots += places
        slots = integers(model, self._slots)
        depths, mine = integers(model, self._depths)[slots], slots[-len(places) :, None]
        with branching(Branching((slots <= mine) & (mine < integers(model, self._ends)[slots]), depths)):
            logits = model(
                input_ids=integers(model, [self._tokens[place] for place in places]).view(len(rows), -1),
                position_ids=depths[-len(places) :].view(len(rows), -1) + self._start,
                cache=cache,
                use_cache=True,
                logits_to_keep=integers(model, columns),
                **options,
            ).logits
        kept = enumerate(row[column] for row in rows for column in columns)
        found = [(number, target) for number, place in kept for target in self._targets.get(place, ())]
        return token_scores(logits.flatten(0, 1), [number for number, _ in found], [target for _, target in found])


def _urgency(runs: Sequence[_Run]) -> tuple[bool, bool, int]:
    """A full batch goes first, to free its states. Then the runs that others wait for, so that batches fill."""
    return len(runs) >= MOST_ROWS, any(run.children for run in runs), len(runs)


@torch.inference_mode()
def _appendable(layer: Any, tokens: int) -> BufferLayer:
    """The layer's keys and values, with room after them. Only a sliding window's, which are few, are copied."""
    if isinstance(layer, BufferLayer):
        return copy.copy(layer)
    buffer = BufferLayer()
    if isinstance(layer, DynamicLayer) and layer.keys is not None:
        buffer.reserve = layer.keys.shape[-2] + tokens
        buffer.update(layer.keys, layer.values)
    return buffer


def _gathered(rows: Sequence[tuple[Any, int]]) -> Any:
    """A recurrent layer's cache with these rows of others."""
    layer = copy.copy(rows[0][0])
    layer.cumulative_length_linear = layer.cumulative_length_linear.clone()
    for name in ("conv_states", "recurrent_states"):
        held = [key for key, state in getattr(layer, name).items() if state is not None]
        gathered = {key: torch.stack([getattr(each, name)[key][row] for each, row in rows]) for key in held}
        setattr(layer, name, getattr(layer, name) | gathered)
    return layer


@contextmanager
def _in_chunks_of(model: Any, length: int) -> Iterator[dict[str, int]]:
    """Scans pad a row to chunks of 64 to 256 tokens. Smaller chunks give the same result with less padding.

    Mamba 2 layers have the size as an attribute, and the gated delta rule takes the keyword that this yields.
    """
    on_cpu = device_of(model).type == "cpu"
    size = length if on_cpu else max(16, 1 << (length - 1).bit_length())  # GPU kernels need a power of two.
    sizes = {module: module.chunk_size for module in model.modules() if hasattr(module, "chunk_size")}
    for module, usual in sizes.items():
        module.chunk_size = min(size, usual)
    try:
        yield {"chunk_size": min(size, 64)} if on_cpu and not sizes else {}
    finally:
        for module, usual in sizes.items():
            module.chunk_size = usual
