"""The paths for models whose cache can't be cut back to a fork, so that each fork saves a copy of it.

`ForkedReader` reads one branch a pass, and the model makes its own masks and positions, so that ALiBi works too.
`BatchedReader` reads contexts so, and their questions and choices together.
"""

import copy
import sys
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from transformers.cache_utils import DynamicCache, DynamicLayer

from longfic.models.local import subtrees
from longfic.models.local.architectures import RECURRENT, RESTARTING_SCAN
from longfic.models.local.buffers import BUFFERED
from longfic.models.local.passes import TokenScore, integers, pass_logits, pass_tokens, token_scores
from longfic.models.local.tokens import Job, Pair
from longfic.models.local.trie import Branch, Node, branches, depth_first, reading, tree


class _SteppingCache(DynamicCache):
    """Makes Mamba layers continue from their state.

    Given several tokens, transformers' Mamba scan starts from zero and silently forgets the cached state. The
    layers step from that state only for tokens whose states the cache asks for, so this one asks for all.
    """

    def get_recurrent_states_to_keep(self, layer_idx: int | None = None) -> int:
        return sys.maxsize


class ForkedReader:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._kind = model.config.model_type
        self._kept: tuple[array[int], Any] | None = None  # The last shared context, and the state after it.

    def score(self, pairs: Sequence[Pair]) -> Iterator[list[TokenScore]]:
        roots, most_rows = tree(branches(pairs)), pass_logits(self._model)
        reserve = max(root.height for root in roots) + subtrees.MOST_TOKENS
        waiting: list[tuple[Node, Any]] = [(root, None) for root in reversed(roots)]
        while waiting:
            node, state = waiting.pop()
            wanted = sorted({target.position for target in node.targets})
            if node.start:
                start, state = node.start, _fork(state)
            else:
                start, state = self._resume(node, min([node.end, *wanted]), reserve)
            for first, end in self._passes(node, start, set(wanted[most_rows::most_rows])):
                tokens, targets = node.between(first, end)
                rows = {position: row for row, position in enumerate(dict.fromkeys(t.position for t in targets))}
                logits, state = self._forward(tokens, state, [position - first for position in rows])
                self._keep(node, end, state)
                yield token_scores(logits, [rows[target.position] for target in targets], targets)
            waiting += [(child, state) for child in reversed(node.children) if not self._is_batched(child)]
            yield from subtrees.score_subtrees(self._model, state, list(filter(self._is_batched, node.children)))

    def generate(self, jobs: Sequence[Job]) -> Iterator[tuple[int, list[int]]]:
        for index in depth_first([job.prompt for job in jobs]):
            job = jobs[index]
            branch = Branch(0, job.prompt.after(0), job.prompt.head)
            start, state = self._resume(branch, branch.end - 1, branch.end + job.budget)
            for first, end in self._passes(branch, start, set()):
                rows = [end - first - 1] if end == branch.end else []
                logits, state = self._forward(branch.tokens[first:end], state, rows)
                self._keep(branch, end, state)
            reply = [int(logits[0].argmax())]
            while not job.over(reply):
                logits, state = self._forward(reply[-1:], state, [0])
                reply.append(int(logits[0].argmax()))
            yield index, reply

    def _is_batched(self, node: Node) -> bool:
        return False

    def _resume(self, branch: Branch, latest: int, reserve: int) -> tuple[int, Any]:
        """Where to start a branch that grows from the root, and the state there."""
        if self._kept and len(self._kept[0]) <= latest and branch.tokens[: len(self._kept[0])] == self._kept[0]:
            return len(self._kept[0]), _fork(self._kept[1])
        self._kept = None
        if self._kind == "rwkv":  # Makes its own state, a list of tensors.
            return 0, None
        cache = (_SteppingCache if self._kind in RESTARTING_SCAN else DynamicCache)(config=self._model.config)
        for place, layer in enumerate(cache.layers):
            if type(layer) in BUFFERED:
                cache.layers[place] = BUFFERED[type(layer)]()
                cache.layers[place].reserve = reserve
        return 0, cache

    def _passes(self, branch: Branch, start: int, stops: set[int]) -> Iterator[tuple[int, int]]:
        if self._kept and start < len(self._kept[0]):  # Its slots are about to be overwritten.
            self._kept = None
        with reading(branch.end - start) as advance:
            for stop in sorted({*stops, min(len(branch.head), branch.end), branch.end}):
                while start < stop:
                    end = min(stop, start + pass_tokens(self._model, 0 if self._kind in RECURRENT else start))
                    yield start, end
                    advance(end - start)
                    start = end

    def _keep(self, branch: Branch, length: int, state: Any) -> None:
        if length == len(branch.head):
            self._kept = (branch.head, _fork(state))

    @torch.inference_mode()
    def _forward(self, tokens: Sequence[int], state: Any, rows: Sequence[int]) -> tuple[torch.Tensor, Any]:
        model, name = self._model, "state" if self._kind == "rwkv" else "cache"
        output = model(
            input_ids=integers(model, tokens)[None],
            use_cache=True,
            logits_to_keep=integers(model, rows),
            **{name: state},
        )
        return output.logits[0], output[name]


class BatchedReader(ForkedReader):
    def _is_batched(self, node: Node) -> bool:
        return subtrees.fits(node)


@torch.inference_mode()
def _fork(state: Any) -> Any:
    """A copy to continue from. Keys and values aren't copied: a walk depth first never writes over its own past."""
    shared = [
        tensor
        for layer in getattr(state, "layers", ())
        if isinstance(layer, DynamicLayer)
        for tensor in (layer.keys, layer.values, *getattr(layer, "buffers", ()))
    ]
    return copy.deepcopy(state, {id(tensor): tensor for tensor in shared})
