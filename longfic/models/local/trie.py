"""Requests as a token trie, walked depth first, so that every distinct prefix is read once."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from longfic.models.local.tokens import Pair, Tokens
from longfic.progress import progress

_LONG_READ = 2048  # Tokens from which reading one prefix gets a progress bar of its own.


class Target(NamedTuple):
    """The output at `position` predicts `token` for pair number `pair`."""

    position: int
    token: int
    pair: int


@dataclass
class Branch:
    """Tokens that follow the first `start` tokens of the path left by the branches before it."""

    start: int
    tokens: "array[int]"
    head: "array[int]"  # The shared context of the request that made the branch.
    targets: list[Target] = field(default_factory=list)  # By position.
    forks: set[int] = field(default_factory=set)  # Path lengths, reached in this branch, where later ones start.

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)

    def between(self, start: int, end: int) -> tuple["array[int]", list[Target]]:
        first, last = bisect_left(self.targets, (start,)), bisect_left(self.targets, (end,))
        return self.tokens[start - self.start : end - self.start], self.targets[first:last]


@dataclass
class Node(Branch):
    """The part of a branch between two forks."""

    children: list["Node"] = field(default_factory=list)
    size: int = 0  # The tokens in its subtree,
    height: int = 0  # and on the longest path down it.


def depth_first(sequences: Sequence[Tokens]) -> list[int]:
    """Indices in an order that puts sequences with a common prefix side by side."""
    heads = {id(sequence.head): sequence.head for sequence in sequences}
    rank = {key: place for place, key in enumerate(sorted(heads, key=heads.__getitem__))}
    return sorted(range(len(sequences)), key=lambda i: (rank[id(sequences[i].head)], sequences[i].tail))


def branches(pairs: Sequence[Pair]) -> list[Branch]:
    sequences = [pair.fed for pair in pairs]
    found: list[Branch] = []
    path: list[Branch] = []
    previous = Tokens.of(())
    for index in depth_first(sequences):
        sequence = sequences[index]
        shared = sequence.shared_with(previous)
        if shared < len(sequence):
            while path and path[-1].start >= shared:
                path.pop()
            if path:
                path[-1].forks.add(shared)
            path.append(Branch(shared, sequence.after(shared), sequence.head))
            found.append(path[-1])
            previous = sequence
        level = len(path) - 1
        for back, token in enumerate(reversed(pairs[index].continuation), 1):
            position = len(sequence) - back
            while path[level].start > position:
                level -= 1
            path[level].targets.append(Target(position, token, index))
    for branch in found:
        branch.targets.sort()
    return found


def tree(trie: Sequence[Branch]) -> list[Node]:
    """The roots of the same trie, cut at every fork."""
    roots: list[Node] = []
    nodes: list[Node] = []
    ending: dict[int, Node] = {}  # On the current path, by length.
    for branch in trie:
        for start, end in pairwise(sorted({branch.start, *branch.forks, branch.end})):
            tokens, targets = branch.between(start, end)
            ending[end] = Node(start, tokens, branch.head, targets)
            (ending[start].children if start else roots).append(ending[end])
            nodes.append(ending[end])
    for node in reversed(nodes):
        node.size = len(node.tokens) + sum(child.size for child in node.children)
        node.height = len(node.tokens) + max((child.height for child in node.children), default=0)
    return roots


@contextmanager
def reading(tokens: int) -> Iterator[Callable[[int], object]]:
    if tokens < _LONG_READ:
        yield lambda steps: None
    else:
        with progress("Tokens of context read", tokens, unit="token") as advance:
            yield advance
