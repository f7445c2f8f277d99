"""Boosted decision trees, as they are shipped in JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

# A column of values for each named feature, with a row for each thing to judge.
Table = dict[str, np.ndarray]


class Trees(NamedTuple):
    features: list[str]
    base: float
    # A tree is a leaf's log-odds, or [a feature's number, a threshold, the tree up to it, the tree above it].
    trees: list[Any]

    def chances(self, table: Table) -> np.ndarray:
        columns = [table[name] for name in self.features]
        odds = np.full(len(columns[0]), self.base)
        for tree in self.trees:
            odds += _leaves(tree, columns)
        return expit(odds)


def _leaves(tree: Any, columns: list[np.ndarray]) -> Any:
    if not isinstance(tree, list):
        return tree
    feature, threshold, low, high = tree
    return np.where(columns[feature] <= threshold, _leaves(low, columns), _leaves(high, columns))


def as_table(rows: Sequence[Mapping[str, float]]) -> Table:
    """Rows that have the same keys in the same order, as columns."""
    values = np.array([list(row.values()) for row in rows], float)
    return dict(zip(rows[0], values.T, strict=True)) if rows else {}
