"""BLEU a turn and Distinct-n for generated dialogue, after Yao et al. 2022."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from longfic.errors import LongficError
from longfic.stats.columns import check_lengths
from longfic.stats.intervals import Z, group_codes, mean_interval, widening
from longfic.stats.speakers import by_story

__all__ = ["dialogue_generation", "tokenise", "turn_bleu"]

Stories = list[list[list[str]]]  # Each story's turns, as tokens.

# Han and kana, which are written without spaces.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+"
TOKEN = re.compile(rf"{_LETTERS}(?:['’-]{_LETTERS})*|--+|\.\.+|[^\s_]")
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# Forms that differ between editions, and say nothing about the dialogue.
_PLAIN = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "—": "--", "。": "."})


def tokenise(text: str) -> list[str]:
    """Words and punctuation marks; in Chinese, characters. The underscores of _italics_ are dropped."""
    return TOKEN.findall(unicodedata.normalize("NFKC", text).translate(_PLAIN))


def turn_bleu(generated: list[str], reference: list[str], order: int) -> float:
    """BLEU of two lists of tokens, unsmoothed, over the orders that the generated turn is long enough to have."""
    orders = range(1, min(order, len(generated)) + 1)
    precisions = [(_grams(generated, n) & _grams(reference, n)).total() / (len(generated) - n + 1) for n in orders]
    if not precisions:
        return 0.0
    return min(1.0, math.exp(1 - len(reference) / len(generated))) * math.prod(precisions) ** (1 / len(precisions))


def _pairs(generated: Stories, expected: Stories) -> list[tuple[list[str], list[str]]]:
    """Turns in order, with an empty partner for one that has none."""
    stories = zip(generated, expected, strict=True)
    return [pair for ours, theirs in stories for pair in zip_longest(ours, theirs, fillvalue=list[str]())]


def _mean_bleu(order: int, generated: Stories, expected: Stories) -> float:
    values = [turn_bleu(ours, theirs, order) for ours, theirs in _pairs(generated, expected)]
    return math.fsum(values) / len(values)


def _distinct_share(order: int, generated: Stories, _: Stories) -> float:
    grams = [gram for story in generated for turn in story for gram in _grams(turn, order).elements()]
    return len(set(grams)) / len(grams) if grams else 0.0


# The scores without their intervals, from the generated and the expected stories.
PLAIN_SCORES: dict[str, Callable[[Stories, Stories], float]] = {
    **{f"bleu_{order}": partial(_mean_bleu, order) for order in (1, 2)},
    **{f"distinct_{order}": partial(_distinct_share, order) for order in (2, 3, 4)},
    "n_missing_turns": lambda *stories: sum(bool(theirs) and not ours for ours, theirs in _pairs(*stories)),
    "n_extra_turns": lambda *stories: sum(not theirs for _, theirs in _pairs(*stories)),
}


def dialogue_generation(
    predictions: Any, references: Any, groups: Any = None, *, rounds: int = 1000, seed: int = 0
) -> dict[str, Any]:
    """Each column has a list of turns a story. Turns are paired in order, and one without a partner scores 0."""
    generated, expected = _turns(predictions, "predictions"), _turns(references, "references")
    stories = check_lengths(predictions=generated, references=expected)
    for row, turns in enumerate(expected):
        if not turns or not all(turns):
            raise LongficError(f"`references[{row}]` is empty or has an empty turn. Leave it out.")
    codes = group_codes(groups, predictions=generated)
    units = np.arange(stories) if codes is None else codes
    both = list(zip(generated, expected, strict=True))
    pairs = _pairs(generated, expected)
    pair_units = np.repeat(units, [max(map(len, story)) for story in both])

    scores, intervals = {name: score(generated, expected) for name, score in PLAIN_SCORES.items()}, {}
    for order in (1, 2):
        values = [turn_bleu(ours, theirs, order) for ours, theirs in pairs]
        intervals[f"bleu_{order}"] = mean_interval(values, pair_units, rounds=rounds, seed=seed, bounds=(0, 1))
    for order in (2, 3, 4):
        intervals[f"distinct_{order}"] = _distinct_interval(generated, units, order, scores[f"distinct_{order}"])
    return {
        **scores,
        **{f"{name}_ci_{end}": ends[end == "high"] for name, ends in intervals.items() for end in ("low", "high")},
        "ci_groups": 0 if codes is None else int(codes.max()) + 1,
        "n": stories,
        "n_turns": sum(map(len, expected)),
        "tokenisation": _tokenisation(expected),
    }


def _turns(column: Any, name: str) -> Stories:
    stories = by_story(column, name)
    for row, story in enumerate(stories):
        for turn in (turn for turn in story if not isinstance(turn, str)):
            raise LongficError(f'`{name}[{row}]` has {turn!r:.60}. Give each turn as a string, "" if there is none.')
    return [[tokenise(turn) for turn in story] for story in stories]


def _grams(tokens: list[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(tokens[skip:] for skip in range(order)), strict=False))


def _distinct_interval(stories: Stories, units: np.ndarray, order: int, share: float) -> tuple[float, float]:
    """The jackknife's interval: a bootstrap would draw stories twice, and so lower the share in every round."""
    sizes = np.zeros(units.max() + 1)
    owners: dict[tuple[str, ...], int] = {}  # The one unit that has an n-gram, or -1.
    for unit, story in zip(units.tolist(), stories, strict=True):
        for turn in story:
            sizes[unit] += max(0, len(turn) - order + 1)
            for gram in _grams(turn, order):
                owners[gram] = unit if owners.get(gram, unit) == unit else -1
    own = np.bincount(np.fromiter(owners.values(), int) + 1, minlength=len(sizes) + 1)[1:][sizes > 0]
    sizes = sizes[sizes > 0]
    if len(sizes) < 2:
        return 0.0, 1.0
    without = (len(owners) - own) / (sizes.sum() - sizes)
    # `widening` supplies the last factor of G / (G - 1).
    margin = Z * widening(sizes, np.ones(len(sizes))) * float(without.std()) * (len(sizes) - 1) / math.sqrt(len(sizes))
    return max(0.0, share - margin), min(1.0, share + margin)


def _tokenisation(stories: Stories) -> str:
    unspaced = {any(map(_UNSPACED_CHARACTER.match, chain.from_iterable(story))) for story in stories}
    return "+".join(name for name, used in (("words", False), ("characters", True)) if used in unspaced)
