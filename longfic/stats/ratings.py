"""Ratings checked against their scale, and rated items counted into the units that an interval resamples."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from longfic.errors import LongficError
from longfic.stats.columns import as_list, is_missing, plain

__all__ = ["MISSING", "Units", "code_ratings", "count_units"]

MISSING = -1
# The label that torch and transformers give to padding.
_PADDING = -100


def code_ratings(
    ratings: list[Any], labels: Any, *, ordered: bool, by_value: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Each rating's category (or MISSING), and where each category lies on the scale.

    A category lies at its place in `labels`; at its value if there are none, or if `by_value` and they are numbers.
    """
    try:
        distinct = {rating: plain(rating) for rating in dict.fromkeys(ratings)}
    except TypeError:
        raise LongficError("A rating must be one number or string. For scores by class, take the argmax.") from None
    present = [value for value in distinct.values() if not _is_blank(value)]
    categories = _categories(present, ordered) if labels is None else _labels(labels, present)
    index = {category: code for code, category in enumerate(categories)}
    codes = {rating: index.get(value, MISSING) for rating, value in distinct.items()}
    at_values = (labels is None or by_value) and all(map(_is_number, categories))
    scale = np.array(categories if at_values else range(len(categories)), dtype=float)
    return np.fromiter(map(codes.__getitem__, ratings), dtype=np.int64, count=len(ratings)), scale


def _is_blank(value: Any) -> bool:
    return is_missing(value) or (isinstance(value, str) and not value.strip())


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _categories(present: list[Any], ordered: bool) -> list[Any]:
    if all(isinstance(value, str) for value in present):
        if ordered and present:
            raise LongficError(
                f"Ratings such as {present[0]!r:.60} are strings, which have no order. "
                "Give the whole scale, lowest first, as `labels`, or convert the ratings to numbers."
            )
    elif odd := [value for value in present if not _is_number(value)]:
        raise LongficError(f"Ratings must be all finite numbers or all strings, but one is {odd[0]!r:.60}.")
    elif _PADDING in present:
        raise LongficError(
            f"The rating {_PADDING} looks like padding, which would count as agreement. Leave those items out, or use "
            "None for a missing rating. If it is a real rating, give the whole scale as `labels`."
        )
    elif not ordered and (fractions := [value for value in present if value % 1]):
        raise LongficError(
            f"The rating {fractions[0]} looks like a score, not a category. "
            "Set `weights` (two raters) or `level` (ratings), or list the categories as `labels`."
        )
    return sorted(set(present))


def _labels(labels: Any, present: list[Any]) -> list[Any]:
    categories = as_list(labels, "labels")
    valid = all(_is_number(label) or (isinstance(label, str) and label.strip()) for label in categories)
    if not valid or len(known := set(categories)) < len(categories):
        raise LongficError("`labels` must list each number or string of the scale once, with no missing value.")
    if outside := [value for value in present if value not in known]:
        raise LongficError(f"The rating {outside[0]!r:.60} is not in `labels`. Add it, or use None if it is missing.")
    return categories


@dataclass(frozen=True)
class Units:
    """Groups, or else single items, with identical ones kept once and counted."""

    counts: np.ndarray  # units of each kind
    sizes: np.ndarray  # items in a unit of each kind
    unit: np.ndarray  # a unit of kind unit[e] holds times[e] items with the pattern of ratings pattern[e]
    pattern: np.ndarray
    times: np.ndarray
    groups: int  # 0 if the units are items

    def items(self, draw: np.ndarray) -> np.ndarray:
        """The number of items with each pattern, when each kind of unit is drawn so often."""
        return np.bincount(self.pattern, draw[self.unit] * self.times)


def count_units(patterns: np.ndarray, groups: np.ndarray | None) -> Units:
    """Kinds of unit are sorted by what they hold, so neither the items' order nor the groups' names matter."""
    if groups is None or groups.min() == groups.max():
        counts = np.bincount(patterns)
        each, ones = np.arange(len(counts)), np.ones_like(counts)
        return Units(counts, ones, each, each, ones, groups=0)
    contents: dict[int, list[tuple[int, int]]] = {}
    width = int(patterns.max()) + 1
    keys, repeats = np.unique(groups * width + patterns, return_counts=True)
    for key, repeat in zip(keys.tolist(), repeats.tolist(), strict=True):
        contents.setdefault(key // width, []).append((key % width, repeat))
    kinds = dict(sorted(Counter(map(tuple, contents.values())).items()))
    unit = np.repeat(np.arange(len(kinds)), [len(kind) for kind in kinds])
    pattern, times = np.array(list(chain(*kinds))).T
    return Units(np.array(list(kinds.values())), np.bincount(unit, times), unit, pattern, times, groups=len(contents))
