"""ROUGE-L and F1: how many words an answer shares with the nearest of its references."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

from longfic.errors import LongficError
from longfic.stats.columns import as_list, check_lengths
from longfic.stats.intervals import group_codes, mean_interval

_HAN = "㐀-鿿"
# rouge-score's tokens on ASCII. It throws other letters away, and would give every Chinese or Russian answer 0.
_TOKEN = re.compile(f"[{_HAN}]|[^\\W_{_HAN}]+")
_PUNCTUATION = str.maketrans("", "", string.punctuation + "‘’“”，。！？；：、「」")
_ARTICLE = re.compile(r"\b(?:an?|the)\b")


def answer_overlap(
    predictions: Any, references: Any, groups: Any = None, *, rounds: int = 1000, seed: int = 0
) -> dict[str, Any]:
    """The mean ROUGE-L and F1 of answers against the nearest of their references, with 95% intervals."""
    answers = as_list(predictions, "predictions")
    expected = [
        [each] if isinstance(each, str) else as_list(each, "references") for each in as_list(references, "references")
    ]
    rows = check_lengths(predictions=answers, references=expected)
    for row, (answer, own) in enumerate(zip(answers, expected, strict=True)):
        if not isinstance(answer, str):
            raise LongficError(f'`predictions[{row}]` is {answer!r:.60}. Give each answer as a string, "" for none.')
        if not own or not all(isinstance(each, str) and each.strip() for each in own):
            raise LongficError(f"`references[{row}]` is {own!r:.60}. Give a list of one or more answers as strings.")
    codes = group_codes(groups, predictions=answers)
    scores: dict[str, Any] = {}
    for name, prefix, measure in (("rouge_l", "", rouge_l), ("f1", "f1_", token_f1)):
        values = list(map(measure, answers, expected))
        low, high = mean_interval(values, codes, rounds=rounds, seed=seed, bounds=(0, 1))
        scores |= {name: fmean(values), f"{prefix}ci_low": low, f"{prefix}ci_high": high}
    return scores | {"ci_groups": 0 if codes is None else int(codes.max()) + 1, "n": rows}


def rouge_l(answer: str, references: Sequence[str]) -> float:
    """The F-measure of the longest common subsequence of Porter stems, as rouge-score's `rougeL` with its stemmer."""
    ours = _stems(answer)
    return max(_f_measure(_common_length(ours, theirs), ours, theirs) for theirs in map(_stems, references))


def token_f1(answer: str, references: Sequence[str]) -> float:
    """SQuAD's F1: words in any order, without case, punctuation and articles."""
    ours = _words(answer)
    return max(
        _f_measure((Counter(ours) & Counter(theirs)).total(), ours, theirs) for theirs in map(_words, references)
    )


def _f_measure(shared: int, ours: Sequence[str], theirs: Sequence[str]) -> float:
    return 2 * shared / (len(ours) + len(theirs)) if shared else 0.0


def _words(text: str) -> list[str]:
    return re.findall(f"[{_HAN}]|[^\\s{_HAN}]+", _ARTICLE.sub(" ", text.lower().translate(_PUNCTUATION)))


def _stems(text: str) -> list[str]:
    return [_stem(token) if len(token) > 3 else token for token in _TOKEN.findall(text.lower())]


@lru_cache(maxsize=100_000)
def _stem(token: str) -> str:
    from nltk.stem.porter import PorterStemmer

    return PorterStemmer().stem(token)


def _common_length(first: Sequence[str], second: Sequence[str]) -> int:
    """A row of the usual table is one integer's bits here, because SQuALITY's answers have hundreds of words."""
    places: dict[str, int] = {}
    for place, token in enumerate(second):
        places[token] = places.get(token, 0) | 1 << place
    row = ones = (1 << len(second)) - 1
    for token in first:
        matched = row & places.get(token, 0)
        row = ((row + matched) | (row - matched)) & ones
    return len(second) - row.bit_count()
