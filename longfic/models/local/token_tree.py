"""A tree of tokens that is read depth first over several passes, as a recurrent layer needs to see it."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import torch
from torch import Tensor

BLOCK = 64  # Tokens whose pairs are worked out together, beside their ancestors.


class Blocks(NamedTuple):
    """Runs of tokens, each after its first token's ancestors, so that it holds the ancestors of all its members."""

    members: Tensor  # Block, member.
    ancestors: Tensor  # Block, member, member. Each is its own too.
    places: Tensor  # Of the pass's tokens, among all blocks' members.


class TokenTree:
    """One pass. Its tokens are numbered after those of the path that the pass before it left open.

    `state` is the cache at the tree's root, and is only read.
    """

    def __init__(self, state: Any, depths: Sequence[int], tensor: Callable[[Any], Tensor], before: "TokenTree | None"):
        self.state, self._tensor = state, tensor
        self.layer = 0  # The one under way.
        self._open: dict[Hashable, list[Tensor]] = before._open if before else {}
        self.first = len(before._paths[-1]) if before else 0
        self._paths: list[list[int]] = []  # From the root to each token.
        for token, depth in enumerate([*range(self.first), *depths]):
            self._paths.append([*(self._paths[-1][:depth] if token else ()), token])

    def with_path(self, name: str, *inputs: Tensor) -> list[Tensor]:
        """A step's inputs, by token, in float32, and after those that the open path had for it."""
        earlier = self._open.get((name, self.layer)) or [each[:0] for each in inputs]
        whole = [torch.cat([old.float(), new.float()]) for old, new in zip(earlier, inputs, strict=True)]
        self._open[name, self.layer] = [each[self._last_path.to(each.device)] for each in whole]
        return whole

    @cached_property
    def _last_path(self) -> Tensor:
        return self._tensor(self._paths[-1])

    @cached_property
    def parents(self) -> Tensor:
        """Each token's parent. A root's is -1."""
        return self._tensor([path[-2] if path[1:] else -1 for path in self._paths])

    @cached_property
    def levels(self) -> list[tuple[Tensor, Tensor]]:
        """For each depth its tokens, and their parents' places among those of the depth before."""
        levels: list[tuple[list[int], list[int]]] = [([], []) for _ in range(max(map(len, self._paths)))]
        for token, path in enumerate(self._paths):
            tokens, parents = levels[len(path) - 1]
            tokens.append(token)
            parents.append(len(levels[len(path) - 2][0]) - 1 if path[1:] else 0)
        return [(self._tensor(tokens), self._tensor(parents)) for tokens, parents in levels]

    @cached_property
    def blocks(self) -> Blocks:
        count = len(self._paths)
        starts = range(self.first, count, BLOCK)
        blocks = [[*self._paths[start], *range(start + 1, min(start + BLOCK, count))] for start in starts]
        width = max(map(len, blocks))
        places = [
            n * width + at for n, block in enumerate(blocks) for at, token in enumerate(block) if token >= starts[n]
        ]
        last = {ancestor: token for token, path in enumerate(self._paths) for ancestor in path}  # In each subtree.
        members = self._tensor([block + block[-1:] * (width - len(block)) for block in blocks])
        ancestors = members[..., None] <= self._tensor([last[token] for token in range(count)])[members][:, None]
        return Blocks(members, ancestors.tril_(), self._tensor(places))
