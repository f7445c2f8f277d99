"""The fast path: many branches of the trie in one pass, each token seeing only its ancestors.

The cache holds one path from the root. A pass appends its tokens after that path, with their depths as positions
and, from where they branch, a mask for their ancestry. Then only the path to its last token is kept.
"""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers.cache_utils import Cache

from longfic.models.local.attention import Branching, branching, dense_mask
from longfic.models.local.buffers import BufferLayer
from longfic.models.local.passes import (
    TokenScore,
    device_of,
    integers,
    needs_mask,
    pass_logits,
    pass_tokens,
    token_scores,
)
from longfic.models.local.tokens import Job, Pair, common_length
from longfic.models.local.trie import Branch, Target, branches, depth_first, reading

_MOST_JOBS = 32  # Generations that advance together,
_MOST_OWN_TOKENS = 4096  # and their unshared tokens, over all of which each of them pays for attention.
_FEW_TOKENS = 256  # Cheaper to read again than to give up advancing together.
_LONG_BRANCH = 256  # Begins a pass of its own, and so needs no mask.


@dataclass
class _Pack:
    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    rows: dict[int, int] = field(default_factory=dict)  # A token's place in the pack → its row of logits.
    targets: list[Target] = field(default_factory=list)
    target_rows: list[int] = field(default_factory=list)

    def add(self, branch: Branch, start: int, end: int) -> None:
        tokens, targets = branch.between(start, end)
        for target in targets:
            self.target_rows.append(self.rows.setdefault(len(self.tokens) + target.position - start, len(self.rows)))
        self.targets += targets
        self.tokens += tokens
        self.depths += range(start, end)


class PackedReader:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._layers = [BufferLayer() for _ in range(model.config.get_text_config(decoder=True).num_hidden_layers)]
        self._cache = Cache(layers=self._layers)
        self._path = array("i")  # The tokens whose keys and values fill the first slots of the cache.

    def score(self, pairs: Sequence[Pair]) -> Iterator[list[TokenScore]]:
        trie = branches(pairs)
        self._reserve(max(branch.end for branch in trie))
        for pack in self._packs(trie):
            yield token_scores(self._read(pack), pack.target_rows, pack.targets)

    def generate(self, jobs: Sequence[Job]) -> Iterator[tuple[int, list[int]]]:
        for shared, group in _groups(jobs, min(_MOST_JOBS, pass_logits(self._model))):
            self._reserve(shared + sum(len(job.prompt) - shared + job.budget for job in group.values()))
            first = next(iter(group.values())).prompt
            for pack in self._packs([Branch(0, first.after(0)[:shared], first.head)]):
                self._read(pack)
            yield from self._continue(shared, group)

    def _reserve(self, slots: int) -> None:
        for layer in self._layers:
            layer.reserve = slots

    def _packs(self, trie: list[Branch]) -> Iterator[_Pack]:
        pack, most_rows = _Pack(), pass_logits(self._model)
        for branch in trie:
            start = branch.start
            if branch is trie[0]:  # Skip what the last call left in the cache, unless its logits are needed.
                start = min([common_length(self._path, branch.tokens), *(t.position for t in branch.targets[:1])])
            if pack.tokens and max(branch.end, pack.depths[0]) - start > _LONG_BRANCH:
                yield pack
                pack = _Pack()
            with reading(branch.end - start) as advance:
                while start < branch.end:
                    size = pass_tokens(self._model, pack.depths[0] if pack.depths else start)
                    end = min(branch.end, start + size - len(pack.tokens))
                    wanted = sorted({target.position for target in branch.between(start, end)[1]})
                    if len(wanted) > most_rows - len(pack.rows):
                        end = wanted[most_rows - len(pack.rows)]
                    pack.add(branch, start, end)
                    if len(pack.tokens) == size or len(pack.rows) == most_rows:
                        yield pack
                        pack = _Pack()
                    advance(end - start)
                    start = end
        if pack.tokens:
            yield pack

    @torch.inference_mode()
    def _read(self, pack: _Pack) -> torch.Tensor:
        cached, size = pack.depths[0], len(pack.tokens)
        # A token's subtree ends at the next token that is no deeper. The tokens left open are the new path.
        path: list[int] = []
        ends = [size] * size
        for place, depth in enumerate(pack.depths):
            while path and pack.depths[path[-1]] >= depth:
                ends[path.pop()] = place
            path.append(place)
        logits = self._forward(pack.tokens, pack.depths, self._forks(pack.depths, ends), list(pack.rows), cached)

        start = pack.depths[path[0]]
        del self._path[start:]
        if len(path) < size:
            slots = integers(self._model, path) + cached
            for layer in self._layers:
                layer.move(slots, start)
        self._path.extend(pack.tokens[place] for place in path)
        return logits

    def _forks(self, depths: list[int], ends: list[int]) -> Branching | None:
        cached, model = depths[0], self._model
        plain = next((place for place, depth in enumerate(depths) if depth != cached + place), None)
        if plain is None:
            return None
        # Up to the first fork, a slot's number is its depth.
        common, places = min(depths[plain:]), torch.arange(plain, len(depths), device=device_of(model))
        path = torch.arange(common, cached + plain, device=device_of(model))
        on_path = path < integers(model, depths[plain:]).cummin(0).values[:, None]
        in_pack = (places <= places[:, None]) & (places[:, None] < integers(model, ends[plain:]))
        return Branching(torch.cat([on_path, in_pack], 1))

    @torch.inference_mode()
    def _forward(
        self, tokens: Sequence[int], depths: Sequence[int], forks: Branching | None, rows: Sequence[int], cached: int
    ) -> torch.Tensor:
        """Append tokens after the first `cached` slots, and return the logits at `rows`."""
        del self._path[cached:]  # First, so that a pass that is interrupted leaves a true path.
        for layer in self._layers:
            layer.length = cached
        model = self._model
        mask = None
        if needs_mask(model):
            mask = dense_mask(len(tokens), cached + len(tokens), forks, model.dtype, device_of(model))
        with branching(forks):
            return model(
                input_ids=integers(model, tokens)[None],
                position_ids=integers(model, depths)[None],
                attention_mask=mask,
                cache=self._cache,
                use_cache=True,
                logits_to_keep=integers(model, rows),
            ).logits[0]

    def _continue(self, shared: int, jobs: dict[int, Job]) -> Iterator[tuple[int, list[int]]]:
        """Advance all jobs a token a pass. Each sees the shared prefix and the slots that it owns."""
        replies: dict[int, list[int]] = {index: [] for index in jobs}
        waiting = [
            (index, position, token)
            for index, job in jobs.items()
            for position, token in enumerate(job.prompt.after(shared), shared)
        ]
        owners = integers(self._model, [])
        while waiting:
            cached = shared + len(owners)
            size = pass_tokens(self._model, cached)
            (indices, positions, tokens), waiting = zip(*waiting[:size], strict=True), waiting[size:]
            mine = integers(self._model, indices)
            own = (mine[:, None] == torch.cat([owners, mine])).tril(len(owners))
            owners = torch.cat([owners, mine])
            rows = [row for row, index in enumerate(indices) if positions[row] >= len(jobs[index].prompt) - 1]
            forks = Branching(own) if len(jobs) > 1 else None
            picks = self._forward(tokens, positions, forks, rows, cached).argmax(-1).tolist()
            for row, token in zip(rows, picks, strict=True):
                index = indices[row]
                replies[index].append(token)
                if jobs[index].over(replies[index]):
                    yield index, replies[index]
                else:
                    waiting.append((index, positions[row] + 1, token))


def _groups(jobs: Sequence[Job], most: int) -> Iterator[tuple[int, dict[int, Job]]]:
    """Jobs to advance together, with the length of their common prefix, which leaves each a token of its own."""
    group: dict[int, Job] = {}
    shared = 0
    for index in depth_first([job.prompt for job in jobs]):
        job = jobs[index]
        if group:
            common = min(shared, len(job.prompt) - 1, job.prompt.shared_with(next(iter(group.values())).prompt))
            members = [*group.values(), job]
            # Giving up a long shared prefix would read it once a member.
            reread = (shared - common) * (len(group) - 1)
            own = sum(len(member.prompt) - common + member.budget for member in members)
            related = common >= len(job.prompt.head) or len(job.prompt) <= _FEW_TOKENS
            if related and len(members) <= most and own <= _MOST_OWN_TOKENS and reread <= _FEW_TOKENS:
                group[index], shared = job, common
                continue
            yield shared, group
        group, shared = {index: job}, len(job.prompt) - 1
    if group:
        yield shared, group
